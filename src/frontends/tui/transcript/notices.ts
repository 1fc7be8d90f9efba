// The events that are told in a line of their own.
import type { Decision } from "../../../protocol/decisions.ts";
import type { Event } from "../../../protocol/events.ts";
import { refusalMessage } from "../../exec/output.ts";
import { duration } from "../format.ts";
import { type Cell, note, warning } from "./cell.ts";

/** A retry gives its cause unless that is `knownCause`. */
export function noticeOf(event: Event, knownCause: string | undefined): Cell | undefined {
  if (event.type === "decision") return decisionCell(event.decision);
  if (event.type === "warning") return warning(event.message);
  if (event.type !== "retrying") return undefined;
  const limit = event.limit > 0 ? ` of ${event.limit}` : "";
  const retry = `Retry ${event.attempt}${limit} in ${duration(event.waitMs)}`;
  return event.cause === knownCause
    ? note(`${retry}, for the same reason`)
    : warning(`${event.cause}
${retry}`);
}

/** The decisions that neither an item nor the user's own answer shows. */
function decisionCell(decision: Decision): Cell | undefined {
  const { kind, by, outcome, subject, reason } = decision;
  if (by === "user") return undefined;
  const refusal = refusalMessage(decision);
  if (refusal) return warning(by === "reviewer" ? `${refusal}\n/approve allows it after all.` : refusal);
  if (outcome === "approved" && by !== "code") return note(`The ${by} approved ${subject}: ${reason}`);
  const isTrouble = (kind === "call" && outcome === "failed") || outcome === "warned";
  return isTrouble
    ? warning(reason.startsWith(subject) ? reason : `${subject} ${outcome}: ${reason}`)
    : undefined;
}
