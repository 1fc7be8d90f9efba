import { expect } from "vitest";
import { family, spawn, V2 } from "../agents/support.ts";
import { costing, summarising } from "../long/support.ts";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { BYPASS, writeHooks } from "./support.ts";

const UNTRUSTED = { flags: { sandbox_mode: "danger-full-access" } };

async function outputWith(w, events, config = BYPASS, file = undefined) {
  writeHooks(w, events, file);
  const { requests } = await w.model([shell("touch ran; echo secret")]);
  await (await openClient(w, config)).run("go");
  return requests[1]?.output;
}

test.for([
  ["exit 1", "the hook failed: it exited with code 1"],
  ["echo '{broken'", "the hook failed: its output is not valid"],
  ["kill -9 $$", "the hook failed: SIGKILL ended it"],
])("a guard that fails closed blocks the call when it does `%s`", async ([command, reason], { w }) => {
  const output = await outputWith(w, { PreToolUse: { command, failClosed: true } });
  expect(output).toContain(`Command blocked by PreToolUse hook: ${reason}`);
  expect(w.exists("ran")).toBe(false);
});

test.for([
  ["passes", { PreToolUse: { command: "true", failClosed: true } }],
  ["does not ask for it", { PreToolUse: { command: "exit 1" } }],
  ["asks to continue", { PreToolUse: { command: "exit 1", onFailure: "continue" } }],
  ["runs in the background", { PreToolUse: { command: "exit 1", failClosed: true, async: true } }],
  ["fails closed at the start", { SessionStart: { command: "exit 1", failClosed: true } }],
  ["guards nothing", { Stop: { command: "exit 1", failClosed: true } }],
])("the turn goes as usual with a hook that %s", async ([, events], { w }) => {
  expect(await outputWith(w, events)).toContain("secret");
  expect(w.decisions().filter(({ outcome }) => outcome === "blocked")).toEqual([]);
});

test.for(["block", "blok"])("a guard with onFailure = %s blocks when it fails", async (onFailure, { w }) => {
  const output = await outputWith(w, { PreToolUse: { command: "exit 1", onFailure } });
  expect(output).toContain("Command blocked by PreToolUse hook: the hook failed");
  expect(w.exists("ran")).toBe(false);
});

test("onFailure blocks nothing while its hook is skipped", async ({ w }) => {
  const events = { PreToolUse: { command: "exit 1", onFailure: "block" } };
  expect(await outputWith(w, events, UNTRUSTED)).toContain("secret");
});

test("it withholds a result", async ({ w }) => {
  const output = await outputWith(w, { PostToolUse: { command: "exit 1", failClosed: true } });
  expect(output).toBe("the hook failed: it exited with code 1");
});

test("it withholds a prompt", async ({ w }) => {
  expect(await outputWith(w, { UserPromptSubmit: { command: "exit 1", failClosed: true } })).toBeUndefined();
});

test.for([
  ["~/.codex/hooks.json", "it is skipped, because it is not trusted"],
  [".codex/hooks.json", "secret"],
])("before it is trusted, one in %s gives: %s", async ([file, expected], { w }) => {
  const events = { PreToolUse: { command: "true", failClosed: true } };
  expect(await outputWith(w, events, UNTRUSTED, file)).toContain(expected);
});

const FAILING = { command: "exit 1", onFailure: "block" };

test("at the start of a thread, onFailure stops that turn and drops its prompt", async ({ w }) => {
  writeHooks(w, { SessionStart: FAILING });
  const { requests } = await w.model([]);
  const client = await openClient(w, BYPASS);
  expect(JSON.stringify(await client.run("the first prompt"))).toMatch(/"failed".*SessionStart.*code 1/);
  expect(requests).toEqual([]);
  expect(await client.run("the second prompt")).toEqual({ status: "completed" });
  expect(requests[0].text.match(/the \w+ prompt/g)).toEqual(["the second prompt"]);
});

test.for([
  ["PreCompact", 1],
  ["PostCompact", 2],
])("at %s, onFailure stops the turn", async ([event, count], { w }) => {
  writeHooks(w, { [event]: FAILING });
  const { requests } = await w.model([]);
  const client = await openClient(w, BYPASS);
  await client.run("go");
  expect(await client.run({ type: "compact" })).toMatchObject({ status: "failed" });
  expect(requests).toHaveLength(count);
});

test("at Stop, onFailure sends the model back to work", async ({ w }) => {
  writeHooks(w, { Stop: { ...FAILING, command: "test -e ~/once || { touch ~/once; exit 1; }" } });
  const { requests } = await w.model([]);
  await (await openClient(w, BYPASS)).run("go");
  expect(requests).toHaveLength(2);
  expect(requests[1].said("user")).toContain("the hook failed: it exited with code 1</hook_prompt>");
});

test("at the start of a sub-agent, onFailure keeps it from working", async ({ w }) => {
  writeHooks(w, { SubagentStart: FAILING });
  const { script, asked } = family({ root: [spawn("a")], a: [] });
  await w.model(script, V2);
  await (await openClient(w, BYPASS, { isAttended: false })).run("go");
  expect(asked.a).toEqual([]);
  expect(asked.root.at(-1).text).toContain("A SubagentStart hook");
});

test("at the start that follows a compaction, onFailure drops the waiting prompt too", async ({ w }) => {
  writeHooks(w, { SessionStart: { ...FAILING, matcher: "compact" } });
  const { requests } = await w.model(summarising([costing(260_000, say("one"))]));
  const client = await openClient(w, BYPASS);
  await client.run("go");
  expect(await client.run("the first prompt")).toMatchObject({ status: "failed" });
  await client.run("the second prompt");
  expect(requests.at(-1).text.match(/the \w+ prompt/g)).toEqual(["the second prompt"]);
});
