import { isDeepStrictEqual } from "node:util";
import { TiroError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import type { AutoReviewConfig } from "../../config/config.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import type { GateTurn, Question, Review, Reviewer, ReviewQuestion } from "../../permissions/approver.ts";
import type {
  Assessment,
  AutoReview,
  ProposedCall,
  ReviewEnd,
} from "../../protocol/extensions/auto-review.ts";
import { breakerError, CircuitBreaker } from "./circuit-breaker.ts";
import { modelPolicy, reviewMode } from "./model-policy.ts";
import { Refusals } from "./refusals.ts";
import { runReview } from "./review.ts";
import { RiskScorer } from "./risk-scorer.ts";
import { transcriptOf } from "./transcript.ts";

const BY_SCORE: Assessment = {
  outcome: "allow",
  risk: "low",
  authorization: "unknown",
  reason: "the risk scorer rated the work at hand low",
};
const BY_USER: Review = { outcome: "allow", by: "user", reason: "once, after the reviewer had refused it" };

export class AutomaticReviewer implements Reviewer {
  readonly refusals: Refusals;
  readonly #context: FeatureContext;
  readonly #breakers = new WeakMap<GateTurn, CircuitBreaker>();
  readonly #closing = new AbortController();
  #settings: AutoReviewConfig | undefined;
  #scorer: RiskScorer | undefined;

  constructor(context: FeatureContext) {
    this.#context = context;
    this.refusals = new Refusals(context);
  }

  /** A score that was given under other settings counts no more. */
  async followSettings(): Promise<void> {
    const { autoReview } = this.#context.config.permissions;
    if (isDeepStrictEqual(autoReview, this.#settings)) return;
    this.#settings = autoReview;
    await this.#scorer?.close();
    const { scorerModel } = autoReview;
    this.#scorer = scorerModel === undefined ? undefined : new RiskScorer(this.#context, scorerModel);
  }

  scoreLatestCall(turn: GateTurn): void {
    this.#scorer?.scoreLatestCall(turn);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#scorer?.close();
  }

  async assess({ tool, input, earlier }: ProposedCall): Promise<Assessment> {
    const context = this.#context;
    const matter = { action: { tool, input, cwd: context.sites[0].config.cwd } };
    const end = await runReview(
      context,
      matter,
      transcriptOf(context.history(), earlier),
      this.#closing.signal,
    );
    if (end.outcome === "allow" || end.outcome === "deny") return end;
    throw new TiroError(`The automatic review failed: ${end.reason}.`);
  }

  async review(question: ReviewQuestion, turn: GateTurn, signal: AbortSignal): Promise<Review | undefined> {
    const { itemId, action, summary: subject } = question;
    if (this.refusals.takeApproval(question)) return BY_USER;
    const mode = turn.isStrict ? "synchronous" : reviewMode(this.#context.model, action);
    if (mode === "disabled") return undefined;
    const scorer = mode === "adaptive" && !question.needsOwnReview ? this.#scorer : undefined;
    if (scorer?.vouchesFor(itemId)) return BY_SCORE;

    const begun: AutoReview = { id: uuidV7(), itemId, action, startedAt: Date.now() };
    turn.report.emit({ type: "autoReview", review: scorer ? { ...begun, isUnvouched: true } : begun });
    const end = await this.#reviewUnlessVouched(question, scorer, signal);
    if (end.outcome === "deny") this.refusals.add(begun.id, question, end.reason);
    turn.report.emit({ type: "autoReview", review: { ...begun, end } });
    signal.throwIfAborted();

    if (end.outcome === "failed" || end.outcome === "aborted") {
      turn.report.decide({ kind: "review", by: "code", outcome: "failed", subject, reason: end.reason });
      return { outcome: "failed", reason: end.reason };
    }
    if (end !== BY_SCORE) this.#count(end, subject, turn);
    return end;
  }

  /** A low score that arrives first ends the review early. */
  async #reviewUnlessVouched(
    { itemId, action, reason, choices }: Question,
    scorer: RiskScorer | undefined,
    signal: AbortSignal,
  ): Promise<ReviewEnd> {
    const vouched = new AbortController();
    void scorer?.scored(itemId).then(() => scorer.vouchesFor(itemId) && vouched.abort());
    const matter = { action, why_it_needs_approval: reason, allowing_grants: choices[0] };
    const transcript = transcriptOf(this.#context.history());
    const end = await runReview(this.#context, matter, transcript, AbortSignal.any([signal, vouched.signal]));
    return end.outcome === "aborted" && !signal.aborted ? BY_SCORE : end;
  }

  #count({ outcome }: Assessment, subject: string, turn: GateTurn): void {
    const breaker = this.#breakers.get(turn) ?? new CircuitBreaker();
    this.#breakers.set(turn, breaker);
    const tooMany = breaker.count(outcome === "deny", modelPolicy(this.#context.model).isCyber);
    if (!tooMany || turn.signal.aborted) return;

    const reason = `the reviewer denied ${tooMany}`;
    turn.report.decide({ kind: "review", by: "code", outcome: "stopped", subject, reason });
    turn.stop(breakerError(reason, this.#context.config));
  }
}
