// Starts, resumes and forks threads on disk. Codex's home is only read: its threads are copied.
import { TiroError } from "../base/errors.ts";
import { uuidV7 } from "../base/ids.ts";
import { VERSION } from "../base/version.ts";
import type { Config, Homes } from "../config/config.ts";
import type { AgentOrigin, ThreadRequest } from "../protocol/requests.ts";
import { withImagesLoaded } from "./blobs.ts";
import { createRollout } from "./create-rollout.ts";
import { type FoundThread, findThread } from "./find-thread.ts";
import { Journal } from "./journal.ts";
import { liveLines, startedTurnId } from "./live-lines.ts";
import { type Past, readPast, sizeInCodexHome } from "./past.ts";
import { replay, type ThreadState } from "./replay.ts";
import { ROLLOUT_FORMAT, type SessionMeta, type StoredLine } from "./rollout-format.ts";
import { readRollout } from "./rollout-reader.ts";
import { lockThread } from "./thread-lock.ts";
import { underHome } from "./under-home.ts";
import { readOutputLimits } from "./upkeep.ts";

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
  const source = start.type === "new" ? undefined : await findThread(homes, start.query);
  const id = start.type === "resume" && source ? source.id : uuidV7();
  const lock = request.ephemeral ? undefined : await underHome(homes.tiro, () => lockThread(homes.tiro, id));

  try {
    // Looked up again under the lock, since another process may just have copied, archived or deleted it.
    const current = source && (await activeThread(homes, source.id));
    const warnings: string[] = [];
    const ownPath = current?.isOwn && current.id === id ? current.path : undefined;
    // Any other thread gets a file of its own, with a copy of every line.
    const need = ownPath ? "prompt" : "all";
    let whole: Past = current ? readPast(current, homes, warnings, need) : { meta: undefined, lines: [] };
    if (current && !current.isOwn) whole = (await import("./codex-history.ts")).withSendableHistory(whole);
    const cut = start.type === "fork" ? start.beforeTurnId : undefined;
    const past = cut === undefined ? whole : { ...whole, lines: linesBefore(whole.lines, cut) };
    return {
      id,
      state: loadState(past.lines, homes.tiro, warnings),
      instructions: past.meta?.base_instructions?.text,
      warnings,
      openJournal: (config, instructions) =>
        underHome(homes.tiro, async () => {
          if (!lock) return undefined;
          const outputLimits = readOutputLimits(config);
          const path =
            ownPath ??
            createRollout(homes.tiro, newMeta(id, config, request, past, instructions), past.lines);
          return new Journal({ home: homes.tiro, path, lock, isNew: start.type === "new", outputLimits });
        }),
      release: () => lock?.release(),
    };
  } catch (error) {
    lock?.release();
    throw error;
  }
}

async function activeThread(homes: Homes, id: string): Promise<FoundThread> {
  const thread = await findThread(homes, { type: "named", idOrName: id });
  if (thread.isArchived) throw new TiroError(`Thread ${id} is archived. Run \`tiro unarchive ${id}\` first.`);
  return thread;
}

/** Copies a thread as it stands to a new one, and returns that one's id. */
export function saveBranch(home: string, path: string): string {
  const past = readRollout(path);
  const { tiro_copied_bytes, ...meta } = past.meta;
  const id = uuidV7();
  createRollout(
    home,
    { ...meta, id, forked_from_id: meta.id, timestamp: new Date().toISOString() },
    past.lines,
  );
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
    originator: request.originator ?? "tiro",
    cli_version: VERSION,
    source: request.agent ? spawnSource(request.agent) : request.source,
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

function spawnSource({ parentThreadId, depth, path, nickname, role }: AgentOrigin): object {
  const names = { agent_path: path, agent_nickname: nickname, agent_role: role };
  return { subagent: { thread_spawn: { parent_thread_id: parentThreadId, depth, ...names } } };
}
