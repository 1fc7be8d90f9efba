// Only the stop reason says whether a reply's calls may run, so entries are made when it has come.
import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import type { HistoryEntry } from "../../protocol/history.ts";
import { NO_USAGE, type TokenUsage } from "../../protocol/usage.ts";
import { misplacedReply } from "../call-as-text.ts";
import {
  brokenReply,
  Fault,
  filteredReply,
  overflowedReply,
  truncatedReply,
  unfinishedReply,
  unreadableEvent,
} from "../fault.ts";
import { isHeartbeat } from "../json.ts";
import type { ModelEvent, ModelRequest } from "../model.ts";
import { callMaker } from "../new-calls.ts";
import { withOrigin } from "../origin.ts";
import { streamFault } from "../server-error.ts";
import { DONE, type WireSettings } from "../wire.ts";
import { DraftBlock } from "./block.ts";
import { type Block, FRAME_TYPES, Frame, type Stop, type Usage } from "./events.ts";
import { searchEntry } from "./web-search.ts";

const NORMAL_ENDS = ["end_turn", "stop_sequence", "tool_use", "pause_turn"];
const Envelope = v.object({ type: v.optional(v.string()), error: v.optional(v.unknown()) });

export async function* decodeReply(
  frames: AsyncIterable<unknown>,
  request: ModelRequest,
  settings: WireSettings,
): AsyncIterable<ModelEvent> {
  const reply = new Reply(request, settings);
  let previous: Frame | undefined;
  try {
    for await (const raw of frames) {
      const frame = parseFrame(raw);
      // A start that comes twice would leave a call with no arguments, or thinking with no signature.
      if (!frame || (frame.type === "content_block_start" && isDeepStrictEqual(frame, previous))) continue;
      previous = frame;
      yield* reply.read(frame);
      if (reply.isOver) break;
    }
  } catch (error) {
    // After the stop reason, a broken connection loses nothing.
    const isBreak = error instanceof Fault && error.failure.kind === "disconnected";
    if (!isBreak || !reply.hasStopReason) throw error;
  }
  if (!reply.isOver && !reply.hasStopReason) throw unfinishedReply();
  yield* reply.end();
}

/** Undefined for a ping, or an event that is newer than Tiro. Skipping a broken one could drop part of a call. */
function parseFrame(raw: unknown): Frame | undefined {
  if (raw === DONE || isHeartbeat(raw)) return undefined;
  if (!v.is(Envelope, raw)) throw unreadableEvent(raw);
  if (raw.error || raw.type === "error") throw streamFault(raw);
  if (!FRAME_TYPES.includes(raw.type)) return undefined;
  const { success, output } = v.safeParse(Frame, raw);
  if (!success) throw unreadableEvent(raw);
  return output;
}

class Reply {
  isOver = false;
  readonly #request: ModelRequest;
  readonly #settings: WireSettings;
  readonly #blocks: DraftBlock[] = [];
  readonly #blockAt = new Map<number, DraftBlock>();
  readonly #usages: Usage[] = [];
  #stop: Stop = {};

  constructor(request: ModelRequest, settings: WireSettings) {
    this.#request = request;
    this.#settings = settings;
  }

  get hasStopReason(): boolean {
    return Boolean(this.#stop.stop_reason);
  }

  get #maySearch(): boolean {
    return this.#request.tools.some(({ kind }) => kind === "webSearch");
  }

  *read(frame: Frame): Iterable<ModelEvent> {
    switch (frame.type) {
      case "message_start":
        return this.#note({}, frame.message.usage);
      case "content_block_start":
        return yield* this.#open(frame.index, frame.content_block);
      case "content_block_delta": {
        const block = this.#blockAt.get(frame.index);
        if (!block) throw unreadableEvent(frame);
        return yield* block.add(frame.delta);
      }
      case "content_block_stop":
        return;
      case "message_delta":
        return this.#note(frame.delta, frame.usage);
      case "message_stop":
        this.isOver = true;
        return;
      case "message":
        for (const [index, block] of frame.content.entries()) yield* this.#open(index, block);
        this.isOver = true;
        return this.#note(frame, frame.usage);
    }
  }

  *end(): Iterable<ModelEvent> {
    const fault = this.#fault();
    if (!fault) yield* this.#entries(this.#blocks);
    if (fault?.failure.kind === "truncated") {
      // Half a message is still worth keeping. Half a call must never run.
      const last = this.#blocks.at(-1);
      yield* this.#entries(
        this.#blocks.filter((block) => !(block === last ? block.isCall : block.isBrokenCall)),
      );
    }
    const usage = totalUsage(this.#usages);
    const serviceTier = this.#usages.findLast((report) => report.service_tier)?.service_tier ?? undefined;
    if (usage.inputTokens > 0) yield { type: "usage", usage, serviceTier };
    if (fault) throw fault;
    yield { type: "completed", endTurn: this.#stop.stop_reason !== "pause_turn" };
  }

  *#open(index: number, start: Block): Iterable<ModelEvent> {
    // After a search, an answer is cut into a block for each cited passage. It is still one message.
    const last = this.#blocks.at(-1);
    const continuesText = start.type === "text" && last?.start.type === "text" && this.#maySearch;
    const block = continuesText ? last : new DraftBlock(start);
    if (block !== last) this.#blocks.push(block);
    this.#blockAt.set(index, block);
    yield* block.add(start);
  }

  #note(stop: Stop, usage: Usage | null | undefined): void {
    if (stop.stop_reason) this.#stop = stop;
    if (usage) this.#usages.push(usage);
  }

  #fault(): Fault | undefined {
    const reason = this.#stop.stop_reason ?? "";
    if (reason === "max_tokens") return truncatedReply();
    if (reason === "refusal") return filteredReply(this.#stop.stop_details?.explanation ?? undefined);
    if (reason === "model_context_window_exceeded") return overflowedReply();
    if (reason === "schema_enforcement_failed") return brokenReply("got an answer that breaks its schema");
    if (reason === "pause_turn") return undefined;

    const blocks = this.#blocks;
    const isNormal = NORMAL_ENDS.includes(reason);
    if (!isNormal && blocks.some((block) => block.isBrokenCall)) return unfinishedReply();
    if (!isNormal && blocks.length === 0) return brokenReply("got an empty reply", reason);
    const said = {
      text: blocks.map((block) => block.text).join(""),
      reasoning: blocks.map((block) => block.thinking).join(""),
      hasCalls: blocks.some((block) => block.isCall),
    };
    return misplacedReply(said, this.#request.tools.length > 0);
  }

  *#entries(blocks: readonly DraftBlock[]): Iterable<ModelEvent> {
    const makeCall = callMaker(this.#request);
    for (const block of blocks) {
      const entry = block.entry(makeCall) ?? this.#search(block.start);
      if (entry) yield block.events.entry(withOrigin(entry, this.#settings));
    }
  }

  /** A search with no result is left out, since the server would refuse it on replay. */
  #search(result: Block): HistoryEntry | undefined {
    if (result.type !== "web_search_tool_result") return undefined;
    const input = this.#blocks.find(({ start }) => start.id === result.tool_use_id)?.input;
    return input === undefined ? undefined : searchEntry(input, result, this.#settings.provider.id);
  }
}

/** Each report is a running total. Anthropic counts cached tokens beside the input, and Tiro within it. */
function totalUsage(reports: readonly Usage[]): TokenUsage {
  const total = (count: (usage: Usage) => number | null | undefined): number =>
    reports.reduce((most, usage) => Math.max(most, count(usage) ?? 0), 0);
  const cachedInputTokens = total((usage) => usage.cache_read_input_tokens);
  const cacheWriteInputTokens = total((usage) => usage.cache_creation_input_tokens);
  // A server may learn only at the end how much of the input was cached.
  const freshTokens = reports.findLast((usage) => usage.input_tokens)?.input_tokens ?? 0;
  return {
    ...NO_USAGE,
    inputTokens: freshTokens + cachedInputTokens + cacheWriteInputTokens,
    cachedInputTokens,
    cacheWriteInputTokens,
    outputTokens: total((usage) => usage.output_tokens),
    reasoningOutputTokens: total((usage) => usage.output_tokens_details?.thinking_tokens),
  };
}
