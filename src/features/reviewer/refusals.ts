// What the reviewer has refused, and what of that the user has approved since.
import { isDeepStrictEqual } from "node:util";
import { TiroError } from "../../base/errors.ts";
import { printableLine } from "../../base/printable.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import type { Question } from "../../permissions/approver.ts";
import type { Refusal } from "../../protocol/extensions/auto-review.ts";

const MAX_KEPT = 20;

interface Entry {
  readonly id: string;
  readonly question: Question;
  readonly reason: string;
  /** The number of the last turn in which the user's approval holds. Undefined until they give it. */
  lastTurn?: number;
}

export class Refusals {
  readonly #context: FeatureContext;
  /** The latest first. */
  #entries: readonly Entry[] = [];

  constructor(context: FeatureContext) {
    this.#context = context;
  }

  add(id: string, question: Question, reason: string): void {
    this.#entries = [{ id, question, reason }, ...this.#entries].slice(0, MAX_KEPT);
  }

  /** Each action once, however often it was refused. */
  list(): Refusal[] {
    const isLatest = (entry: Entry): boolean =>
      this.#entries.find((other) => isSame(other.question, entry.question)) === entry;
    return this.#entries
      .filter((entry) => entry.lastTurn === undefined && isLatest(entry))
      .map(({ id, question: { action, summary }, reason }) => ({
        id,
        action,
        summary,
        reason: printableLine(reason),
      }));
  }

  /** The approval ends with the next turn, so that none lies about for a later use. */
  approve(id: string, wakes: boolean | undefined): void {
    const refused = this.#entries.find((entry) => entry.id === id);
    if (!refused) {
      throw new TiroError(
        `The review ${id} is not among the last ${MAX_KEPT} refusals since the thread was opened. Have the model try again, and approve that refusal.`,
      );
    }
    const lastTurn = this.#context.turnIds().length + 1;
    for (const entry of this.#entries)
      if (isSame(entry.question, refused.question)) entry.lastTurn = lastTurn;

    const subject = refused.question.summary;
    const reason = "the user approved it after the reviewer had refused it";
    this.#context.report.decide({ kind: "review", by: "user", outcome: "overruled", subject, reason });
    this.#context.post({ role: "developer", text: approvalNote(subject), wakes });
  }

  /** Whether the user has approved this very action. That uses the approval up. */
  takeApproval(question: Question): boolean {
    const turn = this.#context.turnIds().length;
    const isApproved = this.#entries.some(
      (entry) => entry.lastTurn !== undefined && turn <= entry.lastTurn && isSame(entry.question, question),
    );
    if (isApproved) this.#entries = this.#entries.filter((entry) => !isSame(entry.question, question));
    return isApproved;
  }
}

/** The summary names the machine, and the first choice is the reach that a yes gives. */
function isSame(a: Question, b: Question): boolean {
  return isDeepStrictEqual([a.summary, a.action, a.choices[0]], [b.summary, b.action, b.choices[0]]);
}

/** The action is quoted as JSON, since the model wrote it and must not speak as the developer through it. */
function approvalNote(summary: string): string {
  return [
    `The user has approved an action that the automatic reviewer refused: ${JSON.stringify(summary)}`,
    "Make exactly that call again, and it will go through once. The approval covers nothing else.",
  ].join("\n");
}
