// Starts, resumes and forks threads on disk. Codex's home is only read: its threads are copied.
import { join } from "node:path";
import { TiroError } from "../base/errors.ts";
import { uuidV7 } from "../base/ids.ts";
import { homeWriteError, writePrivateFile } from "../base/private-files.ts";
import { VERSION } from "../base/version.ts";
import type { Config, Homes } from "../config/config.ts";
import type { ThreadRequest } from "../protocol/requests.ts";
import { withImagesLoaded } from "./blobs.ts";
import { findThread, threadById } from "./find-thread.ts";
import { Journal } from "./journal.ts";
import { liveLines, startedTurnId } from "./live-lines.ts";
import { type Past, readPast, sizeInCodexHome } from "./past.ts";
import { replay, type ThreadState } from "./replay.ts";
import { ROLLOUT_FORMAT, type SessionMeta, type StoredLine, serialise } from "./rollout-format.ts";
import { readRollout } from "./rollout-reader.ts";
import { lockThread } from "./thread-lock.ts";

/** A thread that is locked and read, and to which nothing has been written yet. */
export interface ClaimedThread {
  readonly id: string;
  readonly state: ThreadState;
  /** The base instructions that the thread began with, if it has begun. */
  readonly instructions: string | undefined;
  readonly warnings: readonly string[];
  /** Undefined for an ephemeral thread. The journal takes over the lock. */
  openJournal(config: Config, instructions: string): Promise<Journal | undefined>;
  release(): void;
}

export async function claimThread(homes: Homes, request: ThreadRequest): Promise<ClaimedThread> {
  const { start } = request;
  const source = start.type === "new" ? undefined : findThread(homes, start.query);
  const id = start.type === "resume" && source ? source.id : uuidV7();
  const lock = request.ephemeral ? undefined : await underHome(homes.tiro, () => lockThread(homes.tiro, id));

  try {
    // Looked up again under the lock, since another process may just have copied it from Codex.
    const current = source && !source.isOwn ? (threadById(homes, source.id) ?? source) : source;
    const warnings: string[] = [];
    const whole = current ? readPast(current, homes, warnings) : { meta: undefined, lines: [] };
    const cut = start.type === "fork" ? start.beforeTurnId : undefined;
    const past = cut === undefined ? whole : { ...whole, lines: linesBefore(whole.lines, cut) };
    const ownPath = current?.isOwn && current.id === id ? current.path : undefined;
    return {
      id,
      state: loadState(past.lines, homes.tiro, warnings),
      instructions: past.meta?.base_instructions?.text,
      warnings,
      openJournal: (config, instructions) =>
        underHome(homes.tiro, async () => {
          if (!lock) return undefined;
          const path = ownPath ?? create(homes.tiro, newMeta(id, config, request, past, instructions), past);
          return new Journal({ home: homes.tiro, path, lock, isNew: start.type === "new" });
        }),
      release: () => lock?.release(),
    };
  } catch (error) {
    lock?.release();
    throw error;
  }
}

/** Copies a thread as it stands to a new one, and returns that one's id. */
export function saveBranch(home: string, path: string): string {
  const past = readRollout(path);
  const { tiro_copied_bytes, ...meta } = past.meta;
  const id = uuidV7();
  create(home, { ...meta, id, forked_from_id: meta.id, timestamp: new Date().toISOString() }, past);
  return id;
}

export function loadState(lines: readonly StoredLine[], home: string, warnings: string[]): ThreadState {
  const state = replay(lines);
  if (state.unreadableItems > 0) warnings.push(`Skipped ${state.unreadableItems} unreadable history items.`);
  return { ...state, history: state.history.map((entry) => withImagesLoaded(entry, home, warnings)) };
}

function linesBefore(lines: readonly StoredLine[], turnId: string): StoredLine[] {
  const live = liveLines(lines);
  const position = live.findIndex((line) => startedTurnId(line) === turnId);
  if (position === -1) throw new TiroError(`The thread has no turn with the id ${turnId}.`);
  return live.slice(0, position);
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
