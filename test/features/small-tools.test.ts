// The clock, messages in mid-turn, and the list of models.
import { expect } from "vitest";
import { family, gated, spawn } from "../agents/support.ts";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { call, customCall, say } from "../support/scripted-model.mjs";

const CURRENT = { slug: "gpt-6.3-astra" };
const [TIME, SLEEP, ASK, WRITE, MODELS] = [
  "curr_time",
  '"sleep"',
  "request_user_input_async",
  "send_message_to_user_async",
  "list_agent_models",
];
const toolsIn = ({ text }) => [TIME, SLEEP, ASK, WRITE, MODELS].filter((name) => text.includes(name));
const sleep = (duration_ms) => ({ ...call("sleep", { duration_ms }), namespace: "clock" });

test.for([
  ["unknown", "model_context_window = 100000", []],
  ["gpt-5.5", "", [MODELS]],
  ["gpt-5.5", "agents.enabled = false\nfeatures.send_message_to_user_async = true", [WRITE]],
  [
    "gpt-5.5",
    "features.current_time_reminder = { enabled = true, sleep_tool = true }",
    [TIME, SLEEP, MODELS],
  ],
  ["gpt-5.5", 'features.sleep_tool.mode = "always_on"', [SLEEP, MODELS]],
  ["gpt-6-sol", "features.sleep_tool = false", [TIME, ASK, MODELS]],
  ["gpt-6.3-astra", "", [TIME, SLEEP, ASK, WRITE, MODELS]],
])("which tools %s has with %j", async ([slug, top, tools], { w }) => {
  const { requests } = await w.model([], { slug, top });
  await (await openClient(w)).run("go");
  expect(toolsIn(requests[0])).toEqual(tools);
});

test("nobody is asked where nobody could answer, and a sub-agent does not write to the user", async ({
  w,
}) => {
  const { script, asked } = family({ root: [spawn("a")] });
  await w.model(script, CURRENT);
  await (await openClient(w, {}, { isAttended: false })).run("go");
  expect(toolsIn(asked.root[0])).toEqual([TIME, SLEEP, WRITE, MODELS]);
  expect(toolsIn(asked.a[0])).toEqual([TIME, SLEEP]);
});

test("a cell reads the time and the models, and a sleep ends by itself", async ({ w }) => {
  const cell =
    "text((await tools.clock__curr_time({})).current_time); text(await tools.list_agent_models({}))";
  const { requests } = await w.model([[customCall("exec", cell), sleep(1), sleep(0)]], CURRENT);
  await (await openClient(w)).run("go");
  expect(requests[1].outputs).toEqual([
    expect.stringMatching(/\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC.*- `gpt-5\.5`: Window: 272000/s),
    expect.stringMatching(/^Wall time: \d+\.\d{4} seconds\nSleep completed\.$/),
    expect.stringContaining("`duration_ms`: expected >=1"),
  ]);
});

test("a question is shown and stored as a message, and its answer ends the sleep", async ({ w }) => {
  const questions = [{ title: "Which?", options: ["a", "b"] }, { title: "Why?" }];
  const steps = [[call(WRITE, { message: " " }), call(ASK, { questions }), sleep(3_600_000)], say("Fine.")];
  const { requests } = await w.model(steps, CURRENT);
  const client = await openClient(w);
  client.send("go");
  await client.next("tokenUsage");
  await client.run("b");
  expect(requests[1].outputs).toEqual([
    expect.stringContaining("no text to show"),
    '{"accepted":true}',
    expect.stringContaining("Sleep interrupted by new input."),
  ]);
  const shown = client.seen.filter(
    ({ type, item }) => type === "itemCompleted" && item.type === "agentMessage",
  );
  expect(shown.map(({ item }) => item.text)).toEqual(["Which?\n- a\n- b\n\nWhy?", "Fine."]);
  expect((await w.run(["export", client.thread.info.id])).stdout).toContain("Which?\n- a");
});

test("an agent's report ends a sleep", async ({ w }) => {
  const report = gated(say("a is done"));
  const { script, asked } = family({ root: [spawn("a"), sleep(3_600_000)], a: [report] });
  await w.model(script, CURRENT);
  const client = await openClient(w);
  client.send("go");
  await client.next("tokenUsage");
  await client.next("tokenUsage");
  report.open();
  await client.next("turnCompleted");
  expect(asked.root[2].output).toContain("Sleep interrupted by new input.");
  expect(asked.root[2].said("user")).toContain("a is done");
});

test("an interrupt ends a sleep", async ({ w }) => {
  const { requests } = await w.model([sleep(3_600_000)], CURRENT);
  const client = await openClient(w);
  client.send("go");
  await client.next("tokenUsage");
  expect(await client.run({ type: "interrupt" })).toMatchObject({ status: "interrupted" });
  await client.run("again");
  expect(requests[1].output).toMatch(/^aborted /);
});
