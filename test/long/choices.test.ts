// Which instructions a model gets, and what a switch of models may change.
import { expect } from "vitest";
import { gated } from "../agents/support.ts";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { call } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";

function catalog(w) {
  const models = ["gpt-5.5", "second"].map((slug) => ({
    slug,
    context_window: 100_000,
    model_messages: { instructions_template: `RULES-OF-${slug}` },
  }));
  return `model_catalog_json = "${w.write("~/models.json", JSON.stringify({ models }))}"`;
}

/** A thread whose first response waits for `release`, in a system with these requirements. */
async function midTurn(w, requirements) {
  w.write("../etc/codex/requirements.toml", requirements);
  const step = gated(call("update_plan", { plan: [] }));
  const { requests } = await w.model([step]);
  const client = await openClient(w, { systemFolder: w.path("../etc") });
  client.send("go");
  await until(() => requests.length === 1);
  const switchTo = (model) => client.thread.request("configure", { settings: { model } });
  return { client, requests, switchTo, release: step.open };
}

test.for([
  ["its own instructions", "", ["RULES-OF-gpt-5.5", "<model_switch>", "RULES-OF-second"]],
  ["the user's, if there are any", 'instructions = "RULES-OF-user"', ["RULES-OF-user", "<model_switch>"]],
])("after a switch, a model of the catalog has %s", async ([, top, told], { w }) => {
  const { requests } = await w.model([], { top: `${catalog(w)}\n${top}` });
  const client = await openClient(w);
  await client.run("one");
  await client.thread.request("configure", { settings: { model: "second" } });
  await client.run("two");
  expect(requests[1].text.match(/RULES-OF-[\w.-]+|<model_switch>/g)).toEqual(told);
});

test("in mid-turn a switch holds from the next step, unless it changes who answers approvals", async ({
  w,
}) => {
  const { client, requests, switchTo, release } = await midTurn(
    w,
    'auto_review.required_on_models = ["gpt-5.2"]',
  );
  await expect(switchTo("gpt-5.2")).rejects.toThrow("who answers approvals");
  await switchTo("gpt-5.4");
  release();
  await client.next("turnCompleted");
  expect(requests.map(({ body }) => body.model)).toEqual(["gpt-5.5", "gpt-5.4"]);
  expect(await switchTo("gpt-5.2")).toMatchObject({ approvalsReviewer: "auto_review" });
});

test("managed instructions are a message of their own, and a host's have a limit", async ({ w }) => {
  w.write("../etc/codex/requirements.toml", 'additional_developer_instructions = "MANAGED"');
  const { requests } = await w.model([]);
  const config = { systemFolder: w.path("../etc") };
  await (await openClient(w, config, { instructions: "HOSTED" })).run("go");
  const messages = requests[0].body.input.filter(({ role }) => role === "developer");
  expect(messages.at(-1).content).toMatchObject([{ text: expect.stringContaining(">\nMANAGED\n</") }]);
  expect(requests[0].said("user")).toContain("<thread_instructions>\nHOSTED\n");
  await expect(openClient(w, config, { instructions: "x".repeat(40_004) })).rejects.toThrow("limit of 10000");
});

test.for([
  ["shrinks with a small window", "", 800],
  ["is the user's, if they set one", "project_doc_max_bytes = 12000", 1200],
])("the budget for AGENTS.md %s", async ([, setting, lines], { w }) => {
  w.write("AGENTS.md", "root rule\n".repeat(4000));
  const { requests } = await w.model([], { top: `model_context_window = 8000\n${setting}` });
  await (await openClient(w)).run("go");
  expect(requests[0].said("user").match(/root rule/g)).toHaveLength(lines);
});

test.for([
  ["none", "Intro\n# Personality\nWarm\n## Tone\nKind\n# Work\nWell", "Intro\n# Work\nWell"],
  ["none", "Intro\r\n# Personality\r\nWarm\r\n\r\nKind", "Intro\r\n"],
  ["none", "# Personality tests\nRun them", "# Personality tests\nRun them"],
  ["friendly", "# Personality\nWarm", "# Personality\nWarm"],
])("the personality %s makes of a catalog's %j", async ([personality, given, told], { w }) => {
  const models = [{ slug: "gpt-5.5", context_window: 100_000, base_instructions: given }];
  const file = w.write("~/models.json", JSON.stringify({ models }));
  await w.model([], { top: `model_catalog_json = "${file}"\npersonality = "${personality}"` });
  const client = await openClient(w);
  await client.run("go");
  const [meta] = w.read(client.thread.info.path).split("\n", 1);
  expect(JSON.parse(meta).payload.base_instructions.text).toBe(told);
});
