import { rmSync } from "node:fs";
import type { TiroError } from "../base/errors.ts";
import type { Decision } from "../protocol/decisions.ts";
import type { ThreadInfo, TurnEnd, TurnEvent } from "../protocol/events.ts";
import type { HistoryEntry } from "../protocol/history.ts";
import type { Item } from "../protocol/items.ts";
import { SANDBOX_MODES } from "../protocol/policies.ts";
import { snakeCaseUsage, type TokenUsage } from "../protocol/usage.ts";
import { ImageWriter } from "./blobs.ts";
import type { OutputLimits } from "./expiry.ts";
import type { RolloutRecord } from "./rollout-format.ts";
import { RolloutWriter } from "./rollout-writer.ts";
import type { ThreadLock } from "./thread-lock.ts";
import { startUpkeep } from "./upkeep.ts";

// The model's own view of a command's output is stored anyway, so the item keeps only enough to show.
const MAX_STORED_OUTPUT = 16 * 1024;

export interface JournalSetup {
  readonly home: string;
  readonly path: string;
  readonly lock: ThreadLock;
  /** A new thread in which nothing is ever said is removed when it closes. */
  readonly isNew: boolean;
  readonly outputLimits: OutputLimits;
}

export interface Occasion {
  readonly turnId: string;
  readonly isSideRequest: boolean;
  info(): ThreadInfo;
}

/** Writes what happens in a thread to its rollout. Each method returns the error if that failed. */
export class Journal {
  readonly path: string;
  readonly #images: ImageWriter;
  readonly #stopUpkeep: () => void;
  readonly #writer: RolloutWriter;
  readonly #lock: ThreadLock;
  #isBlank: boolean;

  constructor({ home, path, lock, isNew, outputLimits }: JournalSetup) {
    this.path = path;
    this.#images = new ImageWriter(home);
    this.#writer = new RolloutWriter(path);
    this.#lock = lock;
    this.#isBlank = isNew;
    this.#stopUpkeep = startUpkeep(home, outputLimits);
  }

  entry(entry: HistoryEntry): TiroError | undefined {
    this.#isBlank = false;
    return this.#append({ type: "response_item", payload: this.#stored(entry) });
  }

  compaction(entries: readonly HistoryEntry[], summary: string): TiroError | undefined {
    const payload = { message: summary, replacement_history: entries.map((entry) => this.#stored(entry)) };
    return this.#append({ type: "compacted", payload });
  }

  rewind(turnCount: number): TiroError | undefined {
    const payload = { type: "thread_rolled_back", num_turns: turnCount };
    return this.#append({ type: "event_msg", payload });
  }

  state(key: string, value: unknown): TiroError | undefined {
    this.#isBlank = false;
    return this.#append({ type: "tiro_state", payload: { key, value } });
  }

  /** For settings that change between a turn's steps, or after its last. */
  settings(info: ThreadInfo): TiroError | undefined {
    return this.#append({ type: "turn_context", payload: turnContext(info) });
  }

  decision(decision: Decision): TiroError | undefined {
    this.#isBlank &&= decision.turnId === null && decision.outcome !== "refused";
    return this.#append({ type: "tiro_decision", payload: decision });
  }

  event(event: TurnEvent, occasion: Occasion): TiroError | undefined {
    const stored = event.type === "itemCompleted" ? { ...event, item: this.#images.item(event.item) } : event;
    const failures = recordsOf(stored, occasion).map((record) => this.#append(record));
    return failures.at(-1);
  }

  close(): void {
    this.#stopUpkeep();
    this.#writer.close();
    if (this.#isBlank) rmSync(this.path, { force: true });
    this.#lock.release();
  }

  #append(record: RolloutRecord): TiroError | undefined {
    const failure = this.#writer.append(record);
    if (!failure) this.#images.confirm();
    return failure;
  }

  #stored(entry: HistoryEntry): object {
    return entry.type === "opaque" ? entry.item : this.#images.entry(entry);
  }
}

function recordsOf(event: TurnEvent, { turnId, info, isSideRequest }: Occasion): RolloutRecord[] {
  switch (event.type) {
    case "turnStarted":
      return [
        { type: "event_msg", payload: { type: "task_started", turn_id: turnId, tiro_task: event.task } },
        { type: "turn_context", payload: { turn_id: turnId, ...turnContext(info()) } },
      ];
    case "turnCompleted":
      return [{ type: "event_msg", payload: { ...turnEnding(event.end), turn_id: turnId } }];
    case "itemCompleted":
      return [{ type: "tiro_item", payload: { turnId, item: withShortOutput(event.item) } }];
    case "tokenUsage": {
      const counts = {
        total_token_usage: storedUsage(event.total),
        last_token_usage: storedUsage(event.last),
      };
      const mark = isSideRequest && { tiro_side_request: true };
      return [{ type: "event_msg", payload: { type: "token_count", info: counts, ...mark } }];
    }
    default:
      return [];
  }
}

function turnContext(thread: ThreadInfo): object {
  return {
    cwd: thread.cwd,
    model: thread.model,
    model_provider: thread.modelProvider,
    approval_policy: thread.approvalPolicy,
    sandbox_policy: { type: SANDBOX_MODES[thread.sandbox.type] },
  };
}

function turnEnding(end: TurnEnd): object {
  if (end.status === "interrupted") return { type: "turn_aborted", reason: "interrupted" };
  return { type: "task_complete", ...(end.status === "failed" && { error: end.error }) };
}

function storedUsage(usage: TokenUsage): object {
  return {
    ...snakeCaseUsage(usage),
    total_tokens: usage.inputTokens + usage.outputTokens,
    tiro_cost_usd: usage.costUsd,
  };
}

function withShortOutput(item: Item): Item {
  if (item.type !== "commandExecution") return item;
  const output = item.aggregatedOutput ?? "";
  if (output.length <= MAX_STORED_OUTPUT) return item;
  const half = MAX_STORED_OUTPUT / 2;
  const omitted = `\n... ${output.length - MAX_STORED_OUTPUT} characters omitted ...\n`;
  return { ...item, aggregatedOutput: output.slice(0, half) + omitted + output.slice(-half) };
}
