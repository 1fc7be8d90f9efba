// One effect's way through the gate.
import type { Grounds } from "../protocol/decisions.ts";
import type { GateTurn } from "./approver.ts";
import { actionOf, subjectOf } from "./describe.ts";
import type { Effect, Permit } from "./effect.ts";
import type { GateParts } from "./gate-parts.ts";
import type { Asking, Situation } from "./judgement.ts";
import { type Approvers, obtainApproval, type Ruled } from "./obtain-approval.ts";

export interface Work<Result> {
  readonly itemId: string;
  /** Aborts when the call is no longer wanted, at the latest with its turn. */
  readonly signal: AbortSignal;
  /** Called unless the effect is forbidden outright, before anyone is asked about it. */
  onAdmitted(): void;
  /** Does the work. It is called again when a denied command may be retried with more. */
  attempt(permit: Permit): Promise<Result>;
}

interface Done<Result> {
  readonly type: "done";
  readonly result: Result;
  /** For the model, behind the result. */
  readonly note?: string;
}

export type Passage<Result> =
  | Done<Result>
  /** `declined` is an approver's no; `refused` is the code's. */
  | { readonly type: "declined" | "refused"; readonly reason: string };

export class Admission<Kind extends Effect, Result> {
  readonly effect: Kind;
  readonly work: Work<Result>;
  readonly parts: GateParts;
  readonly turn: GateTurn;
  #wasAsked = false;

  constructor(effect: Kind, work: Work<Result>, parts: GateParts, turn: GateTurn) {
    this.effect = effect;
    this.work = work;
    this.parts = parts;
    this.turn = turn;
  }

  situation(): Situation {
    const { config, grants, hasApprover } = this.parts;
    return {
      approvalPolicy: config.approvalPolicy,
      confinement: grants.confinement,
      enforcement: { level: "full" },
      mayLeaveSandbox: config.permissions.mayLeaveSandbox,
      hasApprover,
    };
  }

  forbid({ reason, source }: Grounds): Passage<never> {
    this.parts.decide({ ...this.#about(), by: "code", outcome: "forbidden", reason, source });
    return { type: "refused", reason };
  }

  allow({ reason, source }: Grounds): void {
    const { kind, subject } = this.#about();
    if (kind !== "stdin")
      this.parts.decide({ kind, subject, by: "code", outcome: "allowed", reason, source });
  }

  allowAsBefore(): void {
    const reason = "it was approved earlier for this thread";
    this.parts.decide({ ...this.#about(), by: "user", outcome: "approved", reason });
  }

  ask(asking: Asking, approvers: Approvers = this.parts): Promise<Ruled> {
    const { effect, work, turn } = this;
    this.#wasAsked = true;
    const matter = { itemId: work.itemId, action: actionOf(effect), subject: subjectOf(effect), asking };
    return obtainApproval(matter, approvers, turn, work.signal);
  }

  /** In a strict turn, what needed nobody's yes needs the reviewer's. */
  async attempt(permit: Permit): Promise<Passage<Result>> {
    if (this.turn.isStrict && !this.#wasAsked) {
      const ruled = await this.ask(strictAsking(this.effect, permit), { ...this.parts, isDelegated: true });
      if (!ruled.isApproved) return refusalOf(ruled);
    }
    this.work.signal.throwIfAborted();
    return { type: "done", result: await this.work.attempt(permit) };
  }

  #about(): { kind: Effect["type"]; subject: string } {
    return { kind: this.effect.type, subject: subjectOf(this.effect) };
  }
}

export function refusalOf({ answer, reason }: Ruled): Passage<never> {
  return { type: answer ? "declined" : "refused", reason };
}

function strictAsking({ type }: Effect, { confinement }: Permit): Asking {
  const where = type === "command" ? `, and this runs ${confinement ? "in" : "outside"} the sandbox` : "";
  return {
    outcome: "ask",
    reason: `the user has asked for a review of each action of this turn${where}`,
    choices: [{ type: "accept", scope: "once" }],
    needsOwnReview: true,
  };
}
