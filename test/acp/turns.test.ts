import { expect } from "vitest";
import { PNG, sandboxTest, test } from "../support/fixtures.ts";
import { call, patch, refuse, say, shell } from "../support/scripted-model.mjs";
import { processesWith, until } from "../support/world.mjs";
import { engineThatAsks } from "./questions.ts";
import { engineOf, openEditor, pick } from "./support.ts";

const READ_ONLY = { top: 'sandbox_mode = "read-only"' };
const escalated = (cmd) =>
  shell(cmd, { sandbox_permissions: "require_escalated", justification: "to write" });

sandboxTest("the official client completes a turn with an approval against tiro acp", async ({ w }) => {
  await w.model([escalated("echo made > made.txt; echo hi"), say("Made it.")], READ_ONLY);
  const run = w.start(["acp"], { input: null });
  // The test's own reader wants bytes.
  const stdout = run.child.stdout.map((text) => Buffer.from(text));
  const editor = await openEditor(w, { child: { stdin: run.child.stdin, stdout } });
  const { sessionId } = await editor.open();

  expect(await editor.prompt(sessionId, "go")).toMatchObject({
    stopReason: "end_turn",
    usage: { totalTokens: 220 },
  });
  expect(w.read("made.txt")).toBe("made\n");
  const [{ toolCall, options }] = editor.asked;
  expect(toolCall).toMatchObject({ status: "pending", title: "echo made > made.txt; echo hi" });
  expect(toolCall.content[0].content.text).toContain("to write");
  expect(new Set(options.map(({ kind }) => kind))).toEqual(
    new Set(["allow_once", "allow_always", "reject_once"]),
  );
  expect(new Set(options.map(({ optionId }) => optionId)).size).toBe(options.length);
  expect(editor.toolCalls()).toMatchObject([
    {
      toolCallId: toolCall.toolCallId,
      kind: "execute",
      status: "completed",
      content: [{ content: { text: "```\nhi\n```" } }],
    },
  ]);
  expect(editor.textOf("agent_message_chunk")).toBe("Made it.");

  run.child.stdin.end();
  expect(await run.done).toMatchObject({ code: 0, stderr: "" });
});

test("shows thoughts, plans, diffs and usage", async ({ w }) => {
  w.write("a.txt", "1\n2\n3\n4\n5\n6\n");
  const thought = { type: "reasoning", id: "r1", summary: [{ type: "summary_text", text: "Hm." }] };
  const plan = call("update_plan", { plan: [{ step: "Edit", status: "in_progress" }] });
  const edit = patch("*** Update File: a.txt", "@@", "-6", "+six", "*** Add File: b.txt", "+b");
  await w.model([[thought, plan], edit], { top: "tools.update_plan.enabled = true" });
  const editor = await openEditor(w);
  await editor.prompt((await editor.open()).sessionId, "go");

  expect(editor.textOf("agent_thought_chunk")).toBe("Hm.");
  expect(editor.ofKind("plan")).toMatchObject([{ entries: [{ content: "Edit", status: "in_progress" }] }]);
  expect(editor.toolCalls()).toMatchObject([
    {
      kind: "edit",
      title: "Edit a.txt, b.txt",
      status: "completed",
      locations: [{ path: w.path("a.txt"), line: 3 }, { path: w.path("b.txt") }],
      content: [
        { type: "diff", oldText: "3\n4\n5\n6\n", newText: "3\n4\n5\nsix\n" },
        { type: "diff", oldText: null, newText: "b\n" },
      ],
    },
  ]);
  expect(editor.ofKind("usage_update").at(-1).used).toBeGreaterThan(0);
});

test.for([
  ["a refusal", () => pick("decline"), "end_turn"],
  ["an option that was not offered", () => pick("always-allow-host"), "end_turn"],
  ["an error", () => Promise.reject(new Error("no window")), "end_turn"],
  ["a cancelled request", () => ({ outcome: { outcome: "cancelled" } }), "cancelled"],
])("%s approves nothing", async ([, permit, stopReason], { w }) => {
  await w.model([patch("*** Add File: new.txt", "+x")], READ_ONLY);
  const editor = await openEditor(w, { permit });
  expect(await editor.prompt((await editor.open()).sessionId, "go")).toMatchObject({ stopReason });
  expect(editor.asked[0].toolCall.content[1]).toMatchObject({ type: "diff", newText: "x\n" });
  expect(editor.toolCalls()).toMatchObject([{ status: "failed" }]);
  expect(w.exists("new.txt")).toBe(false);
});

sandboxTest.for([
  ["a terminal", { _meta: { terminal_output: true } }, (update) => update._meta?.terminal_output?.data],
  ["text", {}, (update) => update.content?.[0]?.content?.text],
])("streams a command's output as %s, and cancel stops it", async ([, capabilities, outputOf], { w }) => {
  const marker = `sleep 9${process.pid}`;
  await w.model([shell(`echo started; ${marker}`, { yield_time_ms: 30_000 })]);
  const editor = await openEditor(w, { capabilities });
  const { sessionId } = await editor.open();
  const turn = editor.prompt(sessionId, "go");
  await until(() => editor.updates.some((update) => outputOf(update)?.includes("started")));
  await editor.agent.notify("session/cancel", { sessionId });

  expect(await turn).toMatchObject({ stopReason: "cancelled" });
  await until(() => processesWith(marker).length === 0);
  expect(await editor.prompt(sessionId, "again")).toMatchObject({ stopReason: "end_turn" });
  expect(editor.toolCalls()).toMatchObject([{ status: "failed" }]);
});

sandboxTest("an editor's terminal shows the end of an output that is too long to stream", async ({ w }) => {
  await w.model([shell("seq 200000; echo the end", { yield_time_ms: 30_000 })]);
  const editor = await openEditor(w, { capabilities: { _meta: { terminal_output: true } } });
  await editor.prompt((await editor.open()).sessionId, "go");
  const shown = editor.updates.map((update) => update._meta?.terminal_output?.data ?? "").join("");
  expect([shown.slice(0, 4), shown.slice(-15)]).toEqual(["1\n2\n", "200000\nthe end\n"]);
});

test("a prompt that waits for its goal's next turn ends when the session closes first", async ({ w }) => {
  const engine = engineOf(w);
  const start = engine.startThread.bind(engine);
  // Closed as the turn ends, the thread never starts the turn that the goal has asked for.
  engine.startThread = async (...request) => {
    const thread = await start(...request);
    const push = thread.events.push.bind(thread.events);
    thread.events.push = (event) => {
      if (event.type === "turnCompleted") thread.submit({ type: "shutdown" });
      push(event);
    };
    return thread;
  };
  await w.model([]);
  const editor = await openEditor(w, { engine });
  const { sessionId } = await editor.open();
  const prompt = editor.prompt(sessionId, "/goal Ship");
  await until(() => w.decisions().some(({ outcome }) => outcome === "continued"));
  await editor.agent.request("session/close", { sessionId });
  expect(await prompt).toHaveProperty("stopReason");
});

test("the model gets images, links and embedded resources", async ({ w }) => {
  const { requests } = await w.model([]);
  const editor = await openEditor(w);
  await editor.prompt((await editor.open()).sessionId, [
    { type: "text", text: "Compare " },
    { type: "resource_link", name: "a b", uri: "file:///src/a%20b.ts" },
    { type: "text", text: " with " },
    { type: "resource", resource: { uri: "file:///src/c.md#L1:2", text: "```\nunsaved" } },
    { type: "image", mimeType: "image/png", data: PNG.toString("base64") },
  ]);
  expect(requests[0].said("user")).toContain("Compare `/src/a b.ts` with `/src/c.md#L1:2`");
  expect(requests[0].said("user")).toContain("````\n```\nunsaved\n````");
  expect(requests[0].text).toContain("data:image/png;base64,");
});

test("a failed turn is an error with the cause, and the session goes on", async ({ w }) => {
  await w.model([refuse(400, { message: "the model is retired" })]);
  const editor = await openEditor(w);
  const { sessionId } = await editor.open();
  await expect(editor.prompt(sessionId, "go")).rejects.toThrow("the model is retired");
  await expect(editor.prompt(sessionId, " ")).rejects.toThrow("the prompt is empty");
  expect(await editor.prompt(sessionId, "go")).toMatchObject({ stopReason: "end_turn" });
});

test("slash commands are listed and run, and a path is not one", async ({ w }) => {
  const { requests } = await w.model([]);
  const editor = await openEditor(w, { engine: engineThatAsks(w) });
  const { sessionId } = await editor.open();
  for (const text of ["/shout it", "/explain this", "/etc/hosts is odd", "/compact"])
    await editor.prompt(sessionId, text);

  expect(editor.ofKind("available_commands_update")[0].availableCommands).toMatchObject([
    { name: "compact" },
    { name: "review" },
    { name: "shout", input: { hint: "TEXT" } },
    { name: "explain" },
  ]);
  expect(editor.textOf("agent_message_chunk")).toContain("```text\nIT\n```");
  expect(requests[1].said("user")).toMatch(/Explain this\.\n\/etc\/hosts is odd$/);
  expect(editor.toolCalls()).toMatchObject([{ kind: "think", status: "completed" }]);
});

test.for([
  [{ elicitation: { form: {} } }, '"answers":{"db":["Postgres"]}'],
  [{}, "cannot show this question"],
])("a question is a form where the editor has %j", async ([capabilities, told], { w }) => {
  const { requests } = await w.model([call("ask", {})]);
  const fill = () => ({ action: "accept", content: { db: "Postgres" } });
  const editor = await openEditor(w, { engine: engineThatAsks(w), capabilities, fill });
  await editor.prompt((await editor.open()).sessionId, "go");
  expect(requests[1].output).toContain(told);
});
