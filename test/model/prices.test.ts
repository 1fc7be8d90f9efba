import { calcPrice, findProvider } from "@pydantic/genai-prices";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BUILT_IN_PROVIDERS } from "../../src/config/built-in-providers.ts";
import { costOf, findListed } from "../../src/model/catalog/prices.ts";
import { addUsage, NO_USAGE } from "../../src/protocol/usage.ts";
import { finish, say, streamItems } from "../support/scripted-model.mjs";
import { ask, scripted } from "./support.ts";

const LISTS = {
  openai: "openai",
  anthropic: "anthropic",
  gemini: "google",
  deepseek: "deepseek",
  "amazon-bedrock": "aws",
  openrouter: "openrouter",
};
const namesIn = (match) => match.or?.flatMap(namesIn) ?? match.equals ?? match.starts_with ?? [];
const NOW = { at: new Date("2026-12-20T12:00:00Z"), serviceTier: undefined };

test.each(Object.entries(LISTS))(
  "%s's costs are those of the package that they come from",
  (list, providerId) => {
    const names = findProvider({ providerId }).models.flatMap(({ match }) => namesIn(match));
    const count = fc.nat(200_000);
    const time = fc.date({ min: new Date("2026-11-01"), max: new Date("2027-02-01"), noInvalidDate: true });
    let compared = 0;
    const agrees = (name, fresh, cached, written, output, at) => {
      const input = fresh + cached + written;
      const theirs = calcPrice(
        {
          input_tokens: input,
          cache_read_tokens: cached,
          cache_write_tokens: written,
          output_tokens: output,
        },
        name,
        { providerId, timestamp: at },
      );
      const { input_mtok, output_mtok } = theirs?.model_price ?? {};
      if (input_mtok === undefined || output_mtok === undefined) return;
      const usage = {
        inputTokens: input,
        cachedInputTokens: cached,
        cacheWriteInputTokens: written,
        outputTokens: output,
      };
      expect(costOf(list, name, usage, { at })).toBeCloseTo(theirs.total_price, 9);
      compared++;
    };
    fc.assert(fc.property(fc.constantFrom(...names), count, count, count, count, time, agrees), {
      seed: 4,
      numRuns: 200,
    });
    expect(compared).toBeGreaterThan(100);
  },
);

test.each([
  ["gpt-5.5", "default", 0.5],
  ["gpt-5.5", "fast", 1.25],
  ["gpt-5.5", "flex", 0.25],
  ["gpt-5.5", "unheard-of", undefined],
  ["gpt-99", undefined, undefined],
])("100,000 tokens into %s at the tier %s cost %s", (slug, serviceTier, cost) => {
  expect(costOf("openai", slug, { ...NO_USAGE, inputTokens: 100_000 }, { ...NOW, serviceTier })).toBe(cost);
});

test("each paid provider's default model is on its price list", () => {
  const paid = BUILT_IN_PROVIDERS.filter(({ isLocal, model }) => model && !isLocal);
  expect(paid.filter(({ id, model }) => !findListed(id, model))).toEqual([]);
});

test("one unknown price makes a sum unknown", () => {
  const unknown = { ...NO_USAGE, inputTokens: 1 };
  const known = { ...unknown, costUsd: 2 };
  expect([NO_USAGE, known, known].reduce(addUsage).costUsd).toBe(4);
  expect([NO_USAGE, known, unknown, known].reduce(addUsage).costUsd).toBeUndefined();
});

test("a response is priced for the model that gave it", async () => {
  const rerouted = (_request, response) => {
    response.setHeader("openai-model", "gpt-5-mini");
    streamItems(response, [say("hi")]);
    finish(response, { model: "gpt-5-mini" });
  };
  const { model } = await scripted([say("hi"), rerouted], { slug: "gpt-5.5", provider: { kind: "openai" } });
  expect((await ask(model)).usage.costUsd).toBeCloseTo((100 * 5 + 10 * 30) / 1e6, 9);
  expect((await ask(model)).usage.costUsd).toBeCloseTo((100 * 0.25 + 10 * 2) / 1e6, 9);
});
