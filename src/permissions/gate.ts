import type { Config } from "../config/config.ts";
import type { Environment } from "../environment/environment.ts";
import type { Ruling } from "../protocol/decisions.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import { Admission, type Passage, type Work } from "./admission.ts";
import type { GateTurn, Reviewer } from "./approver.ts";
import { located } from "./describe.ts";
import type { Effect } from "./effect.ts";
import type { GateParts } from "./gate-parts.ts";
import { Grants } from "./grants.ts";
import { passPatch, passPermissions } from "./pass-access.ts";
import type { ThreadRules } from "./thread-rules.ts";

export interface GateSetup {
  readonly config: Config;
  readonly environment: Environment;
  readonly machine: string | undefined;
  readonly confinement: Confinement | undefined;
  readonly rules: ThreadRules;
  readonly reviewer: Reviewer;
  readonly isAttended: boolean;
  decideBetweenTurns(ruling: Ruling): void;
}

/** The one place that decides whether a tool's effect may happen, and under which confinement. */
export class Gate {
  readonly #parts: GateParts;
  readonly #decideBetweenTurns: GateSetup["decideBetweenTurns"];
  #turn: GateTurn | undefined;

  constructor(setup: GateSetup) {
    const { approvalPolicy, permissions } = setup.config;
    // Under `untrusted` the user has asked to see each action themselves.
    const isDelegated = permissions.reviewer === "auto_review" && approvalPolicy !== "untrusted";
    this.#parts = {
      ...setup,
      grants: new Grants(setup.confinement, setup.environment),
      isDelegated,
      hasApprover: setup.isAttended || isDelegated,
      turn: () => this.#turn,
      decide: (ruling) => this.decide(located(ruling, setup.machine)),
    };
    this.#decideBetweenTurns = setup.decideBetweenTurns;
  }

  /** The thread's confinement, with everything that has been granted. */
  get confinement(): Confinement | undefined {
    return this.#parts.grants.confinement;
  }

  get hasApprover(): boolean {
    return this.#parts.hasApprover;
  }

  get rules(): ThreadRules {
    return this.#parts.rules;
  }

  /** Records a decision, in the running turn if there is one. */
  decide(ruling: Ruling): void {
    if (this.#turn) this.#turn.report.decide(ruling);
    else this.#decideBetweenTurns(ruling);
  }

  beginTurn(turn: GateTurn): void {
    this.#turn = turn;
  }

  endTurn(): void {
    this.#turn = undefined;
    this.#parts.grants.endTurn();
  }

  async pass<Result>(effect: Effect, work: Work<Result>): Promise<Passage<Result>> {
    const turn = this.#turn;
    if (!turn) return { type: "refused", reason: "no turn is running" };
    switch (effect.type) {
      case "command": {
        const { passCommand } = await import("./pass-command.ts");
        return passCommand(new Admission(effect, work, this.#parts, turn));
      }
      case "patch":
        return passPatch(new Admission(effect, work, this.#parts, turn));
      case "tool": {
        const { passTool } = await import("./pass-tool.ts");
        return passTool(new Admission(effect, work, this.#parts, turn));
      }
      case "stdin": {
        const { passStdin } = await import("./pass-stdin.ts");
        return passStdin(new Admission(effect, work, this.#parts, turn));
      }
      case "permissions":
        return passPermissions(new Admission(effect, work, this.#parts, turn));
    }
  }
}
