import { TiroError } from "../../base/errors.ts";
import type { Section } from "../../context/sections.ts";
import { BudgetError } from "../../engine/budget.ts";
import type { FeatureContext, FeatureTurn } from "../../engine/feature.ts";
import type { Event, TurnEnd } from "../../protocol/events.ts";
import { type Goal, type GoalChange, isSpent } from "../../protocol/extensions/goals.ts";
import { type PendingCall, type Tool, ToolError, type ToolResult } from "../../tools/tool.ts";
import { CHECK_CALL_PREFIX } from "./check.ts";
import { GoalKeeper } from "./goal-keeper.ts";
import { type Activity, Progress } from "./progress.ts";
import { goalResult, goalTools } from "./tools.ts";
import { BUDGET_SPENT, continuation, goalSection } from "./wording.ts";

/** How many steps the model gets to wrap up, once the budget is spent. */
const CLOSING_STEPS = 3;

interface TurnState extends Activity {
  /** Up to when its time has been charged. Undefined until the goal has been active in it. */
  chargedUntil?: number;
  /** Set once the budget is spent. */
  closingSteps?: number;
  news?: string;
}

/** Follows a thread's turns, charges them to its goal, and starts the next. */
export class Pursuit {
  readonly keeper: GoalKeeper;
  readonly #context: FeatureContext;
  readonly #turnId: () => string | null;
  readonly #isOn: boolean;
  readonly #tools: readonly Tool[];
  /** A front end with nobody there expects one turn, unless it has asked for the goal. */
  #mayGoOn: boolean;
  #progress = new Progress();
  /** The goal may come in the middle of a turn, whose requests have then been missed. */
  #turn = { ...newTurn(), hasRequest: true };

  constructor(context: FeatureContext, turnId: () => string | null, isOn: boolean) {
    this.keeper = new GoalKeeper(context, turnId);
    this.#context = context;
    this.#turnId = turnId;
    this.#isOn = isOn;
    this.#tools = goalTools(this.keeper, context.threadId);
    this.#mayGoOn = context.request.isAttended;
  }

  get isPlanning(): boolean {
    return this.#context.thread.info.mode === "plan";
  }

  set(change: GoalChange, by: "user" | "model" = "user"): Goal {
    if (!this.#isOn)
      throw new TiroError("Goals are turned off. Remove `features.goals = false` to use them.");
    const goal = this.keeper.change(change, by);
    this.#mayGoOn = true;
    this.#progress = new Progress();
    if (goal.status === "active") this.#turn = { ...this.#turn, closingSteps: undefined, news: undefined };
    return goal;
  }

  createForModel(objective: string, tokenBudget: number | undefined): ToolResult {
    const { goal } = this.keeper;
    if (goal && goal.status !== "complete")
      throw new ToolError("This thread has an unfinished goal, which only the user can replace.");
    // Otherwise it could go on for ever, and leave a budget behind by calling its goal complete.
    const { hasInput, chargedUntil } = this.#turn;
    if (goal && (!hasInput || (chargedUntil !== undefined && isSpent(goal))))
      throw new ToolError("Only the user can ask for the next goal. End your turn.");
    return goalResult(this.set({ objective, tokenBudget }, "model"), this.#context.threadId);
  }

  pursue(): Goal | null {
    this.#mayGoOn = true;
    if (this.#turnId() === null) this.#goOn();
    return this.keeper.goal;
  }

  tools(): readonly Tool[] {
    return this.keeper.goal && !this.isPlanning ? this.#tools : [];
  }

  sections(): Section[] {
    return [goalSection(this.isPlanning ? null : this.keeper.goal)];
  }

  takeNews(): string | undefined {
    const { news } = this.#turn;
    this.#turn.news = undefined;
    return news;
  }

  onTurnStart(): void {
    this.#turn = newTurn();
  }

  beforeStep(): void {
    const turn = this.#turn;
    if (this.keeper.goal?.status === "active" && !this.isPlanning) turn.chargedUntil ??= Date.now();
    if (turn.closingSteps === undefined || turn.closingSteps++ < CLOSING_STEPS) return;
    throw new BudgetError(
      "The turn was stopped, because the goal's token budget is spent. Raise it to go on.",
    );
  }

  onRequest(): undefined {
    this.#turn.hasRequest = true;
  }

  async aroundCall({ call, run }: PendingCall): Promise<ToolResult> {
    const result = await run(call);
    const isAboutGoal =
      call.call_id.startsWith(CHECK_CALL_PREFIX) || /^(create|get|update)_goal$/.test(call.name);
    if (isAboutGoal) return result;
    this.#turn.calls++;
    if (result.isError) this.#turn.failedCalls++;
    return result;
  }

  onEvent(event: Event): void {
    if (event.type === "itemCompleted" && event.item.type === "userMessage") this.#turn.hasInput = true;
    if (event.type === "rewound") this.keeper.announce();
    if (event.type !== "tokenUsage") return;
    const { inputTokens, cachedInputTokens, outputTokens } = event.last;
    if (!this.#charge(inputTokens - cachedInputTokens + outputTokens)) return;
    this.#turn.news = BUDGET_SPENT;
    this.#turn.closingSteps = 0;
  }

  onTurnEnd({ task }: FeatureTurn, end: TurnEnd): void {
    this.#charge(0);
    const activity = task === "regular" ? this.#turn : undefined;
    this.#turn = newTurn();
    if (this.keeper.goal?.status !== "active" || this.isPlanning) return;
    const verdict = this.#progress.after(end, activity, this.#hasBudget);
    if (verdict) this.keeper.settle(verdict);
    else if (this.#mayGoOn) this.#goOn();
  }

  /** Whether the goal's own budget, or the run's, will end the work in time. */
  get #hasBudget(): boolean {
    const { maxTokens, enforcesTokens, maxCost, maxSteps } = this.#context.config.budget;
    const limits = [this.keeper.goal?.tokenBudget, enforcesTokens && maxTokens, maxCost, maxSteps];
    return limits.some((limit) => typeof limit === "number");
  }

  /** A turn that has worked on the goal is charged to its end, whatever becomes of the goal. */
  #charge(tokens: number): boolean {
    const { chargedUntil } = this.#turn;
    if (chargedUntil === undefined) return false;
    const seconds = Math.floor((Date.now() - chargedUntil) / 1000);
    this.#turn.chargedUntil = chargedUntil + seconds * 1000;
    return this.keeper.charge(tokens, Math.max(seconds, 0));
  }

  #goOn(): void {
    const { goal } = this.keeper;
    if (goal?.status !== "active" || this.isPlanning) return;
    const reason = "it is active, and the thread is idle";
    this.#context.report.decide({
      kind: "goal",
      by: "code",
      outcome: "continued",
      subject: goal.objective,
      reason,
    });
    this.#context.post({ role: "user", text: continuation(goal), wakes: true });
  }
}

function newTurn(): TurnState {
  return { hasInput: false, hasRequest: false, calls: 0, failedCalls: 0 };
}
