import { abortable } from "../base/async.ts";
import type { Environment } from "../environment/environment.ts";
import type { Permissions, Reach } from "../protocol/approvals.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import type { CommandEffect } from "./effect.ts";

/** What approvers have granted for longer than one action. None of it outlives the open thread. */
export class Grants {
  readonly hosts = new Set<string>();
  readonly patchPaths = new Set<string>();
  readonly tools = new Set<string>();
  readonly #commands = new Map<string, Reach>();
  readonly #environment: Environment;
  #forThread: Confinement | undefined;
  #forTurn: Confinement | undefined;

  constructor(base: Confinement | undefined, environment: Environment) {
    this.#environment = environment;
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

  /** Grants nothing once `signal` has aborted, so that a turn's grant cannot land in the next. */
  async grant(permissions: Permissions, scope: "turn" | "thread", signal: AbortSignal): Promise<void> {
    const [thread, turn] = [this.#forThread, this.#forTurn];
    if (!thread || !turn) return;
    const widen = (base: Confinement): Promise<Confinement> =>
      abortable(this.#environment.widen(base, permissions), signal);
    const forTurn = await widen(turn);
    let forThread = thread;
    if (scope === "thread") forThread = thread === turn ? forTurn : await widen(thread);
    signal.throwIfAborted();

    const wasOvertaken = this.#forTurn !== turn;
    if (wasOvertaken) return this.grant(permissions, scope, signal);
    this.#forTurn = forTurn;
    this.#forThread = forThread;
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
