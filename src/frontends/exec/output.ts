import type { Decision } from "../../protocol/decisions.ts";
import type { Event, ThreadInfo, TurnEnd } from "../../protocol/events.ts";
import type { TokenUsage } from "../../protocol/usage.ts";

export interface Outcome {
  readonly end: TurnEnd;
  /** The thread's, earlier runs included. */
  readonly usage: TokenUsage;
  readonly turnUsage: TokenUsage;
  readonly finalMessage: string | undefined;
}

/** One way to print a run. */
export interface Output {
  begin(thread: ThreadInfo): void;
  event(event: Event): void;
  /** A turn has completed, and another starts. */
  goOn(outcome: Outcome): void;
  /** Comes last, after the thread has closed and every item has completed. */
  finish(outcome: Outcome): void;
}

export function failureMessage(end: TurnEnd): string {
  return end.status === "failed" ? end.error.message : "The turn was interrupted.";
}

export function retryMessage({
  attempt,
  limit,
  waitMs,
  cause,
}: Extract<Event, { type: "retrying" }>): string {
  const wait = waitMs >= 1000 ? `; waiting ${Math.round(waitMs / 1000)} s` : "";
  return `Reconnecting... ${limit > 0 ? `${attempt}/${limit}` : "waiting for network"} (${cause}${wait})`;
}

/** What to tell the user, if the decision refused an action. */
export function refusalMessage({ kind, by, outcome, subject, reason, source }: Decision): string | undefined {
  if (outcome !== "forbidden" && outcome !== "declined") return undefined;
  const refuser = by === "reviewer" ? "The reviewer refused" : "Refused";
  return `${refuser} the ${kind} \`${subject}\`: ${reason}${source ? ` (${source})` : ""}`;
}
