// A mirror is the running copy of one root. It is only a cache: a finished turn keeps its own contents.
import { closeSync, constants, lstatSync, openSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { randomHex, uuidV7 } from "../../base/ids.ts";
import { isInside } from "../../base/paths.ts";
import { makePrivateFolder, PRIVATE_FILE, writeAll } from "../../base/private-files.ts";
import { noteGrowth } from "./cap.ts";
import { modeOf, statsAt } from "./disk.ts";
import { find } from "./listing.ts";
import { touch } from "./liveness.ts";
import { closing, DamageError, hashOf, PackReader, PackWriter } from "./packs.ts";
import { type Head, HeadSchema, type Snapshot } from "./records.ts";
import { Scan, type ScanSetup } from "./scan.ts";
import { ifSound, readRecord, type Store } from "./store.ts";

// Old contents pile up in a mirror, so past these a new generation starts.
const MAX_PACKS = 2000;
const MAX_WASTE_BYTES = 64 * 1024 * 1024;
/** More than any head takes, so that each covers the one before. */
const HEAD_LENGTH = 256;

export type Surveyor = Pick<ScanSetup, "limits" | "hiding" | "userGitFiles" | "signal"> & {
  readonly store: Store;
};

export function folderOf(store: Store, { mirror }: Pick<Snapshot, "mirror">): string {
  return join(store.mirrors, mirror);
}

export async function snapshotBefore(root: string, surveyor: Surveyor): Promise<Snapshot> {
  const key = hashOf(root);
  const latest = readdirSync(makePrivateFolder(join(surveyor.store.mirrors, key)))
    .sort()
    .at(-1);
  const mirror = `${key}/${latest}`;
  const head = latest === undefined ? undefined : readHead(folderOf(surveyor.store, { mirror }));
  // No record says yet that this turn needs it, so it must be the last that the cap would drop.
  if (head) touch(join(folderOf(surveyor.store, { mirror }), "head"));
  try {
    if (head) return await snapshot({ root, mirror, listing: head.listing }, surveyor, false);
  } catch (error) {
    if (!(error instanceof DamageError)) throw error;
  }

  // Measured first, so that a huge root is noticed before any of it is copied.
  const reader = new PackReader(surveyor.store.mirrors);
  await new Scan(root, { ...surveyor, reader, writer: undefined, isAfterTurn: false }).run(undefined);
  const fresh = { root, mirror: `${key}/${uuidV7()}` };
  makePrivateFolder(folderOf(surveyor.store, fresh));
  return snapshot(fresh, surveyor, false);
}

/** Undefined if the turn has removed the root itself. */
export async function snapshotAfter(before: Snapshot, surveyor: Surveyor): Promise<Snapshot | undefined> {
  return statsAt(before.root)?.isDirectory() ? snapshot(before, surveyor, true) : undefined;
}

/** A root inside another needs a snapshot of its own if the outer one leaves it out, as when it is ignored there. */
export function covers(store: Store, outer: Snapshot, root: string): boolean {
  if (!isInside(root, outer.root)) return false;
  const packs = new PackReader(folderOf(store, outer));
  try {
    return find(outer, root, packs).entry?.[1] === "folder";
  } finally {
    packs.close();
  }
}

/** The next turn starts a new generation. Turns under way go on with this one. */
export function retire(folder: string): void {
  rmSync(join(folder, "head"), { force: true });
}

async function snapshot(
  { root, mirror, listing: previous }: Pick<Snapshot, "root" | "mirror"> & { readonly listing?: string },
  surveyor: Surveyor,
  isAfterTurn: boolean,
): Promise<Snapshot> {
  const folder = folderOf(surveyor.store, { mirror });
  const pack = join(folder, randomHex(12));
  const [reader, writer] = [new PackReader(folder), new PackWriter(pack)];
  const scan = new Scan(root, { ...surveyor, reader, writer, isAfterTurn });
  const listing = await closing(reader, () => closing(writer, () => scan.run(previous))).catch((error) => {
    rmSync(pack, { force: true });
    throw error;
  });

  const head = previous === undefined ? { storedBytes: 0, packCount: 0 } : readHead(folder);
  if (writer.size > 0) noteGrowth(surveyor.store, writer.size);
  if (writer.size > 0 && head) {
    const next = { listing, storedBytes: head.storedBytes + writer.size, packCount: head.packCount + 1 };
    const isWasteful =
      next.storedBytes > 2 * scan.tally.bytes + MAX_WASTE_BYTES || next.packCount > MAX_PACKS;
    if (isWasteful) retire(folder);
    else writeHead(folder, next);
  }
  return { root, mirror, listing, mode: modeOf(lstatSync(root)) };
}

function readHead(folder: string): Head | undefined {
  return ifSound(() => readRecord(join(folder, "head"), HeadSchema));
}

/** In place, since replacing a file makes ext4 wait for the disk. A torn head only starts a new generation. */
function writeHead(folder: string, head: Head): void {
  const fd = openSync(join(folder, "head"), constants.O_WRONLY | constants.O_CREAT, PRIVATE_FILE);
  try {
    writeAll(fd, Buffer.from(JSON.stringify(head).padEnd(HEAD_LENGTH)));
  } finally {
    closeSync(fd);
  }
}
