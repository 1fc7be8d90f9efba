// History as the wires with turns need it: the two sides alternate, and each call has exactly one result.
import {
  type CallEntry,
  type CallOutputEntry,
  type ContentPart,
  type HistoryEntry,
  isCall,
  isCallOutput,
  isMedia,
  type MediaPart,
  type MessageEntry,
  type OpaqueEntry,
  type ReasoningEntry,
  withStandIns,
} from "../protocol/history.ts";
import type { CallIds } from "./first-uses.ts";
import type { Lessons } from "./learning-encoder.ts";
import { perceptible, type Senses } from "./media.ts";
import { isForeign } from "./origin.ts";
import { hashedCallId } from "./portable.ts";
import { isFromModel, type Place } from "./request-body.ts";
import type { WireSettings } from "./wire.ts";

const LEGAL_CALL_ID = /^[\w-]+$/;
const NO_RESULT = "[This call has no result.]";

/** Stands where a server needs a user's message and the history has none. */
export const GO_ON = "Continue.";

/** A call with the id that it is sent under, and its result. */
export interface AnsweredCall {
  readonly type: "call";
  readonly id: string;
  readonly call: CallEntry;
  result: readonly ContentPart[] | undefined;
}

export interface Turn {
  /** What the model said, in order. */
  readonly said: readonly (MessageEntry | ReasoningEntry | AnsweredCall | OpaqueEntry)[];
  readonly results: readonly { readonly id: string; readonly parts: readonly ContentPart[] }[];
  /** All else that came back. No text in it is blank. */
  readonly told: readonly ContentPart[];
}

/** Drops what this model must not see, and what would make an empty turn, so that every round has a message. */
export function sendable(
  history: readonly HistoryEntry[],
  settings: WireSettings,
  lessons: Lessons,
): HistoryEntry[] {
  const kept: HistoryEntry[] = [];
  let reasoning: HistoryEntry[] = [];
  for (const entry of withStandIns(history)) {
    if (entry.type === "reasoning") {
      if (!isForeign(entry, settings) && !lessons.refusedReasoning.has(entry)) reasoning.push(entry);
    } else if (hasSubstance(entry, settings, lessons)) {
      // Reasoning that led to nothing is refused.
      if (isFromModel(entry)) kept.push(...reasoning);
      if (reasoning.length > 0) reasoning = [];
      kept.push(entry);
    }
  }
  return kept;
}

/** The one opaque entry that these wires carry: a search that this provider ran on the Anthropic wire. */
function isOwnSearch({ item }: OpaqueEntry, { provider }: WireSettings): boolean {
  return provider.wireApi === "anthropic" && "anthropic_blocks" in item && item.provider === provider.id;
}

function hasSubstance(entry: HistoryEntry, settings: WireSettings, { quirks }: Lessons): boolean {
  if (entry.type === "opaque") return isOwnSearch(entry, settings) && !quirks.has("refusesWebSearch");
  if (entry.type !== "message") return true;
  return entry.content.some(entry.role === "assistant" ? isWords : isNotBlank);
}

/** A request must begin with a user's message. */
export function lacksOpening(sent: readonly HistoryEntry[]): boolean {
  return sent.length === 0 || isFromModel(sent[0]);
}

export function turnOf(
  round: readonly HistoryEntry[],
  place: Place,
  limits: { readonly callIds: CallIds; readonly longestCallId: number; readonly senses: Senses },
): Turn {
  const said: Turn["said"][number][] = [];
  const calls: AnsweredCall[] = [];
  const told: ContentPart[] = [];
  for (const [offset, entry] of round.entries()) {
    if (isCall(entry)) {
      const id = legalId(limits.callIds.unique(entry.call_id, place, offset), limits.longestCallId);
      const call: AnsweredCall = { type: "call", id, call: entry, result: undefined };
      calls.push(call);
      said.push(call);
    } else if (isCallOutput(entry)) {
      told.push(...answer(calls, entry));
    } else if (entry.type === "message" && entry.role !== "assistant") {
      told.push(...entry.content);
    } else {
      said.push(entry);
    }
  }
  const shown = (parts: readonly ContentPart[]) => perceptible(parts, limits.senses);
  const results = calls.map(({ id, result = [textPart(NO_RESULT)] }) => ({ id, parts: shown(result) }));
  return { said, results, told: shown(told.filter(isNotBlank)) };
}

/** A result that answers no open call, such as a second one, is returned as text for a user's message. */
function answer(
  calls: readonly AnsweredCall[],
  { call_id, output }: CallOutputEntry,
): readonly ContentPart[] {
  const parts = typeof output === "string" ? [textPart(output)] : output;
  const open = calls.find(({ call, result }) => call.call_id === call_id && !result);
  if (!open) return [textPart(`[Further output of the call ${call_id}]`), ...parts];
  open.result = parts;
  return [];
}

function legalId(id: string, longest: number): string {
  return id.length <= longest && LEGAL_CALL_ID.test(id) ? id : hashedCallId(id);
}

function textPart(text: string): ContentPart {
  return { type: "input_text", text };
}

export function isNotBlank(part: ContentPart): boolean {
  return isMedia(part) || isWords(part);
}

function isWords(part: ContentPart): boolean {
  return !isMedia(part) && /\S/.test(part.text);
}

/** For a server whose results hold only text: their images and audio move to the start of the user's message. */
export function withMediaAfterResults(turn: Turn): Turn {
  const media = turn.results.flatMap(({ parts }) => parts.filter(isMedia));
  const results = turn.results.map(({ id, parts }) => ({
    id,
    parts: parts.map((part) => (isMedia(part) ? pointerTo(part) : part)),
  }));
  return { ...turn, results, told: [...media, ...turn.told] };
}

function pointerTo({ type }: MediaPart): ContentPart {
  return textPart(`[The ${type === "input_image" ? "image" : "audio"} is in the next message.]`);
}
