import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { type HistoryEntry, isCall, textOf } from "../../protocol/history.ts";
import { parseHistoryEntry } from "../../protocol/history-schema.ts";
import { misplacedReply } from "../call-as-text.ts";
import { brokenReply, filteredReply, truncatedReply } from "../fault.ts";
import { ItemEvents } from "../item-events.ts";
import { isHeartbeat } from "../json.ts";
import type { ModelEvent, ModelRequest } from "../model.ts";
import { withOrigin } from "../origin.ts";
import { withNamespace } from "../portable.ts";
import { isFromModel } from "../request-body.ts";
import { streamFault } from "../server-error.ts";
import { readUsage } from "../usage.ts";
import { DONE, type WireSettings } from "../wire.ts";
import type { StreamEvent } from "./api.ts";
import { type Frame, Response } from "./frame.ts";
import { Tally } from "./tally.ts";

const CutItem = v.object({ status: v.literal("incomplete") });
const MessageItem = v.object({ type: v.literal("message") });
const WithParts = v.object({ content: v.array(v.record(v.string(), v.unknown())) });

/** Turns the frames of one response into events. */
export class Reply {
  isComplete = false;
  readonly #settings: WireSettings;
  readonly #tools: ModelRequest["tools"];
  readonly #events = new ItemEvents();
  readonly #entries: HistoryEntry[] = [];
  readonly #byId = new Map<string, HistoryEntry>();
  readonly #tally = new Tally();
  #wasCut = false;

  constructor(settings: WireSettings, request: ModelRequest) {
    this.#settings = settings;
    this.#tools = request.tools;
  }

  /** For a frame that is no event. */
  skip(frame: unknown): void {
    this.#tally.hasSkippedEvent ||= frame !== DONE && !isHeartbeat(frame);
  }

  *read(frame: Frame): Iterable<ModelEvent> {
    // The cast has the compiler check each name below. Any other name takes the default branch.
    const type = frame.type as StreamEvent["type"] | undefined;
    const delta = typeof frame.delta === "string" ? frame.delta : "";
    switch (type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        this.#tally.hasStreamedWords ||= delta.trim() !== "";
        if (delta) yield this.#events.textDelta(delta);
        return;
      case "response.reasoning_summary_text.delta":
        if (delta) yield this.#events.reasoningDelta(delta);
        return;
      case "response.reasoning_text.delta":
        if (delta) yield this.#events.rawReasoningDelta(delta);
        return;
      case "response.reasoning_summary_part.added":
        if (frame.summary_index) yield this.#events.reasoningDelta("\n\n");
        return;
      case "response.output_item.added":
        return this.#tally.announce(frame);
      case "response.output_item.done":
        return yield* this.#item(frame.item);
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        return yield* this.#end(frame.response, type.slice("response.".length));
      default:
        // A server that does not stream sends the bare response.
        if (frame.output) return yield* this.#end(frame, "completed");
        if (frame.error || type === "error") throw streamFault(frame);
    }
  }

  *#item(item: unknown): Iterable<ModelEvent> {
    if (v.is(CutItem, item)) {
      this.#wasCut = true;
      // Half a message is still worth keeping. Half a call must never run.
      if (!v.is(MessageItem, item)) return;
    }
    const entry = parseHistoryEntry(item);
    if (!entry || hasLostText(item))
      throw brokenReply("got an item that cannot be read", JSON.stringify(item));
    // A result or a user's message is not the model's to give, and would spoil every later request.
    if (!isFromModel(entry) || this.#isRepeat(entry)) return;
    this.#entries.push(entry);
    yield this.#events.entry(withOrigin(withNamespace(entry, this.#tools), this.#settings));
  }

  /** A repeated call is passed on, since it is dropped in the same way on every wire. */
  #isRepeat(entry: HistoryEntry): boolean {
    if (entry.type !== "message" && entry.type !== "reasoning") return false;
    if (entry.id === undefined) return false;
    const namesake = this.#byId.get(entry.id);
    this.#byId.set(entry.id, entry);
    return isDeepStrictEqual(namesake, entry);
  }

  *#end(value: unknown, statusOfEvent: string): Iterable<ModelEvent> {
    const response = value ?? {};
    if (!v.is(Response, response))
      throw brokenReply("got an ending that cannot be read", JSON.stringify(value));
    const status = statusOfEvent === "completed" ? (response.status ?? statusOfEvent) : statusOfEvent;
    const hasFailed = status === "failed" || Boolean(response.error);
    const reason = response.incomplete_details?.reason;

    const usage = readUsage(response.usage);
    if (status === "completed" && !hasFailed && this.#entries.length === 0 && !this.#wasCut) {
      for (const item of response.output ?? []) yield* this.#item(item);
    }
    const serviceTier = typeof response.service_tier === "string" ? response.service_tier : undefined;
    if (usage) yield { type: "usage", usage, serviceTier };
    if (hasFailed) throw streamFault(response.error);
    if (reason !== "interrupted") this.#requireWhole(status, response);
    this.isComplete = true;
    yield { type: "completed", endTurn: reason !== "interrupted" && response.end_turn !== false };
  }

  #requireWhole(status: string, { incomplete_details, output }: Response): void {
    const reason = incomplete_details?.reason;
    if (reason === "content_filter") throw filteredReply();
    if (reason === "max_output_tokens" || this.#wasCut) throw truncatedReply();
    if (status !== "completed") throw brokenReply("got an incomplete response", reason ?? status);
    if (this.#tally.lacksAnItem(this.#entries, output?.length ?? 0))
      throw brokenReply("got a response with an item missing");
    if (this.#settings.dialect === "full") return;
    const fault = misplacedReply(whatWasSaid(this.#entries), this.#tools.length > 0);
    if (fault) throw fault;
  }
}

function hasLostText(item: unknown): boolean {
  if (!v.is(WithParts, item)) return false;
  return item.content.some((part) => part.type === "output_text" && typeof part.text !== "string");
}

function whatWasSaid(entries: readonly HistoryEntry[]): Parameters<typeof misplacedReply>[0] {
  const texts = entries.flatMap((entry) => (entry.type === "message" ? [textOf(entry.content)] : []));
  const thoughts = entries.flatMap((entry) =>
    entry.type === "reasoning" ? [...entry.summary, ...(entry.content ?? [])] : [],
  );
  const reasoning = thoughts.map(({ text }) => text).join("\n");
  return { text: texts.join("\n"), reasoning, hasCalls: entries.some(isCall) };
}
