// Adds to a model's events what its adapter cannot know: what a response cost, and why this model was picked.

import type { ModelConfig } from "../../config/config.ts";
import type { TokenUsage } from "../../protocol/usage.ts";
import type { Model, ModelEvent, ModelRequest } from "../model.ts";
import { ModelWrapper } from "../model-wrapper.ts";
import { isFree, priceListOf } from "./billing.ts";

type UsageEvent = Extract<ModelEvent, { type: "usage" }>;

export class AccountedModel extends ModelWrapper {
  readonly #config: ModelConfig;
  /** Until it has been recorded. */
  #picked: string | undefined;
  #wasRerouted = false;

  constructor(model: Model, config: ModelConfig) {
    super(model);
    this.#config = config;
    this.#picked = config.picked;
  }

  async *stream(request: ModelRequest, signal: AbortSignal): AsyncIterable<ModelEvent> {
    if (this.#picked !== undefined) {
      const reason = `no other was named, and ${this.#picked}`;
      const subject = `${this.#config.provider.id}/${this.info.slug}`;
      this.#picked = undefined;
      yield { type: "notice", ruling: { kind: "model", outcome: "picked", by: "code", subject, reason } };
    }

    // An adapter tells of each other model only once. After that, silence does not say which one answered.
    let answeredBy = this.#wasRerouted ? undefined : this.info.slug;
    for await (const event of this.inner.stream(request, signal)) {
      if (event.type === "notice" && event.ruling.outcome === "rerouted") {
        this.#wasRerouted = true;
        answeredBy = event.ruling.subject;
      }
      yield event.type === "usage" ? { ...event, usage: await this.#priced(event, answeredBy) } : event;
    }
  }

  async #priced(
    { usage, serviceTier: servedTier }: UsageEvent,
    slug: string | undefined,
  ): Promise<TokenUsage> {
    const { provider, embedded } = this.#config;
    if (embedded || isFree(provider, this.info.slug)) return { ...usage, costUsd: 0 };
    const list = priceListOf(provider);
    if (list === undefined || slug === undefined) return usage;
    const { costOf } = await import("./prices.ts");
    const occasion = { at: new Date(), serviceTier: servedTier ?? this.info.serviceTier };
    return { ...usage, costUsd: costOf(list, slug, usage, occasion) };
  }
}
