import { expect } from "vitest";
import { goalIn } from "../../src/features/goals/goal-keeper.ts";
import { Progress } from "../../src/features/goals/progress.ts";
import { family, spawn, V2, wait } from "../agents/support.ts";
import { openClient, resuming } from "../support/engine.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { call, finish, refuse, say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";

const update = (status) => call("update_goal", { status });

/** Sets a goal, and reads on to the end of the turn in which it stops. */
async function pursue(client, change = {}) {
  await client.thread.request("setGoal", { objective: "Make it green", ...change });
  await client.thread.request("pursueGoal", {});
  return stopped(client);
}

async function stopped(client) {
  const latest = () => client.seen.findLast(({ type }) => type === "goalChanged")?.goal;
  do await client.next("turnCompleted");
  while (latest().status === "active");
  return latest();
}

test("it goes on by itself until the model says so and the check passes", async ({ w }) => {
  const script = [
    update("paused"),
    update("complete"),
    say("hm"),
    [shell("touch done"), update("complete")],
    say("ok"),
  ];
  const { requests } = await w.model(script);
  const client = await openClient(w);
  const goal = await pursue(client, { check: "test -f done || { echo missing; exit 7; }" });

  expect(requests[0].said("user")).toMatch(/<thread_goal>\nMake it green/);
  expect(requests[1].output).toContain("failed to parse");
  expect(requests[2].output).toMatch(/not complete, because the check exited with 7[\s\S]*\nmissing/);
  expect(requests[3].body.input.at(-1).content[0].text).toMatch(/^<codex_internal_context source="goal">/);
  expect(JSON.parse(requests[4].output)).toMatchObject({
    goal: { status: "complete" },
    remainingTokens: null,
  });
  expect(goal).toMatchObject({ status: "complete", tokensUsed: 550 });
  expect(client.decisions("goal")).toEqual([
    "active by user",
    "continued by code",
    "unmet by code",
    "continued by code",
    "complete by model",
  ]);
});

test.for([
  ["a rule", "rmdir x", "could not run"],
  ["the sandbox", "touch ~/outside", "exited with 1"],
])("the check is held back by %s", async ([_by, check, words], { w }) => {
  w.write("~/.codex/rules/a.rules", 'prefix_rule(pattern=["rmdir"], decision="forbidden")\n');
  const { requests } = await w.model([update("complete"), update("blocked")]);
  expect(await pursue(await openClient(w), { check })).toMatchObject({ status: "blocked" });
  expect([requests[1].output, w.exists("~/outside")]).toEqual([expect.stringContaining(words), false]);
});

const spentInStream = (_request, response) =>
  finish(response, { error: { code: "insufficient_quota" } }, "response.failed");
const working = (made) => (_request, _response, index) => (index % 2 === 0 ? made(index) : say("OK"));
test.for([
  ["no call", () => say("OK"), 3, "blocked", "called no tool"],
  ["only looks at the goal", working(() => call("get_goal", {})), 6, "blocked", "called no tool"],
  ["failed calls", working(() => shell("ls", { workdir: "nope" })), 6, "blocked", "calls that failed"],
  ["a success in between", [say("a"), say("b"), shell("true")], 7, "blocked", "called no tool"],
  ["an error", [refuse(400, { message: "no way" })], 1, "blocked", "no way"],
  ["a rate limit", () => refuse(429, { message: "slow down" }), 1, "usageLimited", "slow down"],
  ["a spent quota", [refuse(429, { code: "insufficient_quota" })], 1, "usageLimited", "quota"],
  [
    "no credit, under HTTP 400",
    [refuse(400, { message: "Your credit balance is too low" })],
    1,
    "usageLimited",
    "credit",
  ],
  ["a quota spent in mid-stream", [spentInStream], 1, "usageLimited", "quota"],
  ["no credit", [refuse(402, { message: "pay up" })], 1, "usageLimited", "pay up"],
])("a goal with %s stops", async ([_name, script, count, status, words], { w }) => {
  const { requests } = await w.model(script, { provider: "request_max_retries = 0\nstream_max_retries = 0" });
  const client = await openClient(w);
  expect(await pursue(client)).toMatchObject({ status, reason: expect.stringContaining(words) });
  await client.close();
  expect(requests).toHaveLength(count);
});

test("a command that runs and exits with an error is work, as a red test is", async ({ w }) => {
  const turns = [1, 2, 3, 4].flatMap((code) => [shell(`exit ${code}`), say("still red")]);
  await w.model([...turns, update("complete")]);
  expect(await pursue(await openClient(w))).toMatchObject({ status: "complete" });
});

test("a spent budget is told once, ends a turn that runs on, and must be raised", async ({ w }) => {
  const { requests } = await w.model((_request, _response, index) => shell(`echo ${index}`));
  const client = await openClient(w);
  expect(await pursue(client, { tokenBudget: 220 })).toMatchObject({
    status: "budgetLimited",
    tokensUsed: 550,
  });
  expect(requests.map(({ text }) => text.split("<goal_budget>").length - 1)).toEqual([0, 0, 1, 1, 1]);
  const set = (change) => client.thread.request("setGoal", change);
  await expect(set({ status: "active" })).rejects.toThrow("Raise its budget");
  expect(await set({ status: "active", tokenBudget: 900 })).toMatchObject({
    status: "active",
    tokensUsed: 550,
  });
});

test.for([
  ["no budget", {}, {}, 200],
  ["a budget of its own", { tokenBudget: 22_500 }, {}, 206],
  ["a budget of the run", {}, { budget: { max_steps: 204 } }, 204],
])(
  "a goal that is busy without end, with %s, stops and can go on",
  async ([, change, flags, count], { w }) => {
    const { requests } = await w.model(working(() => call("update_plan", { plan: [] })));
    const client = await openClient(w, { flags });
    expect((await pursue(client, change)).status).toBe("budgetLimited");
    expect(requests).toHaveLength(count);
    expect((await client.thread.request("setGoal", { status: "active", tokenBudget: null })).status).toBe(
      "active",
    );
  },
);

test("the user's input starts the count of automatic turns anew", () => {
  const progress = new Progress();
  const turn = (hasInput) =>
    progress.after({ status: "completed" }, { hasInput, hasRequest: true, calls: 1, failedCalls: 0 }, false);
  const verdicts = Array.from({ length: 200 }, (_, index) => turn(index === 99));
  expect(verdicts.findIndex(Boolean)).toBe(199);
});

test("a model that calls a spent goal blocked leaves it out of budget", async ({ w }) => {
  const { requests } = await w.model([call("get_goal", {}), update("blocked")]);
  expect((await pursue(await openClient(w), { tokenBudget: 1 })).status).toBe("budgetLimited");
  expect(JSON.parse(requests[2].output).goal.status).toBe("budgetLimited");
});

test("a thread that has only worked on a goal can be compacted", async ({ w }) => {
  await w.model([update("complete")]);
  const client = await openClient(w);
  await pursue(client);
  expect(await client.run({ type: "compact" })).toEqual({ status: "completed" });
});

test("a sub-agent that gets the conversation is told that the goal is not its own", async ({ w }) => {
  const { script, asked } = family({ root: [spawn("a", { fork_turns: "all" }), wait(), update("complete")] });
  await w.model(script, V2);
  await pursue(await openClient(w));
  expect(asked.a[0].said("user").match(/<thread_goal>\n.*/g)).toEqual([
    "<thread_goal>\nMake it green",
    "<thread_goal>\n(The earlier one no longer applies.)",
  ]);
});

test("an interrupt pauses it, and it waits in plan mode", async ({ w }) => {
  const { requests } = await w.model([() => undefined]);
  const client = await openClient(w);
  const ended = pursue(client);
  await until(() => requests.length === 1);
  client.thread.submit({ type: "interrupt" });
  expect((await ended).status).toBe("paused");

  await client.thread.request("configure", { mode: { name: "plan" } });
  await client.thread.request("setGoal", { status: "active" });
  await client.run("plan it");
  await client.close();
  expect(requests).toHaveLength(2);
  expect(client.decisions("goal").at(-1)).toBe("active by user");
});

test("the model can set a goal but not replace one, and with nobody there a stored goal waits", async ({
  w,
}) => {
  const create = (objective) => call("create_goal", { objective });
  const { requests } = await w.model([create("First"), create("Easier"), update("blocked")]);
  const first = await openClient(w);
  first.send("set a goal");
  expect(await stopped(first)).toMatchObject({ objective: "First", status: "blocked" });
  expect(requests[2].output).toContain("unfinished goal");
  await first.thread.request("setGoal", { status: "active" });
  await first.close();

  const client = await openClient(w, {}, { ...resuming(first.thread.info.id), isAttended: false });
  await client.run("one turn");
  expect(client.decisions("goal")).toEqual([]);
  expect(requests[4].body.tools.map(({ name }) => name)).not.toContain("create_goal");
});

test.for([
  [{ objective: " " }, "is empty"],
  [{ objective: "x".repeat(4001) }, "at most 4000"],
  [{ status: "paused" }, "has no goal"],
  [{ objective: "x", tokenBudget: 0.5 }, "whole number"],
  [{ objective: "x", tokenBudget: 501 }, "max_goal_token_budget"],
  [{ objective: "x", check: "" }, "must be a command"],
])("bad change %# is refused", async ([change, words], { w }) => {
  await w.model([], { tables: "[goals]\nmax_goal_token_budget = 500" });
  const { thread } = await openClient(w);
  await expect(thread.request("setGoal", change)).rejects.toThrow(words);
  expect(await thread.request("readGoal", {})).toBeNull();
});

test("version 1 of the stored goal is read", () => {
  const sample =
    '{"version":1,"goal":{"objective":"Ship","status":"active","reason":"the user set it","check":"npm test","tokenBudget":null,"tokensUsed":7,"timeUsedSeconds":1,"createdAt":1798214400,"updatedAt":1798214401}}';
  expect(goalIn(JSON.parse(sample))).toMatchObject({ objective: "Ship", check: "npm test" });
  expect(goalIn({ version: 1, goal: { objective: 1 } })).toBeNull();
});

test("a goal whose prompt a hook refuses does not reach the model", async ({ w }) => {
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command: "echo no >&2; exit 2" }] }] };
  w.write("~/.codex/hooks.json", JSON.stringify({ hooks }));
  const { requests } = await w.model([]);
  const client = await openClient(w, { flags: { hooks: { bypass_trust: true } } });
  await client.thread.request("setGoal", { objective: "Secret" });
  client.send("Secret");
  expect([(await stopped(client)).status, requests]).toEqual(["blocked", []]);
});

test.for([
  ["in a turn that started by itself", pursue, null],
  ["once the budget is spent", (client) => client.run("go"), 1],
])("the model cannot follow a goal with one of its own %s", async ([_when, start, tokenBudget], { w }) => {
  const { requests } = await w.model([update("complete"), call("create_goal", { objective: "Endless" })]);
  const client = await openClient(w);
  await client.thread.request("setGoal", { objective: "Make it green", tokenBudget });
  await start(client);
  expect(requests[2].output).toContain("Only the user can ask for the next goal");
  expect(await client.thread.request("readGoal", {})).toMatchObject({ objective: "Make it green" });
});
