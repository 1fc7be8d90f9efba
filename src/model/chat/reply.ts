// A chat stream never says that one call is whole, so entries are made only when the reply has ended.
import * as v from "valibot";
import type { FunctionCallEntry, HistoryEntry } from "../../protocol/history.ts";
import type { TokenUsage } from "../../protocol/usage.ts";
import { misplacedReply } from "../call-as-text.ts";
import {
  brokenReply,
  Fault,
  filteredReply,
  truncatedReply,
  unfinishedReply,
  unreadableEvent,
} from "../fault.ts";
import { ItemEvents } from "../item-events.ts";
import { isHeartbeat, isJsonObject } from "../json.ts";
import type { ModelEvent, ModelRequest } from "../model.ts";
import { callMaker } from "../new-calls.ts";
import { withOrigin } from "../origin.ts";
import { streamFault } from "../server-error.ts";
import { readUsage } from "../usage.ts";
import { DONE, type WireSettings } from "../wire.ts";
import { addFragment, type DraftCall } from "./calls.ts";
import { Chunk, type Delta, REASONING_FIELDS } from "./chunk.ts";
import { addDetail, type ReasoningDetail, storeEcho } from "./echo.ts";

const NORMAL_ENDS = ["stop", "end", "eos", "end_turn", "tool_calls", "function_call"];
const CUT_ENDS = ["length", "max_tokens", "model_length"];
const FAILED_ENDS = ["error", "abort", "network_error", "insufficient_system_resource"];

export async function* decodeReply(
  frames: AsyncIterable<unknown>,
  request: ModelRequest,
  settings: WireSettings,
): AsyncIterable<ModelEvent> {
  const reply = new Reply(request, settings);
  try {
    for await (const frame of frames) {
      if (frame === DONE) return yield* reply.end();
      yield* reply.read(frame);
    }
  } catch (error) {
    // After the finish reason, a broken connection loses only the usage.
    const isBreak = error instanceof Fault && error.failure.kind === "disconnected";
    if (!isBreak || !reply.awaitsOnlyUsage) throw error;
  }
  if (!reply.awaitsOnlyUsage) throw unfinishedReply();
  yield* reply.end();
}

class Reply {
  /** The finish reason has come, and the reply has neither failed nor been handed over. */
  awaitsOnlyUsage = false;
  readonly #request: ModelRequest;
  readonly #settings: WireSettings;
  readonly #events = new ItemEvents();
  readonly #calls: DraftCall[] = [];
  readonly #details: ReasoningDetail[] = [];
  #extraContent: unknown;
  #text = "";
  #hasWords = false;
  #reasoning = "";
  #reasoningField: (typeof REASONING_FIELDS)[number] | undefined;
  #finishReason = "";
  #usage: TokenUsage | undefined;
  #serviceTier: string | undefined;

  constructor(request: ModelRequest, settings: WireSettings) {
    this.#settings = settings;
    this.#request = request;
  }

  *read(frame: unknown): Iterable<ModelEvent> {
    // Skipping broken JSON could drop the middle of a call.
    if (isHeartbeat(frame)) return;
    const { success, output: chunk } = v.safeParse(Chunk, frame);
    if (!success) throw unreadableEvent(frame);
    const choice = chunk.choices?.[0];
    const error = chunk.object === "error" ? frame : chunk.error || choice?.error;
    if (error) {
      this.awaitsOnlyUsage = false;
      throw streamFault(error);
    }
    this.#usage = readUsage(chunk.usage ?? choice?.usage ?? chunk.x_groq?.usage) ?? this.#usage;
    this.#serviceTier = chunk.service_tier ?? this.#serviceTier;
    if (choice?.delta) yield* this.#add(choice.delta);
    else if (choice?.message && this.#isEmpty()) yield* this.#add(asDelta(choice.message));
    if (choice?.finish_reason) {
      this.#finishReason = choice.finish_reason.toLowerCase();
      this.awaitsOnlyUsage = true;
    }
  }

  *end(): Iterable<ModelEvent> {
    this.awaitsOnlyUsage = false;
    const wasCut = CUT_ENDS.includes(this.#finishReason);
    const fault = wasCut ? truncatedReply() : this.#fault();
    if (wasCut) yield* this.#entries(this.#calls.slice(0, -1).filter((call) => isJsonObject(call.arguments)));
    else if (!fault) yield* this.#entries(this.#calls);
    if (this.#usage) yield { type: "usage", usage: this.#usage, serviceTier: this.#serviceTier };
    if (fault) throw fault;
    yield { type: "completed", endTurn: true };
  }

  *#add(delta: Delta): Iterable<ModelEvent> {
    const field = REASONING_FIELDS.find((name) => delta[name]);
    const thought = field && delta[field];
    if (thought) {
      this.#reasoningField ??= field;
      this.#reasoning += thought;
      yield this.#events.rawReasoningDelta(thought);
    }
    const content = Array.isArray(delta.content)
      ? delta.content.map((part) => part.text).join("")
      : delta.content;
    const text = content || delta.refusal;
    if (text) {
      // Blank lines before a call are no message, so they are held back until words follow.
      const hadWords = this.#hasWords;
      this.#text += text;
      this.#hasWords ||= text.trim() !== "";
      if (this.#hasWords) yield this.#events.textDelta(hadWords ? text : this.#text);
    }
    for (const fragment of delta.tool_calls ?? []) addFragment(this.#calls, fragment);
    for (const detail of delta.reasoning_details ?? []) addDetail(this.#details, detail);
    this.#extraContent = delta.extra_content ?? this.#extraContent;
  }

  #isEmpty(): boolean {
    return !this.#hasWords && this.#calls.length === 0;
  }

  /** Servers mislabel their endings, so the content decides whether the reply can be used. */
  #fault(): Fault | undefined {
    const reason = this.#finishReason;
    if (reason === "content_filter") return filteredReply();
    if (FAILED_ENDS.includes(reason)) return brokenReply("was ended by the server", reason);
    if (this.#calls.length > 0) {
      const isWhole =
        NORMAL_ENDS.includes(reason) || this.#calls.every((call) => isJsonObject(call.arguments));
      return isWhole ? undefined : unfinishedReply();
    }
    const said = { text: this.#text, reasoning: this.#reasoning, hasCalls: false };
    const misplaced = misplacedReply(said, this.#request.tools.length > 0);
    if (misplaced || this.#hasWords) return misplaced;
    return reason === "stop" ? undefined : brokenReply("got an empty reply", reason);
  }

  *#entries(drafts: readonly DraftCall[]): Iterable<ModelEvent> {
    const calls = drafts.map(callMaker(this.#request));
    const entries = this.#reasoningEntries(drafts, calls);
    if (this.#hasWords) {
      entries.push({
        type: "message",
        role: "assistant",
        content: [{ type: "output_text", text: this.#text }],
      });
    }
    for (const entry of [...entries, ...calls]) yield this.#events.entry(withOrigin(entry, this.#settings));
  }

  #reasoningEntries(drafts: readonly DraftCall[], calls: readonly FunctionCallEntry[]): HistoryEntry[] {
    const signedCalls = calls
      .map(({ call_id }, index) => ({ call_id, extra_content: drafts[index]?.extraContent }))
      .filter((call) => call.extra_content !== undefined);
    const hasDetails = this.#details.length > 0;
    const echo = storeEcho({
      reasoning_details: hasDetails ? this.#details : undefined,
      extra_content: this.#extraContent,
      calls: signedCalls.length > 0 ? signedCalls : undefined,
    });
    if (!this.#reasoningField && !echo) return [];
    return [
      {
        type: "reasoning",
        summary: [],
        ...(this.#reasoning && { content: [{ type: "reasoning_text", text: this.#reasoning }] }),
        ...(echo && { encrypted_content: echo }),
        chat_field: this.#reasoningField ?? (hasDetails ? "reasoning_details" : "extra_content"),
      },
    ];
  }
}

/** The calls of a whole message are told apart by their place in it. */
function asDelta(message: Delta): Delta {
  return { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) };
}
