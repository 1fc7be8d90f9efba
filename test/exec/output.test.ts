import { expect } from "vitest";
import { sandboxTest, test } from "../support/fixtures.ts";
import { call, patch, say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";

const plan = (status) => call("update_plan", { plan: [{ step: "look", status }] });

sandboxTest("--json prints Codex's events", async ({ w }) => {
  const thought = { type: "reasoning", id: "rs_1", summary: [{ type: "summary_text", text: "Think." }] };
  const run = await w.turn([
    [thought, say("Working.", { phase: "commentary" }), plan("in_progress")],
    shell("echo 'a b'"),
    patch("*** Add File: n.txt", "+n"),
    plan("completed"),
    say("Done."),
  ]);

  const todo = (completed) => ({ id: "item_2", type: "todo_list", items: [{ text: "look", completed }] });
  const command = { id: "item_3", type: "command_execution", command: "/bin/bash -lc 'echo '\\''a b'\\'''" };
  const change = { id: "item_4", type: "file_change", changes: [{ path: w.path("n.txt"), kind: "add" }] };
  expect(run.stdout.trim().split("\n").map(JSON.parse)).toEqual([
    { type: "thread.started", thread_id: expect.stringMatching(/^[0-9a-f]{8}-[0-9a-f]{4}-7/) },
    { type: "turn.started" },
    { type: "item.completed", item: { id: "item_0", type: "reasoning", text: "Think." } },
    {
      type: "item.completed",
      item: { id: "item_1", type: "agent_message", text: "Working.", phase: "commentary" },
    },
    { type: "item.started", item: todo(false) },
    {
      type: "item.started",
      item: { ...command, aggregated_output: "", exit_code: null, status: "in_progress" },
    },
    {
      type: "item.completed",
      item: { ...command, aggregated_output: "a b\n", exit_code: 0, status: "completed" },
    },
    { type: "item.started", item: { ...change, status: "in_progress" } },
    { type: "item.completed", item: { ...change, status: "completed" } },
    { type: "item.updated", item: todo(true) },
    { type: "item.completed", item: { id: "item_5", type: "agent_message", text: "Done." } },
    { type: "item.completed", item: todo(true) },
    {
      type: "turn.completed",
      usage: {
        input_tokens: 500,
        cached_input_tokens: 0,
        cache_write_input_tokens: 0,
        output_tokens: 50,
        reasoning_output_tokens: 0,
      },
      cost_usd: null,
      turn_usage: expect.objectContaining({ input_tokens: 500 }),
      turn_cost_usd: null,
    },
  ]);
});

test("a warning is an item, and reaches stderr too", async ({ w }) => {
  const run = await w.turn([say("ok")], { top: "modle = 'x'" });
  expect(run.items[0]).toMatchObject({ type: "error", message: expect.stringContaining("modle") });
  expect(run.stderr).toMatch(/warning: .*modle/);
});

test("a command that is still running completes before the final event", async ({ w }) => {
  const run = await w.turn([shell("sleep 600", { yield_time_ms: 250 })], { sandbox: "danger-full-access" });
  expect(run.events.at(-2).item).toMatchObject({
    type: "command_execution",
    status: "failed",
    exit_code: null,
  });
});

test.for(["SIGINT", "SIGTERM", "SIGHUP"])("%s ends the run with a final event", async (signal, { w }) => {
  await w.model([shell("touch started; sleep 600")]);
  const run = w.start(["exec", "--json", "--yolo", "go"]);
  await until(() => w.exists("started"));
  run.child.kill(signal);
  await run.done;
  expect(run.code).toBe(1);
  expect(run.events.at(-1)).toEqual({ type: "turn.failed", error: { message: "The turn was interrupted." } });
});

test("a reader that goes away ends the run without a stack trace", async ({ w }) => {
  const model = await w.model((_request, _response, index) => shell(`echo ${index}`));
  const run = w.start(["exec", "--json", "--yolo", "go"]);
  await until(() => model.requests.length > 0);
  run.child.stdout.destroy();
  await run.done;
  expect(run.code).toBe(1);
  expect(run.stderr).not.toMatch(/^\s+at /m);
});

test("plain output has the final message on stdout and the work on stderr", async ({ w }) => {
  w.write("a.txt", "old\n");
  await w.model([
    [say("Looking."), shell("echo 'it''s'; exit 3")],
    patch("*** Update File: a.txt", "-old", "+new"),
    say("The answer."),
  ]);
  const run = await w.run(["exec", "--yolo", "-o", w.path("~/last"), "go"]);
  expect(run.stdout).toBe("The answer.\n");
  expect(w.read("~/last")).toBe("The answer.");
  expect(run.stderr).toMatch(/Looking\.\n\n\$ echo 'it''s'; exit 3\n {2}its\n {2}exit 3 in/);
  expect(run.stderr).toMatch(/update a\.txt\n {2}@@.*\n {2}-old\n {2}\+new\n/);
});

test("control characters from a model or a command never reach stderr raw", async ({ w }) => {
  const hostile = "\x1b]0;title\x07\x9b2J\u202e";
  w.write("f", hostile);
  await w.model([
    [say(hostile), shell(`cat f # ${hostile}`)],
    patch(`*** Add File: ${hostile}x`, `+${hostile}`),
    call(hostile, {}),
  ]);
  const { stderr } = await w.run(["exec", "--yolo", "go"]);
  expect(stderr).toContain("\\x1b]0;title\\x07\\u009b2J\\u202e");
  for (const character of ["\x1b", "\x07", "\x9b", "\u202e"]) expect(stderr).not.toContain(character);
});
