import { expect, test } from "vitest";
import { RiskScorer } from "../../src/features/reviewer/risk-scorer.ts";
import { scripted } from "../model/support.ts";
import { say, shell } from "../support/scripted-model.mjs";

test("what the risk scorer spends counts against the budget", async () => {
  const { model } = await scripted([say("low")]);
  const [call, spent] = [shell("ls"), []];
  const context = {
    config: { model: {}, permissions: { autoReview: {} } },
    history: () => [call],
    openModel: async () => model,
    spend: (usage) => spent.push(usage),
  };
  const scorer = new RiskScorer(context, "small");
  scorer.scoreLatestCall({ report: { decide() {} }, signal: new AbortController().signal });
  await scorer.scored(call.call_id);
  expect(spent).toMatchObject([{ inputTokens: 100, outputTokens: 10 }]);
});
