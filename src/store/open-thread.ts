// Starts, resumes and forks threads on disk. Codex's home is only read: its threads are copied.
import { statSync } from "node:fs";
import { join } from "node:path";
import { TiroError } from "../base/errors.ts";
import { uuidV7 } from "../base/ids.ts";
import { homeWriteError, writePrivateFile } from "../base/private-files.ts";
import { VERSION } from "../base/version.ts";
import type { Config, Homes } from "../config/config.ts";
import type { ThreadRequest } from "../protocol/requests.ts";
import { withImagesLoaded } from "./blobs.ts";
import { type FoundThread, findThread, threadById } from "./find-thread.ts";
import { Journal } from "./journal.ts";
import { replay, type ThreadState } from "./replay.ts";
import { ROLLOUT_FORMAT, type SessionMeta, type StoredLine, serialise } from "./rollout-format.ts";
import { damageWarnings, readRollout } from "./rollout-reader.ts";
import { RolloutWriter } from "./rollout-writer.ts";
import { lockThread } from "./thread-lock.ts";

const MAX_FORK_DEPTH = 100;

export interface OpenedThread extends ThreadState {
  readonly id: string;
  /** The base instructions that the thread began with. */
  readonly instructions: string;
  /** Undefined for an ephemeral thread. */
  readonly journal: Journal | undefined;
  readonly warnings: readonly string[];
}

interface Past {
  readonly meta: SessionMeta | undefined;
  readonly lines: readonly StoredLine[];
}

/** `instructions` are for a thread that has none stored. */
export async function openStoredThread(
  config: Config,
  request: ThreadRequest,
  instructions: string,
): Promise<OpenedThread> {
  const { homes } = config;
  const { start } = request;
  const source = start.type === "new" ? undefined : findThread(homes, start.query);
  const id = start.type === "resume" && source ? source.id : uuidV7();
  const lock = request.ephemeral ? undefined : await underHome(homes.tiro, () => lockThread(homes.tiro, id));

  try {
    // Looked up again under the lock, since another process may just have copied it from Codex.
    const current = source && !source.isOwn ? (threadById(homes, source.id) ?? source) : source;
    const warnings: string[] = [];
    const past = current ? readPast(current, homes, warnings) : { meta: undefined, lines: [] };
    const threadInstructions = past.meta?.base_instructions?.text ?? instructions;

    const ownPath = current?.isOwn && current.id === id ? current.path : undefined;
    const journal = await underHome(homes.tiro, async () => {
      if (!lock) return undefined;
      const path =
        ownPath ?? create(homes.tiro, newMeta(id, config, request, past, threadInstructions), past);
      return new Journal(homes.tiro, new RolloutWriter(path), lock);
    });

    const state = replay(past.lines);
    if (state.unreadableItems > 0)
      warnings.push(`Skipped ${state.unreadableItems} unreadable history items.`);
    const history = state.history.map((entry) => withImagesLoaded(entry, homes.tiro, warnings));
    return { ...state, history, id, instructions: threadInstructions, journal, warnings };
  } catch (error) {
    lock?.release();
    throw error;
  }
}

function readPast(thread: FoundThread, homes: Homes, warnings: string[], depth = 0): Past {
  const rollout = readRollout(thread.path);
  const { meta, lines } = rollout;
  warnings.push(...damageWarnings(rollout, thread.path));
  if (meta.tiro_copied_bytes !== undefined && sizeInCodexHome(meta.id, homes) > meta.tiro_copied_bytes) {
    warnings.push("Codex has added to this thread since Tiro copied it. Those turns are not in the copy.");
  }
  const base = meta.history_base;
  if (!base) return { meta, lines };

  // The pointer counts the lines of Codex's own file, not those of a copy.
  const parent = depth < MAX_FORK_DEPTH && codexThread(base.thread_id, homes);
  if (!parent) {
    throw new TiroError(`${thread.path} continues thread ${base.thread_id}, which is not in ${homes.codex}.`);
  }
  const inherited = readPast(parent, homes, warnings, depth + 1).lines;
  const beforeFork = inherited.filter((line) => !(Number(line.ordinal) >= base.end_ordinal_exclusive));
  return { meta, lines: [...beforeFork, ...lines] };
}

function codexThread(id: string, homes: Homes): FoundThread | undefined {
  return threadById({ ...homes, tiro: homes.codex }, id);
}

function sizeInCodexHome(id: string, homes: Homes): number {
  const original = codexThread(id, homes);
  return original ? statSync(original.path).size : 0;
}

function newMeta(
  id: string,
  config: Config,
  request: ThreadRequest,
  past: Past,
  instructions: string,
): SessionMeta {
  const own = {
    id,
    timestamp: new Date().toISOString(),
    cwd: config.cwd,
    originator: "tiro",
    cli_version: VERSION,
    source: request.source,
    thread_source: request.threadSource ?? "user",
    model_provider: config.model.provider.id,
    base_instructions: { text: instructions },
  };
  if (past.meta?.id !== id) return { ...own, forked_from_id: past.meta?.id, tiro_format: ROLLOUT_FORMAT };

  // A copy holds its parent's lines itself, and has no ordinals.
  const { history_base, history_mode, ...original } = past.meta;
  return {
    ...own,
    ...original,
    tiro_format: ROLLOUT_FORMAT,
    tiro_copied_bytes: sizeInCodexHome(id, config.homes),
  };
}

/** The new file holds the whole past, so it stands alone. */
function create(home: string, meta: SessionMeta, past: Past): string {
  const [day = "", time = ""] = new Date().toISOString().split(/[T.]/);
  const name = `rollout-${day}T${time.replaceAll(":", "-")}-${meta.id}.jsonl`;
  const path = join(home, "sessions", ...day.split("-"), name);
  const copied = past.lines.map(({ ordinal, ...line }) => `${JSON.stringify(line)}\n`);
  writePrivateFile(path, serialise({ type: "session_meta", payload: meta }) + copied.join(""));
  return path;
}

async function underHome<T>(home: string, write: () => Promise<T>): Promise<T> {
  try {
    return await write();
  } catch (error) {
    throw error instanceof TiroError ? error : homeWriteError(home, error);
  }
}
