import { TiroError } from "../base/errors.ts";
import type { BudgetConfig } from "../config/config.ts";
import type { Reporter } from "../protocol/reporter.ts";
import type { TokenUsage } from "../protocol/usage.ts";

/** The shares of a limit at which the model is told how much is left. */
const REMINDER_SHARES = [0.25, 0.1];

export class BudgetError extends TiroError {}

interface Meter {
  readonly key: string;
  readonly limit: number;
  readonly spent: number;
  readonly remindAt: readonly number[];
  readonly isEnforced: boolean;
  describe(amount: number): string;
}

/** What one run may spend: a thread and all its children together, from when it was opened. */
export class Budget {
  readonly #config: BudgetConfig;
  /** How many reminder marks each thread has heard of. */
  readonly #marksTold = new WeakMap<object, number>();
  #tokens = 0;
  #cost = 0;
  #steps = 0;
  #isCostUnknown = false;

  constructor(config: BudgetConfig) {
    this.#config = config;
  }

  spend({ inputTokens, cachedInputTokens, outputTokens, costUsd, budgetUnits }: TokenUsage): void {
    const { inputWeight, outputWeight } = this.#config;
    this.#tokens +=
      budgetUnits ?? (inputTokens - cachedInputTokens) * inputWeight + outputTokens * outputWeight;
    this.#cost += costUsd ?? 0;
    this.#isCostUnknown ||= costUsd === undefined && inputTokens + outputTokens > 0;
  }

  countStep(): void {
    this.#steps++;
  }

  /** Whether `check` would throw. */
  get isSpent(): boolean {
    return this.#spentMeter() !== undefined || this.#cannotCountCost();
  }

  /** Throws if no further request may be made. */
  check(report: Reporter): void {
    const stop = (key: string, reason: string, advice: string): never => {
      const source = `budget.${key}`;
      report.decide({ kind: "budget", by: "code", outcome: "stopped", subject: key, reason, source });
      throw new BudgetError(`The turn was stopped, because ${reason}. ${advice}`);
    };
    const spent = this.#spentMeter();
    if (spent)
      stop(spent.key, `the budget of ${spent.describe(spent.limit)} is spent`, "Resume the thread to go on.");
    if (this.#cannotCountCost())
      stop("max_cost", "the model's price is unknown", "Give the budget with --max-tokens instead.");
  }

  /** What `thread` should be told, if a mark has been passed since it was last told. */
  takeReminder(thread: object, report: Reporter): string | undefined {
    const meters = this.#meters();
    const passed = meters.flatMap(({ remindAt, limit, spent }) =>
      remindAt.filter((at) => limit - spent <= at),
    );
    if (passed.length <= (this.#marksTold.get(thread) ?? 0)) return undefined;
    this.#marksTold.set(thread, passed.length);

    const left = meters.map(({ describe, limit, spent }) => describe(Math.max(limit - spent, 0))).join(", ");
    report.decide({
      kind: "budget",
      by: "code",
      outcome: "reminded",
      subject: left,
      reason: "little is left",
    });
    return `<budget>\nLeft for this work: ${left}. Finish what matters most, and keep enough to tell the user where things stand.\n</budget>`;
  }

  #spentMeter(): Meter | undefined {
    return this.#meters().find((meter) => meter.isEnforced && meter.spent >= meter.limit);
  }

  #cannotCountCost(): boolean {
    return this.#isCostUnknown && this.#config.maxCost !== undefined;
  }

  #meters(): Meter[] {
    const { maxTokens, maxCost, maxSteps, enforcesTokens, remindAtTokensLeft } = this.#config;
    const meters: Meter[] = [];
    if (maxTokens !== undefined) {
      const tokens = meter("max_tokens", maxTokens, this.#tokens, (count) => `${Math.round(count)} tokens`);
      meters.push({ ...tokens, remindAt: remindAtTokensLeft ?? tokens.remindAt, isEnforced: enforcesTokens });
    }
    if (maxCost !== undefined)
      meters.push(meter("max_cost", maxCost, this.#cost, (dollars) => `$${Number(dollars.toFixed(4))}`));
    if (maxSteps !== undefined) {
      const steps = meter(
        "max_steps",
        maxSteps,
        this.#steps,
        (count) => `${count} step${count === 1 ? "" : "s"}`,
      );
      meters.push({ ...steps, remindAt: [...steps.remindAt, 1] });
    }
    return meters;
  }
}

function meter(key: string, limit: number, spent: number, describe: Meter["describe"]): Meter {
  const remindAt = REMINDER_SHARES.map((share) => share * limit);
  return { key, limit, spent, describe, remindAt, isEnforced: true };
}
