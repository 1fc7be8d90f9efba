import type { Permissions, Reach } from "../protocol/approvals.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import { widen } from "../sandbox/widen.ts";
import type { CommandEffect } from "./effect.ts";

/** What approvers have granted for longer than one action. None of it outlives the open thread. */
export class Grants {
  readonly hosts = new Set<string>();
  readonly patchPaths = new Set<string>();
  readonly tools = new Set<string>();
  readonly #commands = new Map<string, Reach>();
  #forThread: Confinement | undefined;
  #forTurn: Confinement | undefined;

  constructor(base: Confinement | undefined) {
    this.#forThread = base;
    this.#forTurn = base;
  }

  /** The thread's confinement, with everything granted so far. */
  get confinement(): Confinement | undefined {
    return this.#forTurn;
  }

  /** Whether some of that ends with the turn. */
  get hasTurnGrants(): boolean {
    return this.#forTurn !== this.#forThread;
  }

  grant(permissions: Permissions, scope: "turn" | "thread"): void {
    if (!this.#forThread || !this.#forTurn) return;
    const wasSame = !this.hasTurnGrants;
    this.#forTurn = widen(this.#forTurn, permissions);
    if (scope === "thread") this.#forThread = wasSame ? this.#forTurn : widen(this.#forThread, permissions);
  }

  endTurn(): void {
    this.#forTurn = this.#forThread;
  }

  approveCommand(effect: CommandEffect, reach: Reach): void {
    this.#commands.set(keyOf(effect), reach);
  }

  approvedReach(effect: CommandEffect): Reach | undefined {
    return this.#commands.get(keyOf(effect));
  }
}

function keyOf({ command, cwd, tty, escalation }: CommandEffect): string {
  return JSON.stringify([command, cwd, tty, escalation]);
}
