// What a server attaches to a reply so that it can take up its reasoning again, and wants back with it.
import * as v from "valibot";
import type { ReasoningEntry } from "../../protocol/history.ts";
import { parseJson } from "../json.ts";

/** The signature that Google documents for a call which Gemini did not make. */
const NO_SIGNATURE = "skip_thought_signature_validator";
const TEXT_KEYS = new Map<unknown, string>([
  ["reasoning.text", "text"],
  ["reasoning.summary", "summary"],
]);

export const ReasoningDetail = v.record(v.string(), v.unknown());
export type ReasoningDetail = v.InferOutput<typeof ReasoningDetail>;

/** Stored as JSON in the `encrypted_content` of a reasoning entry. */
const Echo = v.object({
  /** OpenRouter's. */
  reasoning_details: v.optional(v.array(ReasoningDetail)),
  /** Gemini's, on the message. */
  extra_content: v.optional(v.unknown()),
  /** Gemini's, on calls. */
  calls: v.optional(v.array(v.object({ call_id: v.string(), extra_content: v.unknown() }))),
});
export type Echo = v.InferOutput<typeof Echo>;

export const PLACEHOLDER_EXTRA_CONTENT = { google: { thought_signature: NO_SIGNATURE } };

export function placeholderDetail(callId: string): ReasoningDetail {
  return {
    type: "reasoning.encrypted",
    data: NO_SIGNATURE,
    id: callId,
    format: "google-gemini-v1",
    index: 0,
  };
}

/** One block of thinking streams as many details, and its signature holds only for the whole. */
export function addDetail(details: ReasoningDetail[], piece: ReasoningDetail): void {
  const last = details.at(-1);
  const textKey = TEXT_KEYS.get(piece.type);
  if (!last || !textKey || last.type !== piece.type || last.index !== piece.index || last.signature) {
    details.push(piece);
    return;
  }
  const given = Object.fromEntries(Object.entries(piece).filter(([, value]) => value !== null));
  details[details.length - 1] = {
    ...last,
    ...given,
    [textKey]: [last[textKey], piece[textKey]].filter((text) => typeof text === "string").join(""),
  };
}

/** Undefined when there is nothing to send back. */
export function storeEcho(echo: Echo): string | undefined {
  const json = JSON.stringify(echo);
  return json === "{}" ? undefined : json;
}

/** The echoes of one turn's reasoning, as one. */
export function readEcho(reasoning: readonly ReasoningEntry[]): Echo {
  const echoes = reasoning
    .map((entry) => parseJson(entry.encrypted_content ?? "{}"))
    .filter((echo) => v.is(Echo, echo));
  const details = echoes.flatMap((echo) => echo.reasoning_details ?? []);
  return {
    reasoning_details: details.length > 0 ? details : undefined,
    extra_content: echoes.at(-1)?.extra_content,
    calls: echoes.flatMap((echo) => echo.calls ?? []),
  };
}
