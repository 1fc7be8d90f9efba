import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { isMissing, TiroError } from "../base/errors.ts";
import { isUuid } from "../base/ids.ts";
import { realPath } from "../base/paths.ts";
import type { Homes } from "../config/config.ts";
import type { ThreadQuery } from "../protocol/requests.ts";
import { readSessionMeta } from "./rollout-reader.ts";

const ROLLOUT_NAME = /^rollout-.*([0-9a-f-]{36})\.jsonl$/;

export interface FoundThread {
  readonly id: string;
  readonly path: string;
  /** False for a thread in Codex's home. */
  readonly isOwn: boolean;
}

export function findThread(homes: Homes, query: ThreadQuery): FoundThread {
  if (query.type === "latest") {
    const latest = latestThread(homes, query.cwd);
    if (latest) return latest;
    const [where, hint] = query.cwd
      ? [` in ${query.cwd}`, ", or pass --all to look in every folder"]
      : ["", ""];
    throw new TiroError(`No thread was started${where}. Start one with \`tiro exec\`${hint}.`);
  }

  const id = isUuid(query.idOrName) ? query.idOrName.toLowerCase() : idOfName(homes, query.idOrName);
  const found = id === undefined ? undefined : threadById(homes, id);
  if (found) return found;
  throw new TiroError(
    `No thread has the id or name "${query.idOrName}" in ${homes.tiro} or ${homes.codex}. Check the id.`,
  );
}

/** Tiro's copy of a Codex thread hides the original. */
export function threadById(homes: Homes, id: string): FoundThread | undefined {
  for (const thread of storedThreads(homes)) {
    if (thread.id === id) return thread;
  }
  return undefined;
}

function latestThread(homes: Homes, cwd: string | undefined): FoundThread | undefined {
  const byAge = [...storedThreads(homes)]
    .map((thread) => ({ thread, changedAt: statSync(thread.path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.changedAt - a.changedAt);
  const latest = byAge.find(({ thread }) => {
    const meta = readSessionMeta(thread.path);
    const isSubAgent = typeof meta?.source === "object";
    return meta && !isSubAgent && (cwd === undefined || realPath(meta.cwd) === cwd);
  });
  return latest && threadById(homes, latest.thread.id);
}

/** Tiro's threads, then Codex's; the newest day first. */
function* storedThreads(homes: Homes): Generator<FoundThread> {
  yield* threadsBelow(join(homes.tiro, "sessions"), true);
  yield* threadsBelow(join(homes.codex, "sessions"), false);
}

function* threadsBelow(folder: string, isOwn: boolean): Generator<FoundThread> {
  for (const name of unlessMissing(() => readdirSync(folder), [])
    .sort()
    .reverse()) {
    const id = ROLLOUT_NAME.exec(name)?.[1];
    if (id) yield { id, path: join(folder, name), isOwn };
    else if (/^\d+$/.test(name)) yield* threadsBelow(join(folder, name), isOwn);
  }
}

const NameRecordSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ id: v.string(), thread_name: v.string() }),
);

/** Codex appends a line to its index for each renaming. */
function idOfName(homes: Homes, name: string): string | undefined {
  const index = unlessMissing(() => readFileSync(join(homes.codex, "session_index.jsonl"), "utf8"), "");
  const records = index.split("\n").flatMap((line) => {
    const parsed = v.safeParse(NameRecordSchema, line);
    return parsed.success ? [parsed.output] : [];
  });
  const currentNames = new Map(records.map((record) => [record.id, record.thread_name]));
  return records.findLast(({ id }) => currentNames.get(id) === name)?.id;
}

function unlessMissing<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch (error) {
    if (isMissing(error)) return fallback;
    throw error;
  }
}
