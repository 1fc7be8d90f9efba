// A cheap model rates each call as it is made, so that most actions need not wait for a full review.
import { describeError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import type { Model } from "../../model/model.ts";
import type { GateTurn } from "../../permissions/approver.ts";
import {
  type CallEntry,
  callInput,
  type HistoryEntry,
  isCall,
  textMessage,
  textOf,
} from "../../protocol/history.ts";
import { sideModel, withPolicy } from "./review.ts";
import instructions from "./scorer.md";
import { followsUsersLastWord, showsLatestCallWhole, transcriptOf } from "./transcript.ts";

interface Rating {
  readonly call: CallEntry | undefined;
  /** Never rejects. */
  readonly done: Promise<void>;
  /** Undefined until it is done. False too when the scorer failed, or saw only a part of the call. */
  isLow?: boolean;
}

export class RiskScorer {
  readonly #context: FeatureContext;
  readonly #model: Promise<Model>;
  readonly #cacheKey = uuidV7();
  readonly #ratings: Rating[] = [];

  constructor(context: FeatureContext, slug: string) {
    this.#context = context;
    this.#model = context.openModel(sideModel(context.config, slug));
  }

  /** Resolves when the call has its own score. */
  async scored(callId: string): Promise<void> {
    await this.#ratings.findLast((rating) => rating.call?.call_id === callId)?.done;
  }

  /** Whether the call's own score, or while that is pending a recent one, is low and follows the user's last word. */
  vouchesFor(callId: string): boolean {
    const end = this.#ratings.findLastIndex((rating) => rating.call?.call_id === callId) + 1;
    const { maxScoreLag } = this.#context.config.permissions.autoReview;
    const recent = this.#ratings.slice(Math.max(end - 1 - maxScoreLag, 0), end);
    const newest = recent.findLast((rating) => rating.isLow !== undefined);
    return newest?.isLow === true && followsUsersLastWord(newest.call, this.#context.history());
  }

  scoreLatestCall(turn: GateTurn): void {
    const history = [...this.#context.history()];
    const rating: Rating = {
      call: history.findLast(isCall),
      done: this.#rate(history, turn).then((isLow) => {
        rating.isLow = isLow && showsLatestCallWhole(history);
      }),
    };
    this.#ratings.push(rating);
  }

  async close(): Promise<void> {
    await Promise.all(this.#ratings.map(({ done }) => done));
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
      instructions: withPolicy(instructions, this.#context.config),
      history,
      tools: [],
    };
    let word = "";
    for await (const event of (await this.#model).stream(request, signal)) {
      if (event.type === "usage") this.#context.spend(event.usage);
      if (event.type === "entry" && event.entry.type === "message") word = textOf(event.entry.content).trim();
    }
    return word;
  }
}
