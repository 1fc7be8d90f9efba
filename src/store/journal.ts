import type { TiroError } from "../base/errors.ts";
import type { Decision } from "../protocol/decisions.ts";
import type { ThreadInfo, TurnEnd, TurnEvent } from "../protocol/events.ts";
import type { HistoryEntry } from "../protocol/history.ts";
import type { Item } from "../protocol/items.ts";
import { SANDBOX_MODES } from "../protocol/policies.ts";
import { snakeCaseUsage, type TokenUsage } from "../protocol/usage.ts";
import { withImagesStored } from "./blobs.ts";
import type { RolloutRecord } from "./rollout-format.ts";
import type { RolloutWriter } from "./rollout-writer.ts";
import type { ThreadLock } from "./thread-lock.ts";

// The model's own view of a command's output is stored anyway, so the item keeps only enough to show.
const MAX_STORED_OUTPUT = 16 * 1024;

/** Writes what happens in a thread to its rollout. Each method returns the error if that failed. */
export class Journal {
  readonly #home: string;
  readonly #writer: RolloutWriter;
  readonly #lock: ThreadLock;

  constructor(home: string, writer: RolloutWriter, lock: ThreadLock) {
    this.#home = home;
    this.#writer = writer;
    this.#lock = lock;
  }

  entry(entry: HistoryEntry): TiroError | undefined {
    const payload = entry.type === "opaque" ? entry.item : withImagesStored(entry, this.#home);
    return this.#writer.append({ type: "response_item", payload });
  }

  decision(decision: Decision): TiroError | undefined {
    return this.#writer.append({ type: "tiro_decision", payload: decision });
  }

  event(event: TurnEvent, turnId: string, thread: ThreadInfo): TiroError | undefined {
    const failures = recordsOf(event, turnId, thread).map((record) => this.#writer.append(record));
    return failures.at(-1);
  }

  close(): void {
    this.#writer.close();
    this.#lock.release();
  }
}

function recordsOf(event: TurnEvent, turnId: string, thread: ThreadInfo): RolloutRecord[] {
  switch (event.type) {
    case "turnStarted":
      return [
        { type: "event_msg", payload: { type: "task_started", turn_id: turnId } },
        { type: "turn_context", payload: { turn_id: turnId, ...turnContext(thread) } },
      ];
    case "turnCompleted":
      return [{ type: "event_msg", payload: { ...turnEnding(event.end), turn_id: turnId } }];
    case "itemCompleted":
      return [{ type: "tiro_item", payload: { turnId, item: withShortOutput(event.item) } }];
    case "tokenUsage": {
      const info = { total_token_usage: storedUsage(event.total), last_token_usage: storedUsage(event.last) };
      return [{ type: "event_msg", payload: { type: "token_count", info } }];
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
