import * as v from "valibot";
import { parseHistoryEntry } from "../../protocol/history-schema.ts";
import { brokenReply, filteredReply, truncatedReply, unfinishedReply } from "../fault.ts";
import { ItemEvents } from "../item-events.ts";
import type { ModelEvent } from "../model.ts";
import { streamFault } from "../server-error.ts";
import { readUsage } from "../usage.ts";

const Anything = v.optional(v.unknown());
const Response = v.object({
  status: v.nullish(v.string()),
  output: v.nullish(v.array(v.unknown())),
  usage: Anything,
  error: Anything,
  end_turn: v.nullish(v.boolean()),
  incomplete_details: v.nullish(v.object({ reason: v.nullish(v.string()) })),
});
const Frame = v.object({
  type: v.optional(v.string()),
  delta: Anything,
  summary_index: Anything,
  item: Anything,
  response: Anything,
  error: Anything,
  output: Anything,
});
const CutItem = v.object({ status: v.literal("incomplete") });
const MessageItem = v.object({ type: v.literal("message") });

export async function* decodeReply(frames: AsyncIterable<unknown>): AsyncIterable<ModelEvent> {
  const reply = new Reply();
  for await (const frame of frames) {
    if (v.is(Frame, frame)) yield* reply.read(frame);
    if (reply.isComplete) return;
  }
  throw unfinishedReply();
}

class Reply {
  isComplete = false;
  readonly #events = new ItemEvents();
  #hasItems = false;
  #wasCut = false;

  *read(frame: v.InferOutput<typeof Frame>): Iterable<ModelEvent> {
    const delta = typeof frame.delta === "string" ? frame.delta : "";
    switch (frame.type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        if (delta) yield this.#events.textDelta(delta);
        return;
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        if (delta) yield this.#events.reasoningDelta(delta);
        return;
      case "response.reasoning_summary_part.added":
        if (frame.summary_index) yield this.#events.reasoningDelta("\n\n");
        return;
      case "response.output_item.done":
        return yield* this.#item(frame.item);
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        return yield* this.#end(frame.response, frame.type.slice("response.".length));
      default:
        // A server that does not stream sends the bare response.
        if (frame.output) return yield* this.#end(frame, "completed");
        if (frame.error || frame.type === "error") throw streamFault(frame);
    }
  }

  *#item(item: unknown): Iterable<ModelEvent> {
    this.#hasItems = true;
    if (v.is(CutItem, item)) {
      this.#wasCut = true;
      // Half a message is still worth keeping. Half a call must never run.
      if (!v.is(MessageItem, item)) return;
    }
    const entry = parseHistoryEntry(item);
    if (!entry) throw brokenReply("got an item that cannot be read", JSON.stringify(item));
    yield this.#events.entry(entry);
  }

  *#end(value: unknown, statusOfEvent: string): Iterable<ModelEvent> {
    const response = value ?? {};
    if (!v.is(Response, response))
      throw brokenReply("got an ending that cannot be read", JSON.stringify(value));
    const status = statusOfEvent === "completed" ? (response.status ?? statusOfEvent) : statusOfEvent;
    const hasFailed = status === "failed" || Boolean(response.error);
    const reason = response.incomplete_details?.reason;

    const usage = readUsage(response.usage);
    if (status === "completed" && !hasFailed && !this.#hasItems) {
      for (const item of response.output ?? []) yield* this.#item(item);
    }
    if (usage) yield { type: "usage", usage };
    if (hasFailed) throw streamFault(response.error);
    if (reason !== "interrupted") this.#requireWhole(status, reason);
    this.isComplete = true;
    yield { type: "completed", endTurn: reason !== "interrupted" && response.end_turn !== false };
  }

  #requireWhole(status: string, reason: string | null | undefined): void {
    if (reason === "content_filter") throw filteredReply();
    if (reason === "max_output_tokens" || this.#wasCut) throw truncatedReply();
    if (status !== "completed") throw brokenReply("got an incomplete response", reason ?? status);
  }
}
