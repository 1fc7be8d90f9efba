import { expect, onTestFinished } from "vitest";
import { Threads } from "../../src/frontends/library/threads.ts";
import { TiroError, TurnError } from "../../src/index.ts";
import { engineThatAsks } from "../acp/questions.ts";
import { engineOf } from "../acp/support.ts";
import { PNG, sandboxTest, test } from "../support/fixtures.ts";
import { call, patch, refuse, say, shell } from "../support/scripted-model.mjs";
import { processesWith, until } from "../support/world.mjs";

function library(w, engine = engineOf(w)) {
  const threads = new Threads(engine);
  onTestFinished(() => threads.close());
  return threads;
}

const start = (w, options) => library(w).start({ cwd: w.cwd, ...options });
const tool = (name, run) => ({ name, description: "A tool.", inputSchema: { type: "object" }, run });
const add = (name) => patch(`*** Add File: ${name}`, "+x");

sandboxTest("streams a turn, and ends with its result", async ({ w }) => {
  const { requests } = await w.model([shell("echo hi"), say("Said hi.")], { top: "not_a_key = 1" });
  const thread = await start(w, { instructions: "Be brief." });
  const events = [];
  for await (const event of thread.stream(["Look", { image: w.write("a.png", PNG) }])) events.push(event);

  expect(events.map(({ type }) => type).join(" ")).toBe(
    "warning itemStarted commandOutput itemCompleted itemStarted text itemCompleted done",
  );
  expect(events.at(-1).result).toMatchObject({
    status: "completed",
    text: "Said hi.",
    items: [{ type: "command", output: "hi\n", exitCode: 0 }, { type: "message" }],
    usage: { inputTokens: 200, outputTokens: 20 },
    warnings: [expect.stringContaining("not_a_key")],
  });
  expect(requests[0].said("user")).toContain("Be brief.");
  expect(requests[0].text).toContain("data:image/png");
});

test("resumes and forks in the thread's own folder", async ({ w }) => {
  const { requests } = await w.model([say("one"), say("two"), add("late")]);
  const threads = library(w);
  const first = await threads.start({ cwd: w.cwd });
  await first.run("first");
  await first.close();
  await expect(first.run("more")).rejects.toThrow("The thread is closed");

  const fork = await threads.reopen("fork", first.id, {});
  await fork.run("in the fork");
  const resumed = await threads.reopen("resume", first.id, {});
  await resumed.run("in the original");
  expect([fork.id === first.id, resumed.id === first.id]).toEqual([false, true]);
  expect(requests[2].said("user")).toMatch(/first\nin the original$/);
  expect(w.exists("late")).toBe(true);
});

test.for([
  ["true", () => true, "completed", true],
  ["a choice", ({ choices }) => choices[1], "completed", true],
  ["false", () => false, "completed", false],
  ["a choice that was not offered", () => ({ id: "always-allow-host" }), "completed", false],
  ["abort", () => ({ id: "abort" }), "interrupted", false],
  ["no handler", undefined, "completed", false],
])("an approval answered with %s", async ([, onApproval, status, isMade], { w }) => {
  await w.model([add("a")]);
  const thread = await start(w, { sandbox: "read-only", onApproval });
  expect(await thread.run("go")).toMatchObject({ status });
  expect(w.exists("a")).toBe(isMade);
});

test.for([
  [() => Promise.reject(new Error("no terminal")), "no terminal"],
  [() => "no", "onApproval must be true, false"],
])("a broken approval handler approves nothing, and fails the turn", async ([onApproval, cause], { w }) => {
  await w.model([add("a")]);
  const thread = await start(w, { sandbox: "read-only", onApproval });
  await expect(thread.run("go")).rejects.toThrow(cause);
  expect(w.exists("a")).toBe(false);
});

test("a question goes to its handler", async ({ w }) => {
  const { requests } = await w.model([call("ask", {})]);
  const onQuestion = ({ options }) => options[0].label;
  await (await library(w, engineThatAsks(w)).start({ cwd: w.cwd, onQuestion })).run("go");
  expect(requests[1].output).toContain('"answers":{"db":["SQLite"]}');
});

test("the model gets a custom tool's value or error", async ({ w }) => {
  const { requests } = await w.model([[call("echo", { n: null }), call("fail", {}), call("echo", "{oops")]]);
  const tools = [tool("echo", (input) => input), tool("fail", () => Promise.reject(new Error("it is down")))];
  const { items } = await (await start(w, { tools })).run("go");
  expect(requests[0].body.tools).toContainEqual(expect.objectContaining({ name: "echo" }));
  expect(requests[1].outputs).toEqual([
    '{"n":null}',
    "fail failed: it is down",
    expect.stringContaining("parse"),
  ]);
  expect(items).toContainEqual(expect.objectContaining({ type: "toolCall", tool: "fail", status: "failed" }));
});

test("a tool's name must be legal and its own", async ({ w }) => {
  await w.model([]);
  const named = (...names) => start(w, { tools: names.map((name) => tool(name, () => "")) });
  await expect(named("a b")).rejects.toThrow("1 to 64 letters");
  await expect(named("a", "a")).rejects.toThrow("already a tool named a");
  await expect((await named("apply_patch")).run("go")).rejects.toThrow("already a tool named apply_patch");
});

test("a signal stops the turn and its tool, and the thread goes on", async ({ w }) => {
  await w.model([call("hang", {})]);
  let toolSignal;
  const hang = tool("hang", (_input, { signal }) => {
    toolSignal = signal;
    return new Promise(() => {});
  });
  const thread = await start(w, { tools: [hang] });
  const cancellation = new AbortController();
  const turn = thread.run("go", { signal: cancellation.signal });
  await until(() => toolSignal);
  await expect(thread.run("more")).rejects.toThrow("A turn is running");
  cancellation.abort(new Error("enough"));

  await expect(turn).rejects.toThrow("enough");
  expect(toolSignal.aborted).toBe(true);
  await expect(thread.run("go", { signal: cancellation.signal })).rejects.toThrow("enough");
  expect((await thread.run("again")).text).toBe("done");
});

sandboxTest("leaving a stream stops its command", async ({ w }) => {
  const marker = `sleep 7${process.pid}`;
  await w.model([shell(`echo started; ${marker}`, { yield_time_ms: 30_000 })]);
  const thread = await start(w);
  for await (const event of thread.stream("go")) if (event.type === "commandOutput") break;
  await until(() => processesWith(marker).length === 0);
  expect((await thread.run("again")).text).toBe("done");
});

test("closing ends a running turn, and a thread that is still opening", async ({ w }) => {
  const { requests } = await w.model([() => {}]);
  const threads = library(w);
  const turn = (await threads.start({ cwd: w.cwd })).run("go");
  await until(() => requests.length === 1);
  const opening = threads.start({ cwd: w.cwd });
  await threads.close();
  expect((await turn).status).toBe("interrupted");
  await expect((await opening).run("go")).rejects.toThrow("closed");
  await expect(threads.start({})).rejects.toThrow("closed");
});

test("failures are typed, and name their cause", async ({ w }) => {
  await w.model([refuse(400, { message: "the model is retired" }), say("not JSON")]);
  await expect(start(w, { sandboxMode: "read-only" })).rejects.toThrow('"sandboxMode" is unknown');
  await expect(start(w, { tools: [{ name: "a" }] })).rejects.toThrow('"tools.0.description" is missing');
  await expect(start(w, { cwd: w.path("gone") })).rejects.toThrow(TiroError);
  const thread = await start(w);
  await expect(thread.run(" ")).rejects.toThrow("The input is empty");
  await expect(thread.run(7)).rejects.toThrow("text or { image }");

  const failure = await thread.run("go").catch((error) => error);
  expect(failure).toBeInstanceOf(TurnError);
  expect(failure).toMatchObject({
    kind: "rejected",
    message: expect.stringContaining("the model is retired"),
  });
  await expect(thread.run("go", { outputSchema: { type: "object" } })).rejects.toMatchObject({
    kind: "invalidOutput",
  });
});
