// A failure as the code that meets it sees it, and the one place where it becomes a message for the user.
import { type Failure, ModelError } from "./model.ts";

interface FaultDetails {
  /** Completes the sentence "The request to URL …". */
  readonly what: string;
  /** Text from the server or the system. It may hold anything, the key included. */
  readonly words?: string;
  readonly advice: string;
  /** The status that the server gave, if any. */
  readonly status?: number;
  /** The field that the server blames, where it names one beside its words. */
  readonly param?: string;
  /** What the provider's support asks for. */
  readonly requestId?: string;
}

export class Fault extends Error {
  readonly failure: Failure;
  readonly details: FaultDetails;

  constructor(failure: Failure, details: FaultDetails) {
    super(details.what);
    this.failure = failure;
    this.details = details;
  }
}

/** The server's words, if it has refused what the request says, and not its key or its address. */
export function objectionToBody({ failure, details }: Fault): string | undefined {
  if (failure.kind !== "rejected" || ![400, 422, undefined].includes(details.status)) return undefined;
  return [details.words, details.param].filter(Boolean).join(" ");
}

export function notSent(reason: string, advice: string): Fault {
  return new Fault({ kind: "rejected" }, { what: `was not sent: ${reason}`, advice });
}

export function brokenReply(what: string, words?: string): Fault {
  const advice = "If this keeps happening, check the server's log and the network.";
  return new Fault({ kind: "disconnected" }, { what, words, advice });
}

export function unfinishedReply(): Fault {
  return brokenReply("ended before the response was complete");
}

export function truncatedReply(): Fault {
  const advice = "Ask for less at a time, or raise the server's output limit.";
  return new Fault({ kind: "truncated" }, { what: "hit the model's output limit", advice });
}

export function filteredReply(words?: string): Fault {
  const what = "was stopped by the provider's content filter";
  return new Fault({ kind: "filtered" }, { what, words, advice: "Reword the request." });
}

export const OVERFLOW_ADVICE = "Start a new thread, or use a larger context window.";

export function overflowedReply(): Fault {
  return new Fault(
    { kind: "overflow" },
    { what: "filled the model's context window", advice: OVERFLOW_ADVICE },
  );
}

export function unreadableEvent(frame: unknown): Fault {
  const words = typeof frame === "string" ? frame : JSON.stringify(frame);
  return brokenReply("got an event that cannot be read", words);
}

const LONGEST_QUOTE = 600;
/** A shorter secret is hidden only as a whole word, or a key such as "x" would shred the message. */
const DISTINCTIVE_SECRET_LENGTH = 8;

export function explain(fault: Fault, destination: string, secrets: readonly string[]): ModelError {
  const { what, words = "", advice, status, requestId } = fault.details;
  const quoted = (text: string): string => shorten(oneLine(redact(text, secrets)));
  const quote = quoted(words);
  const reference = requestId ? ` (Request ID: ${quoted(requestId)})` : "";
  const cause = `The request to ${destination} ${what}${quote && `: ${quote}`}`;
  return new ModelError(
    fault.failure,
    `${cause}${/[.!?…]$/.test(cause) ? "" : "."} ${advice}${reference}`,
    status,
  );
}

function redact(text: string, secrets: readonly string[]): string {
  const spellings = secrets
    .flatMap((secret) => [secret, new URLSearchParams({ "": secret }).toString().slice(1)])
    .filter((secret) => secret !== "")
    .sort((a, b) => b.length - a.length);
  if (spellings.length === 0) return text;
  const patterns = spellings.map((secret) => {
    const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return secret.length < DISTINCTIVE_SECRET_LENGTH ? `(?<!\\w)${literal}(?!\\w)` : literal;
  });
  return text.replace(new RegExp(patterns.join("|"), "g"), "[redacted]");
}

/** Control characters go too, so that a server cannot write to the user's terminal. */
function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim();
}

function shorten(text: string): string {
  return text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
}
