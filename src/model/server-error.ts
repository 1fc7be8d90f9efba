// Reads and classifies what a server says went wrong, as an HTTP status or inside a stream.
import type { IncomingHttpHeaders } from "node:http";
import * as v from "valibot";
import { Fault, OVERFLOW_ADVICE } from "./fault.ts";
import { parseJson } from "./json.ts";
import type { Failure } from "./model.ts";
import { retryAfterMs } from "./retry-after.ts";

const OVERFLOW_WORDINGS = [
  /(prompt|input) is too long/i,
  /exceeds the context window/i,
  /context.length.exceeded/i,
  /input token count.{0,80}exceeds the maximum/i,
  /maximum (prompt|context) length/i,
  /reduce the length of the messages/i,
  /exceeds the available context size/i,
  /context size has been exceeded/i,
  /greater than the context length/i,
  /too large for model/i,
  /exceeded model token limit/i,
  /context window exceeds limit/i,
  /exceed context limit/i,
];
const OVERFLOW_CODES = ["context_length_exceeded", "exceed_context_size_error", "request_too_large"];
const QUOTA_CODES = [
  "insufficient_quota",
  "usage_not_included",
  "usage_limit_reached",
  "credit_balance_exhausted",
  "organization_spend_limit_exceeded",
  "project_spend_limit_exceeded",
  "billing_error",
];
/** Anthropic and Gemini give these under HTTP 400 or 429, with no code of their own. */
const SPENT_QUOTA =
  /credit balance is too low|reached your specified.{0,20}usage limits|quota.{0,400}\blimit: 0\b/is;
const WRONG_KEY = /API key not valid|pass a valid API key/i;
/** The statuses that Anthropic's errors would have had, had the stream not begun. */
const STATUS_BY_TYPE: ReadonlyMap<string | undefined, number> = new Map([
  ["authentication_error", 401],
  ["permission_error", 403],
  ["not_found_error", 404],
  ["api_error", 500],
  ["timeout_error", 504],
]);
const RATE_LIMIT_CODES = ["rate_limit_exceeded", "rate_limit_error", "slow_down"];
const OVERLOAD_CODES = ["server_is_overloaded", "overloaded_error"];
const REFUSAL_CODES = [
  "invalid_prompt",
  "invalid_request_error",
  "cyber_policy",
  "bio_policy",
  "misalignment_policy_violation",
];

const CHECK_KEY = "Check the provider's API key, and that it may use this model.";
const CHECK_REQUEST = "Check the model's name and settings, and the provider's wire_api.";
const ADVICE_BY_STATUS: Readonly<Record<number, string>> = {
  401: CHECK_KEY,
  403: CHECK_KEY,
  404: "Check the model's name, and the provider's base_url and wire_api.",
  407: "Put the proxy's user name and password in its URL: http://USER:PASSWORD@HOST:PORT.",
};

const LooseText = v.fallback(v.optional(v.string()), undefined);
const ErrorFields = v.object({
  message: LooseText,
  detail: LooseText,
  type: LooseText,
  param: LooseText,
  code: v.fallback(v.optional(v.union([v.string(), v.number()])), undefined),
  /** When a spent quota is renewed, in seconds since 1970. */
  resets_at: v.fallback(v.optional(v.pipe(v.number(), v.minValue(1), v.maxValue(2 ** 32))), undefined),
  /** OpenRouter keeps the words of the provider behind it here. */
  metadata: v.fallback(v.optional(v.object({ raw: LooseText })), undefined),
});

interface Complaint {
  readonly status: number | undefined;
  readonly codes: readonly string[];
  readonly words: string;
  readonly param?: string;
  readonly resetsAt?: number;
}

export function httpFault(status: number, headers: IncomingHttpHeaders, body: string): Fault {
  const what = `failed with HTTP ${status}`;
  if (status >= 300 && status < 400) {
    const words = `a redirect to ${headers.location?.replace(/\/\/[^/]*@/, "//").replace(/[?#].*/, "") ?? "nowhere"}`;
    const advice = "Tiro follows no redirect, since the key would go along. Correct the provider's base_url.";
    return new Fault({ kind: "rejected" }, { what, words, advice, status });
  }
  const complaint = { ...readComplaint(parseJson(body) ?? withoutMarkup(body)), status };
  const { failure, advice } = judge(complaint, headers);
  const { words, param } = complaint;
  const requestId = (headers["x-request-id"] ?? headers["request-id"])?.toString();
  return new Fault(failure, { what, words, param, advice, status, requestId });
}

/** For an error that arrives after HTTP 200. */
export function streamFault(error: unknown): Fault {
  const complaint = readComplaint(error);
  const { failure, advice } = judge(complaint, {});
  const what = complaint.status
    ? `failed in mid-stream with status ${complaint.status}`
    : "failed in mid-stream";
  const { words, param, status } = complaint;
  return new Fault(failure, { what, words, param, advice, status });
}

export function webPageFault(html: string): Fault {
  const advice = "Check the provider's base_url, which usually ends in /v1.";
  return new Fault(
    { kind: "rejected" },
    { what: "got a web page with HTTP 200", words: withoutMarkup(html), advice, status: 200 },
  );
}

function readComplaint(value: unknown): Complaint {
  if (Array.isArray(value)) return readComplaint(value[0]);
  if (typeof value !== "object" || value === null) {
    return { status: undefined, codes: [], words: String(value ?? "") };
  }
  if ("error" in value && typeof value.error === "object" && value.error) return readComplaint(value.error);

  const { message, detail, type, code, param, metadata, resets_at } = v.parse(ErrorFields, value);
  const bareError = "error" in value && typeof value.error === "string" ? value.error : undefined;
  const words = [message || detail || bareError || JSON.stringify(value), metadata?.raw];
  return {
    status: /^[45]\d\d$/.test(String(code)) ? Number(code) : STATUS_BY_TYPE.get(type),
    codes: [code, type].filter((name) => typeof name === "string"),
    words: words.filter(Boolean).join(": "),
    param,
    resetsAt: resets_at,
  };
}

function judge(complaint: Complaint, headers: IncomingHttpHeaders): { failure: Failure; advice: string } {
  const { status, words } = complaint;
  const hasCode = (codes: string[]): boolean => complaint.codes.some((code) => codes.includes(code));
  const wait = retryAfterMs(headers, words);

  if (status === 402 || hasCode(QUOTA_CODES) || SPENT_QUOTA.test(words)) {
    return { failure: { kind: "rejected", isQuotaSpent: true }, advice: quotaAdvice(complaint) };
  }
  if (status === 429 || hasCode(RATE_LIMIT_CODES) || (status === undefined && wait !== undefined)) {
    const advice = "Wait a while, or raise the account's rate limit.";
    return { failure: { kind: "throttled", retryAfterMs: wait }, advice };
  }
  if (hasCode(OVERFLOW_CODES) || OVERFLOW_WORDINGS.some((wording) => wording.test(words))) {
    return { failure: { kind: "overflow" }, advice: OVERFLOW_ADVICE };
  }
  if (isTemporary(status) || hasCode(OVERLOAD_CODES)) {
    const advice = "Try again later, or check the server's log.";
    return { failure: { kind: "unavailable", retryAfterMs: wait }, advice };
  }
  if (status !== undefined) {
    return { failure: { kind: "rejected" }, advice: adviceFor(status, words) };
  }
  if (hasCode(REFUSAL_CODES)) return { failure: { kind: "rejected" }, advice: "Change the request." };
  return { failure: { kind: "disconnected" }, advice: "Try again later." };
}

function quotaAdvice({ resetsAt }: Complaint): string {
  if (!resetsAt) return "Check the account's quota and billing.";
  const minute = new Date(resetsAt * 1000).toISOString().slice(0, 16).replace("T", " ");
  return `Wait until ${minute} UTC, or check the account's quota and billing.`;
}

function adviceFor(status: number, words: string): string {
  return WRONG_KEY.test(words) ? CHECK_KEY : (ADVICE_BY_STATUS[status] ?? CHECK_REQUEST);
}

function isTemporary(status = 0): boolean {
  return status === 408 || (status >= 500 && status !== 501);
}

/** An HTML page's title, or else its text. Other text is left alone. */
function withoutMarkup(body: string): string {
  if (!body.trimStart().startsWith("<")) return body;
  const title = /<title[^<>]*>([^<]+)/i.exec(body)?.[1];
  return title ?? body.replace(/<(script|style)\b.*?(<\/\1>|$)|<[^<>]*>/gis, " ");
}
