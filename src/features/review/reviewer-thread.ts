import { TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import { filledText, readSettings, table } from "../../config/schema.ts";
import { BudgetError } from "../../engine/budget.ts";
import type { FeatureContext, FeatureTurn } from "../../engine/feature.ts";
import { readOnlyConfig } from "../../engine/read-only.ts";
import type { Ruling } from "../../protocol/decisions.ts";
import type { Event, TurnEnd } from "../../protocol/events.ts";
import type { Item } from "../../protocol/items.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import rubric from "./rubric.md";

const SettingsSchema = table(() => ({ review_model: filledText }));
const SHOWN_ITEMS: readonly Item["type"][] = ["commandExecution", "reasoning"];

/** The reviewer's read-only thread. What it does on the way is shown in the turn that asked for the review. */
export class ReviewerThread {
  readonly #thread: ThreadHandle;
  readonly #events: AsyncIterator<Event>;
  readonly #turn: FeatureTurn;
  readonly #shownIds = new Set<string>();
  readonly #shutDown = (): void => void this.#thread.submit({ type: "shutdown" });

  static async open(context: FeatureContext, turn: FeatureTurn): Promise<ReviewerThread> {
    return new ReviewerThread(await context.openSideThread(reviewerConfig(context.config), turn), turn);
  }

  private constructor(thread: ThreadHandle, turn: FeatureTurn) {
    this.#thread = thread;
    this.#events = thread.events[Symbol.asyncIterator]();
    this.#turn = turn;
    turn.signal.addEventListener("abort", this.#shutDown);
  }

  /** Gives its last message. */
  async ask(text: string): Promise<string> {
    this.#turn.signal.throwIfAborted();
    this.#thread.submit({ type: "input", input: [{ type: "text", text }] });
    let answer = "";
    for (let event = await this.#next(); event; event = await this.#next()) {
      if (event.type === "itemCompleted" && event.item.type === "agentMessage" && !event.item.cutShort)
        answer = event.item.text;
      if (event.type === "submissionRefused") throw new TiroError(event.message);
      if (event.type !== "turnCompleted") continue;
      checkEnd(event.end);
      break;
    }
    this.#turn.signal.throwIfAborted();
    return answer;
  }

  async close(): Promise<void> {
    this.#turn.signal.removeEventListener("abort", this.#shutDown);
    this.#shutDown();
    while (await this.#next());
  }

  async #next(): Promise<Event | undefined> {
    const { done, value } = await this.#events.next();
    if (done) return undefined;
    this.#show(value);
    return value;
  }

  #show(event: Event): void {
    const { report } = this.#turn;
    if (event.type === "itemStarted" || event.type === "itemCompleted") {
      if (!SHOWN_ITEMS.includes(event.item.type)) return;
      this.#shownIds.add(event.item.id);
      report.emit(event);
    }
    if (event.type === "retrying" || (event.type === "itemDelta" && this.#shownIds.has(event.itemId)))
      report.emit(event);
    // It was made in this process, so it is one of the known kinds.
    if (event.type === "decision" && event.decision.kind !== "turn") report.decide(event.decision as Ruling);
    if (event.type === "warning") report.warn(event.message);
    if (event.type === "tokenUsage") report.emit(event);
  }
}

function checkEnd(end: TurnEnd): void {
  if (end.status !== "failed") return;
  const { kind, message } = end.error;
  throw kind === "budget" ? new BudgetError(message) : new TiroError(message);
}

function reviewerConfig(config: Config): Config {
  const { model, instructions } = config;
  const slug = model.embedded ? undefined : readSettings(SettingsSchema, config.layers).review_model;
  const isAnother = slug !== undefined && slug !== model.slug;
  return {
    ...readOnlyConfig(config),
    approvalPolicy: "never",
    model: isAnother ? { ...model, slug, contextWindow: undefined } : model,
    instructions: { ...instructions, base: rubric },
  };
}
