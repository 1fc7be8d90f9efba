import { BYTES_PER_TOKEN, estimateTokens } from "../base/text.ts";
import type { Ruling } from "../protocol/decisions.ts";
import {
  type CallEntry,
  type CallOutputEntry,
  type ContentPart,
  type HistoryEntry,
  isCall,
  isCallOutput,
  isMedia,
  outputFor,
  textOf,
} from "../protocol/history.ts";
import { standInFor } from "./stand-ins.ts";
import { tokensOfEntry } from "./tokens.ts";
import { headOf, truncateMiddle } from "./truncate.ts";

// Room for a result's header, so that output which a tool has cut to the limit is not cut again.
const HEADER_ALLOWANCE = 1.2;
const MIN_HEADER_TOKENS = 200;
const MAX_NAME_LENGTH = 64;

/**
 * What the model sees. It only grows, until a compaction or a rewind replaces it. Every entry is made safe to
 * replay as it comes in; the rollout keeps the original. The repairs are deterministic, so a resumed thread
 * sends the same prefix as before.
 */
export class History {
  #entries: HistoryEntry[] = [];
  #tokens = 0;
  #outputTokenLimit = 0;

  constructor(toolOutputTokenLimit: number) {
    this.limitOutputs(toolOutputTokenLimit);
  }

  /** The same array for as long as the history only grows. */
  get entries(): readonly HistoryEntry[] {
    return this.#entries;
  }

  /** An estimate. */
  get tokens(): number {
    return this.#tokens;
  }

  /** For the results that come in from now on. */
  limitOutputs(tokenLimit: number): void {
    this.#outputTokenLimit = tokenLimit;
  }

  /** Returns a ruling if the entry had to be changed. */
  append(entry: HistoryEntry): Ruling | undefined {
    const fitted = this.#fit(entry);
    this.#entries.push(fitted);
    this.#tokens += tokensOfEntry(fitted);
    if (fitted === entry) return undefined;

    if (isCallOutput(entry)) {
      const reason = `the result is over ${this.#limitFor(entry)} tokens`;
      return { kind: "output", by: "code", outcome: "cut", subject: entry.call_id, reason };
    }
    const reason = "servers refuse a history with this call's name or arguments";
    return {
      kind: "history",
      by: "code",
      outcome: "repaired",
      subject: isCall(entry) ? entry.call_id : "",
      reason,
    };
  }

  /** Replaces the history, giving each call exactly one result. Returns what that took. */
  restore(stored: readonly HistoryEntry[]): Ruling[] {
    this.#entries = [];
    this.#tokens = 0;
    const { unanswered, orphans } = findUnpaired(stored);
    let waiting: CallEntry[] = [];
    const answerWaiting = (): void => {
      for (const call of waiting) this.append(outputFor(call, "aborted"));
      waiting = [];
    };
    for (const entry of stored) {
      if (entry.type === "message" && entry.role !== "assistant") answerWaiting();
      if (isCall(entry) && unanswered.has(entry)) waiting.push(entry);
      if (!(isCallOutput(entry) && orphans.has(entry))) this.append(withStandIn(entry));
    }
    answerWaiting();

    const ruling = (
      outcome: "repaired" | "dropped",
      reason: string,
      { call_id }: { call_id: string },
    ): Ruling => {
      return { kind: "history", by: "code", outcome, subject: call_id, reason };
    };
    return [
      ...[...unanswered].map((call) => ruling("repaired", "the call has no stored result", call)),
      ...[...orphans].map((output) => ruling("dropped", "the result belongs to no call", output)),
    ];
  }

  #limitFor({ token_limit: limit = this.#outputTokenLimit }: CallOutputEntry): number {
    return Math.max(Math.ceil(limit * HEADER_ALLOWANCE), limit + MIN_HEADER_TOKENS);
  }

  #fit(entry: HistoryEntry): HistoryEntry {
    if (isCall(entry)) return replayableCall(entry);
    if (!isCallOutput(entry)) return entry;
    const limit = this.#limitFor(entry);
    const output =
      typeof entry.output === "string"
        ? truncateMiddle(entry.output, limit)
        : truncateParts(entry.output, limit);
    return output === entry.output ? entry : { ...entry, output };
  }
}

function withStandIn(entry: HistoryEntry): HistoryEntry {
  if (entry.type !== "opaque" || entry.standIn) return entry;
  const standIn = standInFor(entry);
  return standIn ? { ...entry, standIn } : entry;
}

/** Cuts the middle out of the text that the parts hold between them. Images and audio stay. */
export function truncateParts(parts: readonly ContentPart[], tokenLimit: number): readonly ContentPart[] {
  const bytes = Buffer.from(textOf(parts, ""));
  const byteLimit = tokenLimit * BYTES_PER_TOKEN;
  if (bytes.length <= byteLimit) return parts;

  const cutStart = headOf(bytes, byteLimit / 2).length;
  const cutEnd = headOf(bytes, bytes.length - byteLimit / 2).length;
  const marker = `…${estimateTokens(cutEnd - cutStart)} tokens truncated…`;
  let end = 0;
  return parts.flatMap((part): ContentPart[] => {
    if (isMedia(part)) return [part];
    const start = end;
    end += Buffer.byteLength(part.text);
    const head = bytes.toString("utf8", start, Math.min(end, cutStart));
    const tail = bytes.toString("utf8", Math.max(start, cutEnd), end);
    const text = head + (start <= cutStart && cutStart < end ? marker : "") + tail;
    return text === "" ? [] : [{ ...part, text }];
  });
}

/** A result answers the latest open call with its id, since some servers use an id more than once. */
function findUnpaired(entries: readonly HistoryEntry[]): {
  unanswered: Set<CallEntry>;
  orphans: Set<CallOutputEntry>;
} {
  const unanswered = new Set<CallEntry>();
  const orphans = new Set<CallOutputEntry>();
  const openById = new Map<string, CallEntry[]>();
  for (const entry of entries) {
    if (isCall(entry)) {
      unanswered.add(entry);
      openById.set(entry.call_id, [...(openById.get(entry.call_id) ?? []), entry]);
    } else if (isCallOutput(entry)) {
      const call = openById.get(entry.call_id)?.pop();
      if (call) unanswered.delete(call);
      else orphans.add(entry);
    }
  }
  return { unanswered, orphans };
}

function replayableCall(call: CallEntry): CallEntry {
  const name = call.name.replace(/[^\w-]/g, "_").slice(0, MAX_NAME_LENGTH) || "unnamed";
  if (call.type === "function_call" && !isJsonObject(call.arguments))
    return { ...call, name, arguments: "{}" };
  return name === call.name ? call : { ...call, name };
}

function isJsonObject(text: string): boolean {
  try {
    return text.trimStart().startsWith("{") && typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}
