// How long a server has asked its client to wait.
import type { IncomingHttpHeaders } from "node:http";

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

const ASKS_TO_WAIT = /(?:try again|retry) (?:in|after) (.{1,40})/i;
/** Sticky, so that it reads the run of terms in "1m3s" and nothing after it. */
const DURATION_TERM =
  /\s*(\d+(?:\.\d+)?) ?(ms|milli|h|m|s)(?:ours?|in(?:utes?)?|ec(?:onds?)?|seconds?)?(?![a-z])/gy;
const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, milli: 1, s: 1000, m: 60_000, h: 3_600_000 };

export function retryAfterMs(headers: IncomingHttpHeaders, errorText: string): number | undefined {
  const ms =
    plainNumber(headers["retry-after-ms"]) ?? fromRetryAfter(headers["retry-after"]) ?? fromWords(errorText);
  return ms === undefined ? undefined : Math.min(Math.round(ms), LONGEST_TIMER_MS);
}

function plainNumber(value: unknown): number | undefined {
  return typeof value === "string" && /^\d+(\.\d+)?$/.test(value) ? Number(value) : undefined;
}

function fromRetryAfter(value = ""): number | undefined {
  const seconds = plainNumber(value);
  if (seconds !== undefined) return seconds * 1000;
  // Date.parse finds a date in almost anything, even in "-1".
  const date = value.endsWith("GMT") ? Date.parse(value) : Number.NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - Date.now());
}

function fromWords(text: string): number | undefined {
  const duration = ASKS_TO_WAIT.exec(text)?.[1] ?? "";
  const terms = [...duration.toLowerCase().matchAll(DURATION_TERM)];
  if (terms.length === 0) return undefined;
  return terms.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
}
