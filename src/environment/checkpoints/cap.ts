// Keeps the store under its size cap, by dropping what is oldest.
import {
  appendFileSync,
  existsSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { isMissing } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { PRIVATE_FILE } from "../../base/private-files.ts";
import { isAlive, isRunning } from "./liveness.ts";
import { readOpenTurn } from "./open-turn.ts";
import { isHalfway, UndoSchema } from "./records.ts";
import { asName, ifSound, readRecord, type Store } from "./store.ts";

const BLOCK_BYTES = 4096;
const GROWTH_UNIT_BYTES = 64 * 1024;
/** Measuring the store takes a while, so it is done each time that it has grown by this share of its cap. */
const CHECK_SHARE = 0.05;
/** What a turn or an undo may still be working on. */
const IN_USE_MS = 60_000;

interface Holding {
  readonly bytes: number;
  readonly usedAt: number;
  readonly isNeeded: boolean;
  drop(): void;
}

/** The file's length is the count, so any number of processes can add to it. */
export function noteGrowth(store: Store, bytes: number): void {
  appendFileSync(join(store.folder, "growth"), ".".repeat(Math.ceil(bytes / GROWTH_UNIT_BYTES)), {
    mode: PRIVATE_FILE,
  });
}

export function enforceCap(store: Store, maxBytes: number, latestTurnId: string): void {
  const growth = join(store.folder, "growth");
  if (measure([growth]).length * GROWTH_UNIT_BYTES < maxBytes * CHECK_SHARE) return;
  rmSync(growth, { force: true });

  const records = recordFiles(store);
  const holdings = [
    ...[...records].map(([name, files]) => recordHolding(store, name, files, name === asName(latestTurnId))),
    ...mirrorHoldings(
      store,
      [...records.values()].flat().filter((path) => path.endsWith(".open")),
    ),
  ];
  let total = holdings.reduce((sum, { bytes }) => sum + bytes, 0);
  for (const { bytes, usedAt, isNeeded, drop } of holdings.sort((a, b) => a.usedAt - b.usedAt)) {
    if (isNeeded || bytes === 0 || (usedAt > 0 && total <= maxBytes * (1 - CHECK_SHARE))) continue;
    drop();
    total -= bytes;
  }
}

/** Removes all that is kept of these turns, with what sub-agents patched after them as `ID-after-N`. */
export function forgetTurns(store: Store, given: readonly string[]): void {
  const records = recordFiles(store);
  const isLater = (name: string): boolean => given.includes(/^(.*)-after-\d+$/.exec(name)?.[1] ?? "");
  const turnIds = [...given, ...[...records.keys()].filter(isLater)];
  const undos = store.undosOf(turnIds).filter((undo) => undo.turnIds.every((id) => turnIds.includes(id)));
  for (const id of [...turnIds, ...undos.map((undo) => undo.id)])
    for (const path of records.get(asName(id)) ?? []) rmSync(path, { force: true });
}

/** Removes the scratch stores of processes that were killed. */
export function sweepScratches(store: Store): void {
  for (const name of namesIn(store.scratches))
    if (!isAlive(Number.parseInt(name, 10)))
      rmSync(join(store.scratches, name), { recursive: true, force: true });
}

function recordFiles(store: Store): Map<string, string[]> {
  const byName = new Map<string, string[]>();
  for (const file of namesIn(store.records)) {
    const name = file.slice(0, file.indexOf("."));
    byName.set(name, [...(byName.get(name) ?? []), join(store.records, file)]);
  }
  return byName;
}

function recordHolding(store: Store, name: string, files: readonly string[], isLatest: boolean): Holding {
  const contents = files.filter((path) => !/\.(undo|phase)$/.test(path));
  const { bytes, usedAt } = measure(contents);
  const isUnsettled =
    files.some((path) => path.endsWith(".open")) || !files.some((path) => path.endsWith(".changes"));
  const drop = (): void => {
    // The empty record tells a turn that was dropped from one that changed nothing.
    writeFileSync(join(store.records, `${name}.changes`), "", { mode: PRIVATE_FILE });
    for (const path of contents) if (!path.endsWith(".changes")) rmSync(path, { force: true });
  };
  const isBusy = isUnsettled && Date.now() - usedAt < IN_USE_MS;
  return { bytes, usedAt, isNeeded: isLatest || isBusy || files.some(isUnfinished), drop };
}

/** A turn that runs, or an undo that was cut short and can only be finished from its record. */
function isUnfinished(path: string): boolean {
  if (path.endsWith(".open")) return useOf(path).isRunning;
  const undo = path.endsWith(".phase") ? ifSound(() => readRecord(path, UndoSchema)) : undefined;
  return undo !== undefined && isHalfway(undo);
}

function mirrorHoldings(store: Store, openTurns: readonly string[]): Holding[] {
  const users = openTurns.map(useOf);
  return namesIn(store.mirrors).flatMap((key) =>
    namesIn(join(store.mirrors, key)).map((generation, index, generations): Holding => {
      const folder = join(store.mirrors, key, generation);
      const own = measure(namesIn(folder).map((name) => join(folder, name)));
      const turnTimes = users
        .filter(({ mirrors }) => mirrors.includes(`${key}/${generation}`))
        .map((user) => (user.isRunning ? Date.now() : user.usedAt));
      const hasHead = existsSync(join(folder, "head"));
      const isLast = index === generations.length - 1;
      const isSpent = turnTimes.length === 0 && !(hasHead && isLast);
      // One with no head yet may be in the making.
      const busyAt = Math.max(...turnTimes, hasHead ? 0 : own.usedAt);
      const usedAt = isSpent ? 0 : Math.max(own.usedAt, ...turnTimes);
      return {
        bytes: own.bytes,
        usedAt,
        isNeeded: Date.now() - busyAt < IN_USE_MS,
        drop: () => removeAtOnce(folder),
      };
    }),
  );
}

function useOf(openTurn: string): { usedAt: number; isRunning: boolean; mirrors: string[] } {
  const { usedAt } = measure([openTurn]);
  const turn = ifSound(() => readOpenTurn(openTurn));
  const mirrors = turn?.snapshots.map(({ mirror }) => mirror) ?? [];
  return { usedAt, isRunning: turn !== undefined && isRunning(turn.pid, usedAt), mirrors };
}

/** No snapshot may build on a mirror that is half gone. */
function removeAtOnce(folder: string): void {
  try {
    rmSync(join(folder, "head"), { force: true });
    const doomed = join(folder, "..", `.${randomHex(8)}`);
    renameSync(folder, doomed);
    rmSync(doomed, { recursive: true, force: true });
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

function measure(paths: readonly string[]): { length: number; bytes: number; usedAt: number } {
  const all = paths.flatMap((path) => statSync(path, { throwIfNoEntry: false }) ?? []);
  return {
    length: all.reduce((sum, { size }) => sum + size, 0),
    bytes: all.reduce((sum, { size }) => sum + Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES, 0),
    usedAt: all.reduce((latest, { mtimeMs }) => Math.max(latest, mtimeMs), 0),
  };
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}
