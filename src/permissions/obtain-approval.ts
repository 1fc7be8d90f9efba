import { printableLine } from "../base/printable.ts";
import type { Action, ApprovalAnswer } from "../protocol/approvals.ts";
import type { GateTurn, HookVerdict, Question } from "./approver.ts";
import { describeAnswer, located, summaryOf } from "./describe.ts";
import type { GateParts } from "./gate-parts.ts";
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

const REFUSALS: readonly ApprovalAnswer["type"][] = ["decline", "abort", "alwaysBlockHost"];

/** Puts a question to the hooks, then the reviewer, then the user, and records who said what. */
export async function obtainApproval(
  { itemId, action, subject, asking }: Matter,
  { reviewer, machine }: Pick<GateParts, "reviewer" | "machine">,
  turn: GateTurn,
  signal: AbortSignal,
): Promise<Ruled> {
  const about = located({ kind: action.type, subject }, machine);
  const question = questionOf({ itemId, action, subject, asking }, machine);
  turn.report.decide({
    ...about,
    by: "code",
    outcome: "asked",
    reason: asking.reason,
    source: asking.source,
  });

  const verdict = await turn.askHooks?.({ ...question, subject }, signal);
  if (verdict) return ruledByHook(verdict, { itemId, action, subject: about.subject, asking }, turn);

  const review = await reviewer?.review({ ...question, needsOwnReview: asking.needsOwnReview }, turn, signal);
  if (review && review.outcome !== "failed") {
    const isApproved = review.outcome === "allow";
    turn.report.decide({
      ...about,
      by: "reviewer",
      outcome: isApproved ? "approved" : "declined",
      reason: review.reason,
    });
    const reason = `the automatic reviewer denied it: ${review.reason}. Do not work around this; find a safer way, or ask the user`;
    return { isApproved, answer: isApproved ? asking.choices[0] : { type: "decline" }, reason };
  }

  if (!turn.askUser) {
    const obstacle = review ? `the automatic review failed (${review.reason})` : "nobody is there to ask";
    const reason = `${asking.reason}; that needs approval, and ${obstacle}`;
    turn.report.decide({ ...about, by: "code", outcome: "declined", reason, source: asking.source });
    return { isApproved: false, answer: undefined, reason };
  }

  const answer = await turn.askUser(question, signal);
  const isApproved = !REFUSALS.includes(answer.type);
  const reason = answer.type === "alwaysBlockHost" ? "the user blocked this host" : describeAnswer(answer);
  turn.report.decide({ ...about, by: "user", outcome: isApproved ? "approved" : "declined", reason });
  if (answer.type === "abort") turn.stop();
  return { isApproved, answer, reason };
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

function ruledByHook({ isApproved, reason, source }: HookVerdict, matter: Matter, turn: GateTurn): Ruled {
  const { action, subject, asking } = matter;
  const outcome = isApproved ? "approved" : "declined";
  turn.report.decide({ kind: action.type, subject, by: "hook", outcome, reason, source });
  return { isApproved, answer: isApproved ? asking.choices[0] : { type: "decline" }, reason };
}
