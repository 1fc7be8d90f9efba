import { expect } from "vitest";
import { sandboxTest, test } from "../support/fixtures.ts";
import {
  call,
  chat,
  customCall,
  finish,
  patch,
  refuse,
  say,
  shell,
  streamItems,
} from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";

const unconfined = { sandbox: "danger-full-access" };
const reasoning = (id) => ({ type: "reasoning", id, summary: [], encrypted_content: `sealed-${id}` });

function breakOffAfter(items) {
  return (_request, response) => {
    streamItems(response, items);
    response.end();
  };
}

sandboxTest("fixes a failing test from end to end", async ({ w }) => {
  w.write("sum.cjs", "exports.sum = (a, b) => a - b;\n");
  w.write("test.cjs", "require('assert').equal(require('./sum.cjs').sum(2, 3), 5);\n");
  const fix = patch(
    "*** Update File: sum.cjs",
    "-exports.sum = (a, b) => a - b;",
    "+exports.sum = (a, b) => a + b;",
  );
  const run = await w.turn([shell("node test.cjs"), fix, shell("node test.cjs"), say("Fixed.")]);

  expect(run.items.map((item) => [item.type, item.status])).toEqual([
    ["command_execution", "failed"],
    ["file_change", "completed"],
    ["command_execution", "completed"],
    ["agent_message", undefined],
  ]);
  expect(w.decisions().map(({ kind, by, outcome }) => `${kind} ${outcome} by ${by}`)).toEqual([
    "command allowed by code",
    "patch allowed by code",
    "command allowed by code",
    "turn completed by model",
  ]);
});

sandboxTest("works over Chat Completions", async ({ w }) => {
  const arguments_ = JSON.stringify({ cmd: "echo $((6*7)) | tee answer" });
  const toolCall = { index: 0, id: "c1", function: { name: "exec_command", arguments: arguments_ } };
  const run = await w.turn(
    [chat([{ tool_calls: [toolCall] }], "tool_calls"), chat([{ content: "It is 42." }])],
    {
      wire: "chat",
    },
  );
  expect(w.read("answer")).toBe("42\n");
  expect(run.last.body.messages.at(-1)).toMatchObject({
    tool_call_id: "c1",
    content: expect.stringMatching(/42\n$/),
  });
  expect(run.items.at(-1).text).toBe("It is 42.");
});

test("a call starts while the response is still streaming", async ({ w }) => {
  const slowResponse = async (_request, response) => {
    streamItems(response, [shell("touch early")]);
    await until(() => w.exists("early"));
    finish(response);
  };
  expect((await w.turn([slowResponse], unconfined)).last.output).toContain("exited with code 0");
});

test("commands run side by side, a patch runs alone, and results keep the order of the calls", async ({
  w,
}) => {
  const calls = [
    shell("until [ -e second ]; do sleep 0.02; done; echo one > f; echo first", { yield_time_ms: 30000 }),
    shell("touch second; echo second"),
    patch("*** Update File: f", "-one", "+two"),
    shell("cat f"),
  ];
  const { last } = await w.turn([calls], unconfined);
  expect(last.outputs.map((output) => output.trim().split("\n").at(-1))).toEqual([
    "first",
    "second",
    "M f",
    "two",
  ]);
});

test("a server that does not end the turn gets another request", async ({ w }) => {
  const notDone = (_request, response) => {
    streamItems(response, [say("Thinking on.")]);
    finish(response, { end_turn: false });
  };
  expect((await w.turn([notDone, say("Done.")])).items.at(-1).text).toBe("Done.");
});

test("bad calls go back to the model, and are sent again in a form that servers accept", async ({ w }) => {
  const { last } = await w.turn([
    call("no\0such", {}),
    customCall("unknown", "x"),
    call("exec_command", '{"cmd": "ec'),
    call("exec_command", { workdir: "." }),
    call("exec_command", { cmd: ["ls"] }),
    customCall("exec_command", "ls"),
  ]);
  expect(last.outputs).toEqual([
    expect.stringMatching(/^unsupported call: no/),
    expect.stringMatching(/^unsupported custom tool call: unknown/),
    expect.stringMatching(/^failed to parse function arguments: /),
    "failed to parse function arguments: missing field `cmd`",
    "failed to parse function arguments: `cmd`: expected string, got Array",
    "exec_command takes JSON arguments, not free-form input",
  ]);
  const sent = last.body.input.filter((item) => item.type === "function_call");
  expect([sent[0].name, sent[1].arguments]).toEqual(["no_such", "{}"]);
});

test("a call that a broken stream sends again runs once", async ({ w }) => {
  const append = shell("echo x >> count");
  const { last } = await w.turn([breakOffAfter([append]), breakOffAfter([append]), say("done")], unconfined);
  expect(w.read("count")).toBe("x\n");
  expect(last.outputs).toHaveLength(1);
});

test("reasoning goes back with what it led to, and not when it led to nothing", async ({ w }) => {
  const { last } = await w.turn([
    breakOffAfter([reasoning("lost")]),
    [reasoning("kept"), call("nothing", {})],
  ]);
  expect(last.text).toContain("sealed-kept");
  expect(last.text).not.toContain("sealed-lost");
});

test("a stream that never finishes is retried a bounded number of times", async ({ w }) => {
  const model = await w.model(breakOffAfter([]), { provider: "stream_max_retries = 2" });
  const run = await w.run(["exec", "--json", "go"]);
  expect(run.code).toBe(1);
  expect(model.requests).toHaveLength(3);
  expect(run.events.slice(2).map((event) => event.message?.slice(0, 19) ?? event.type)).toEqual([
    "Reconnecting... 1/2",
    "Reconnecting... 2/2",
    expect.any(String),
    "turn.failed",
  ]);
  expect(run.stderr).toContain("Reconnecting... 2/2");
});

test("a bare 429 is retried", async ({ w }) => {
  const run = await w.turn([refuse(429, { message: "Slow down" }), say("recovered")]);
  expect(run.items.at(-1).text).toBe("recovered");
  expect(w.decisions()[0]).toMatchObject({ kind: "retry", outcome: "retried", subject: "throttled" });
});

test.for([
  ["max_output_tokens", /output limit/],
  ["content_filter", /content filter/],
])("a response that ends by %s is explained to the model", async ([reason, note], { w }) => {
  const incomplete = (_request, response) =>
    finish(response, { incomplete_details: { reason } }, "response.incomplete");
  const { last } = await w.turn([incomplete, say("ok")]);
  expect(last.said("developer")).toMatch(note);
});

test("a model that repeats itself is warned at four times and stopped at ten", async ({ w }) => {
  const model = await w.model(() => shell("echo same"));
  const run = await w.run(["exec", "--json", "--yolo", "go"]);
  expect(run.code).toBe(1);
  expect(run.events.at(-1).error.message).toContain("stuck");
  expect(model.requests.map((request) => request.text.includes("4 times in a row"))).toEqual([
    ...Array(4).fill(false),
    ...Array(6).fill(true),
  ]);
});

test.for(["sleep 0; echo same", "echo x >> n; wc -l n"])("`%s` may be repeated", async (script, { w }) => {
  const run = await w.turn(
    (_request, _response, index) => (index < 11 ? shell(script) : say("done")),
    unconfined,
  );
  expect(run.last.text).not.toContain("times in a row");
});

test("a server that never ends the turn is stopped", async ({ w }) => {
  const model = await w.model((_request, response) => finish(response, { end_turn: false }));
  const run = await w.run(["exec", "--json", "go"]);
  expect([run.code, model.requests.length]).toEqual([1, 25]);
});

test("the response's headers carry the turn's state on, and tell of another model", async ({ w }) => {
  const withHeaders = (_request, response) => {
    response.writeHead(200, { "x-codex-turn-state": "state-1", "openai-model": "gpt-other" });
    return call("nothing", {});
  };
  const run = await w.turn([withHeaders, say("ok")]);
  expect(run.last.headers["x-codex-turn-state"]).toBe("state-1");
  expect(run.stderr).toMatch(/gpt-other/);
});

test.for([
  ["a quota of zero", "You exceeded your current quota. limit: 0. Please retry in 45.5s"],
  ["a wait of hours", "Please retry in 21h3m5s"],
])("a 429 that names %s is not waited out", async ([, message], { w }) => {
  const model = await w.model(refuse(429, { message }));
  const run = await w.run(["exec", "go"]);
  expect([run.code, model.requests.length, run.stderr]).toEqual([1, 1, expect.stringContaining(message)]);
});

test("thinking that a server counts only in the total is output", async ({ w }) => {
  const usage = { input_tokens: 9, output_tokens: 1, total_tokens: 103 };
  const { events } = await w.turn([(_request, response) => finish(response, { usage })]);
  expect(events.at(-1).usage).toMatchObject({ output_tokens: 94, reasoning_output_tokens: 93 });
});
