import { expect } from "vitest";
import { openEditor } from "../acp/support.ts";
import { openServer } from "../app-server/support.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { call, say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { openUi } from "../tui/support.ts";
import { KEYS } from "../tui/terminal.mjs";

const complete = () => call("update_goal", { status: "complete" });
const hang = () => undefined;

test("exec keeps a goal, its check and its count across kill -9", async ({ w }) => {
  const script = [
    say("begun"),
    hang,
    complete(),
    shell("touch done"),
    say("more"),
    complete(),
    say("All green."),
  ];
  const { requests } = await w.model(script);
  const first = w.start(["exec", "--goal", "Make it green", "--check", "test -f done"]);
  await until(() => requests.length === 2);
  first.child.kill("SIGKILL");
  await first.done;

  const { code, events, items } = await w.run(["exec", "resume", "--last", "--resume-goal", "--json"]);
  expect([code, items.at(-1).text]).toEqual([0, "All green."]);
  const turnEvents = events.map(({ type }) => type).filter((type) => type.startsWith("turn."));
  expect(turnEvents).toEqual(["turn.started", "turn.completed", "turn.started", "turn.completed"]);
  expect(events.findLast(({ goal }) => goal).goal).toMatchObject({ status: "complete", tokens_used: 550 });
});

test.for([
  [["--goal", "x"], 1, "The goal is blocked: 3 turns in a row called no tool"],
  [["--goal", "x", "--goal-budget", "200"], 3, "The goal is out of budget"],
  [["--check", "true", "x"], 2, "--goal TEXT"],
])("exec %j exits with %i", async ([args, code, words], { w }) => {
  await w.model(() => say("OK"));
  expect(await w.run(["exec", ...args])).toMatchObject({
    code,
    stdout: "",
    stderr: expect.stringContaining(words),
  });
});

test("the app server sets, resumes, reads and clears a goal", async () => {
  const { client, model } = await openServer([call("update_goal", { status: "blocked" }), say("stuck")]);
  const threadId = await client.startThread();
  const { goal } = await client.call("thread/goal/set", { threadId, objective: "Ship", tokenBudget: 5000 });
  expect(goal).toMatchObject({ threadId, status: "active", tokenBudget: 5000 });
  await client.next("turn/completed");
  expect(client.heard("thread/goal/updated").at(-1).goal).toMatchObject({
    status: "blocked",
    tokensUsed: 220,
  });

  await client.call("thread/unsubscribe", { threadId });
  expect((await client.call("thread/goal/get", { threadId })).goal.status).toBe("blocked");
  await client.call("thread/resume", { threadId });
  expect(await client.call("thread/goal/clear", { threadId })).toEqual({ cleared: true });
  await client.next("thread/goal/cleared");
  expect([await client.call("thread/goal/get", { threadId }), model.requests.length]).toEqual([
    { goal: null },
    2,
  ]);
});

test("an editor's prompt lasts as long as the goal, and cancelling pauses it", async ({ w }) => {
  const { requests } = await w.model([say("a"), hang, say("b"), complete()]);
  const editor = await openEditor(w);
  const { sessionId } = await editor.open();
  const first = editor.prompt(sessionId, "/goal Ship");
  await until(() => requests.length === 2);
  await editor.agent.notify("session/cancel", { sessionId });
  expect((await first).stopReason).toBe("cancelled");
  await editor.prompt(sessionId, "/goal resume");
  expect(editor.textOf("agent_message_chunk")).toMatch(/The goal is paused.*The goal is complete/s);
});

test("the terminal UI shows the goal, pauses it with Esc, and takes it up after a crash", async ({ w }) => {
  const { requests } = await w.model([say("a"), hang, hang, complete()]);
  const first = await openUi(w);
  await first.enter("/goal Ship --check true");
  await until(() => requests.length === 2);
  await first.sees("goal 110 tokens");
  first.type(KEYS.esc);
  await first.sees("goal paused", "Interrupted");
  await first.enter("/goal resume");
  await until(() => requests.length === 3);
  first.child.kill("SIGKILL");
  await first.exited;

  const ui = await openUi(w, ["resume", "--last"]);
  await ui.sees("The goal is complete: the model says so, and the check passed.");
});
