import { expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { call, finish, say, shell, streamItems } from "../support/scripted-model.mjs";
import { costing } from "./support.ts";

const busy = (index) => call("update_plan", { plan: [{ step: `step ${index}`, status: "pending" }] });
const endless = (tokens) => (_request, _response, index) => costing(tokens, busy(index));

test("--max-steps warns before the last step, exits with 3, and the thread resumes", async ({ w }) => {
  const { requests } = await w.model(endless(100));
  const run = await w.run(["exec", "--json", "--max-steps", "3", "go"]);
  expect([run.code, run.events.at(-1).type]).toEqual([3, "turn.failed"]);
  expect(run.stderr).toContain("the budget of 3 steps is spent");
  expect(requests.map(({ text }) => text.includes("Left for this work: 1 step."))).toEqual([
    false,
    false,
    true,
  ]);
  expect((await w.turn([say("ok")], { args: ["resume", run.threadId] })).last.outputs).toHaveLength(3);
});

test("a turn that ends on its last step is complete", async ({ w }) => {
  expect((await w.turn([busy(0), say("ok")], { args: ["--max-steps", "2"] })).code).toBe(0);
});

test("tokens are counted without the cached ones, with reminders at a quarter and a tenth", async ({ w }) => {
  const usage = { input_tokens: 5090, input_tokens_details: { cached_tokens: 5000 }, output_tokens: 10 };
  const { requests } = await w.model((_request, response, index) => {
    streamItems(response, [busy(index)]);
    finish(response, { usage });
  });
  const client = await openClient(w, { flags: { budget: { max_tokens: 1000 } } });
  expect((await client.run("go")).error.kind).toBe("budget");
  expect(requests).toHaveLength(10);
  expect(requests.at(-1).text.match(/\d+ tokens\. Finish/g)).toEqual([
    "200 tokens. Finish",
    "100 tokens. Finish",
  ]);
  expect((await client.run("more")).error.kind).toBe("budget");
  expect(requests).toHaveLength(10);
});

test("no step follows a summary that spent the budget", async ({ w }) => {
  const top = "model_auto_compact_token_limit = 50000";
  const { requests } = await w.model([costing(60_000, busy(0)), costing(60_000, say("summary"))], { top });
  const client = await openClient(w, { flags: { budget: { max_tokens: 100_000 } } });
  expect([(await client.run("go")).error?.kind, requests.length]).toEqual(["budget", 2]);
});

test("no summary follows a turn that spent the budget", async ({ w }) => {
  const top = "model_post_turn_compact_threshold_percent = 20";
  const { requests } = await w.model([costing(60_000, say("ok"))], { top });
  const client = await openClient(w, { flags: { budget: { max_tokens: 1000 } } });
  expect([(await client.run("go")).status, requests.length]).toEqual(["completed", 1]);
});

test("money is counted at list prices", async ({ w }) => {
  const { url, requests } = await w.model(endless(100_000));
  const table = `base_url = "${url}"\nsupports_websockets = false`;
  w.write("~/.codex/config.toml", `model = "gpt-5.5"\n[model_providers.openai]\n${table}\n`);
  const run = await w.run(["exec", "--max-cost", "1.2", "go"], { env: { OPENAI_API_KEY: w.env.MOCK_KEY } });
  expect([run.code, requests.length]).toEqual([3, 3]);
  expect(run.stderr).toContain("the budget of $1.2 is spent");
});

test("a limit of money stops a model whose price is unknown", async ({ w }) => {
  const { requests } = await w.model(endless(100));
  const { error } = await (await openClient(w, { flags: { budget: { max_cost: 5 } } })).run("go");
  expect([error.message, requests.length]).toEqual([expect.stringContaining("price is unknown"), 1]);
});

test("Codex's rollout_budget has its weights and reminders, and may leave the limit unenforced", async ({
  w,
}) => {
  const keys =
    "limit_tokens = 50\nprefill_token_weight = 0\nsampling_token_weight = 2\nenforce_limit = false";
  const tables = `[features.rollout_budget]\nenabled = true\nreminder_at_remaining_tokens = [30]\n${keys}`;
  const { requests } = await w.model([0, 1, 2, 3].map(busy), { tables });
  expect(await (await openClient(w)).run("go")).toEqual({ status: "completed" });
  expect(requests[1].text).toContain("Left for this work: 30 tokens");
});

sandboxTest("a child thread spends from the same budget", async ({ w }) => {
  const escalating = shell("true", { sandbox_permissions: "require_escalated", justification: "x" });
  const { requests } = await w.model([escalating, costing(5000, say('{"outcome":"deny"}'))]);
  const run = await w.run(["exec", "--approve-for-me", "--max-tokens", "1000", "go"]);
  expect([run.code, requests.length]).toEqual([3, 2]);
});

test.for([
  ["--max-steps", "0"],
  ["--max-tokens", "1e3"],
  ["--max-cost", "$5"],
])("%s %s is a usage error", async (flag, { w }) => {
  const run = await w.run(["exec", ...flag, "go"]);
  expect([run.code, run.stderr]).toEqual([2, expect.stringContaining(`${flag[0]} takes`)]);
});
