import { describeError, TiroError } from "../../base/errors.ts";
import type { Contribution, FeatureContext } from "../../engine/feature.ts";
import type { GateTurn, Question, Review, Reviewer } from "../../permissions/approver.ts";
import { CircuitBreaker } from "./circuit-breaker.ts";
import defaultPolicy from "./policy.md";
import { runReview } from "./review.ts";
import { RiskScorer } from "./risk-scorer.ts";

const BY_SCORE: Review = { outcome: "allow", reason: "the risk scorer rated the work at hand low" };

export function automaticReviewer(context: FeatureContext): Contribution {
  const { policy = defaultPolicy, scorerModel } = context.config.permissions.autoReview;
  const scorer = scorerModel === undefined ? undefined : new RiskScorer(context, scorerModel, policy);
  return {
    reviewer: new AutomaticReviewer(context, policy, scorer),
    onCall: (turn) => scorer?.scoreLatestCall(turn),
    close: async () => scorer?.close(),
  };
}

class AutomaticReviewer implements Reviewer {
  readonly #context: FeatureContext;
  readonly #policy: string;
  readonly #scorer: RiskScorer | undefined;
  readonly #breakers = new WeakMap<GateTurn, CircuitBreaker>();

  constructor(context: FeatureContext, policy: string, scorer: RiskScorer | undefined) {
    this.#context = context;
    this.#policy = policy;
    this.#scorer = scorer;
  }

  async review(
    question: Question & { needsOwnReview: boolean },
    turn: GateTurn,
    signal: AbortSignal,
  ): Promise<Review> {
    const scorer = question.needsOwnReview ? undefined : this.#scorer;
    if (scorer?.vouchesFor(question.itemId)) return BY_SCORE;

    const review = await this.#reviewUnlessVouched(question, scorer, signal);
    signal.throwIfAborted();
    const subject = question.summary;
    if (review.outcome === "failed") {
      turn.report.decide({ kind: "review", by: "code", outcome: "failed", subject, reason: review.reason });
    } else if (review !== BY_SCORE) {
      this.#count(review, subject, turn);
    }
    return review;
  }

  /** A low score that arrives first ends the review early. */
  async #reviewUnlessVouched(
    question: Question,
    scorer: RiskScorer | undefined,
    signal: AbortSignal,
  ): Promise<Review> {
    const vouched = new AbortController();
    void scorer?.scored(question.itemId).then(() => scorer.vouchesFor(question.itemId) && vouched.abort());
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), this.#context.config.permissions.autoReview.timeoutMs);
    try {
      const stop = AbortSignal.any([signal, vouched.signal, deadline.signal]);
      const review = await runReview(this.#context, this.#policy, question, stop);
      return review.outcome === "failed" && stop.reason === vouched.signal.reason && vouched.signal.aborted
        ? BY_SCORE
        : review;
    } catch (error) {
      return { outcome: "failed", reason: describeError(error) };
    } finally {
      clearTimeout(timer);
    }
  }

  #count(review: Review, subject: string, turn: GateTurn): void {
    const breaker = this.#breakers.get(turn) ?? new CircuitBreaker();
    this.#breakers.set(turn, breaker);
    const tooMany = breaker.count(review.outcome === "deny");
    if (!tooMany || turn.signal.aborted) return;

    const reason = `the reviewer denied ${tooMany}`;
    turn.report.decide({ kind: "review", by: "code", outcome: "stopped", subject, reason });
    turn.stop(new TiroError(`The turn was stopped, because ${reason}. Run \`tiro why\` to see them.`));
  }
}
