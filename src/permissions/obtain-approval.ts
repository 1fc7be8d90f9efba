import { printableLine } from "../base/printable.ts";
import type { Action, ApprovalAnswer } from "../protocol/approvals.ts";
import type { GateTurn, Question, Review, Reviewer } from "./approver.ts";
import { describeAnswer, located, summaryOf } from "./describe.ts";
import type { Asking } from "./judgement.ts";

export interface Matter {
  readonly itemId: string;
  readonly action: Action;
  readonly subject: string;
  readonly asking: Asking;
}

export interface Ruled {
  readonly isApproved: boolean;
  /** Undefined when nobody answered. */
  readonly answer: ApprovalAnswer | undefined;
  /** For the model, when it is refused. */
  readonly reason: string;
}

export interface Approvers {
  readonly reviewer: Reviewer | undefined;
  /** Whether the reviewer's yes is enough. Otherwise it has a say only in a strict turn, and can only refuse. */
  readonly isDelegated: boolean;
  readonly machine: string | undefined;
}

const REFUSALS: readonly ApprovalAnswer["type"][] = ["decline", "abort", "alwaysBlockHost"];

/** Puts a question to the hooks, then the reviewer, then the user, and records who said what. */
export async function obtainApproval(
  matter: Matter,
  { reviewer, isDelegated, machine }: Approvers,
  turn: GateTurn,
  signal: AbortSignal,
): Promise<Ruled> {
  const { action, subject, asking } = matter;
  const question = questionOf(matter, machine);
  const about = located({ kind: action.type, subject }, machine);
  const { report } = turn;
  const plainAnswer = (isApproved: boolean, reason: string): Ruled => ({
    isApproved,
    answer: isApproved ? asking.choices[0] : { type: "decline" },
    reason,
  });
  report.decide({ ...about, by: "code", outcome: "asked", reason: asking.reason, source: asking.source });

  const verdict = await turn.askHooks?.({ ...question, subject }, signal);
  if (verdict) {
    const { isApproved, reason, source } = verdict;
    report.decide({ ...about, by: "hook", outcome: outcomeOf(isApproved), reason, source });
    return plainAnswer(isApproved, reason);
  }

  const review =
    isDelegated || turn.isStrict
      ? await reviewer?.review({ ...question, needsOwnReview: asking.needsOwnReview }, turn, signal)
      : undefined;
  if (review && isFinal(review, isDelegated)) {
    const isApproved = review.outcome === "allow";
    report.decide({
      ...about,
      by: review.by ?? "reviewer",
      outcome: outcomeOf(isApproved),
      reason: review.reason,
    });
    const advice = "Do not work around this; find a safer way, or ask the user";
    return plainAnswer(isApproved, `the automatic reviewer denied it: ${review.reason}. ${advice}`);
  }

  if (!turn.askUser) {
    const obstacle =
      review?.outcome === "failed"
        ? `the automatic review failed (${review.reason})`
        : "nobody is there to ask";
    const reason = `${asking.reason}; that needs approval, and ${obstacle}`;
    report.decide({ ...about, by: "code", outcome: "declined", reason, source: asking.source });
    return { isApproved: false, answer: undefined, reason };
  }

  const answer = await turn.askUser(question, signal);
  const isApproved = !REFUSALS.includes(answer.type);
  const reason = answer.type === "alwaysBlockHost" ? "the user blocked this host" : describeAnswer(answer);
  report.decide({ ...about, by: "user", outcome: outcomeOf(isApproved), reason });
  if (answer.type === "abort") turn.stop();
  return { isApproved, answer, reason };
}

function isFinal({ outcome, by }: Review, isDelegated: boolean): boolean {
  return outcome === "deny" || (outcome === "allow" && (isDelegated || by === "user"));
}

function outcomeOf(isApproved: boolean): "approved" | "declined" {
  return isApproved ? "approved" : "declined";
}

function questionOf({ itemId, action, asking }: Matter, machine: string | undefined): Question {
  // The reason names it too, since some front ends show that and the action, and not the summary.
  const place = action.type !== "tool" && machine && `the environment "${machine}"`;
  return {
    itemId,
    action,
    summary: place ? `In ${place}:\n${summaryOf(action)}` : summaryOf(action),
    reason: printableLine(place ? `in ${place}, ${asking.reason}` : asking.reason),
    choices: [...asking.choices, { type: "decline" }, { type: "abort" }],
  };
}
