// A cheap model rates each call as it is made, so that most actions need not wait for a full review.
import { describeError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import type { Model } from "../../model/model.ts";
import type { GateTurn } from "../../permissions/approver.ts";
import { callInput, type HistoryEntry, isCall, textMessage, textOf } from "../../protocol/history.ts";
import { sideModel } from "./review.ts";
import instructions from "./scorer.md";
import { countUserMessages, showsLatestCallWhole, transcriptOf } from "./transcript.ts";

interface Score {
  readonly callNumber: number;
  readonly userMessages: number;
  /** False too when the scorer failed. */
  readonly isLow: boolean;
}

export class RiskScorer {
  readonly #context: FeatureContext;
  readonly #policy: string;
  readonly #model: Promise<Model>;
  readonly #cacheKey = uuidV7();
  #callCount = 0;
  #newest: Score | undefined;
  #pending: Promise<void> = Promise.resolve();

  constructor(context: FeatureContext, slug: string, policy: string) {
    this.#context = context;
    this.#policy = policy;
    this.#model = context.openModel(sideModel(context.config.model, slug));
  }

  /** Resolves when the latest call has its score. It never rejects. */
  get pending(): Promise<void> {
    return this.#pending;
  }

  /** Whether the newest score is low, recent enough, and from after the user's last word. */
  get vouches(): boolean {
    const score = this.#newest;
    const history = this.#context.history();
    if (!score?.isLow || !showsLatestCallWhole(history)) return false;
    const isRecent =
      this.#callCount - score.callNumber <= this.#context.config.permissions.autoReview.maxScoreLag;
    return isRecent && score.userMessages === countUserMessages(history);
  }

  scoreLatestCall(turn: GateTurn): void {
    const history = [...this.#context.history()];
    const position = { callNumber: ++this.#callCount, userMessages: countUserMessages(history) };
    this.#pending = this.#rate(history, turn).then((isLow) => {
      if (position.callNumber > (this.#newest?.callNumber ?? 0)) this.#newest = { ...position, isLow };
    });
  }

  async close(): Promise<void> {
    await this.#pending;
    (await this.#model).close();
  }

  async #rate(history: readonly HistoryEntry[], { report, signal }: GateTurn): Promise<boolean> {
    const call = history.findLast(isCall);
    const subject = call ? `${call.name} ${callInput(call).slice(0, 200)}` : "";
    try {
      const word = await this.#sample(transcriptOf(history), signal);
      if (word !== "low" && word !== "high") throw new Error("the scorer said neither low nor high");
      report.decide({
        kind: "review",
        by: "reviewer",
        outcome: "scored",
        subject,
        reason: `its risk is ${word}`,
      });
      return word === "low";
    } catch (error) {
      if (!signal.aborted)
        report.decide({
          kind: "review",
          by: "code",
          outcome: "failed",
          subject,
          reason: describeError(error),
        });
      return false;
    }
  }

  async #sample(transcript: string, signal: AbortSignal): Promise<string> {
    const history = [textMessage("user", transcript)];
    const request = {
      threadId: this.#cacheKey,
      instructions: `${instructions}\n${this.#policy}`,
      history,
      tools: [],
    };
    let word = "";
    for await (const event of (await this.#model).stream(request, signal)) {
      if (event.type === "entry" && event.entry.type === "message") word = textOf(event.entry.content).trim();
    }
    return word;
  }
}
