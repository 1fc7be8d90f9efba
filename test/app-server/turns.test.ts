import { expect, test } from "vitest";
import { call, patch, refuse, say, sendData, shell } from "../support/scripted-model.mjs";
import { processesWith, until } from "../support/world.mjs";
import { text } from "./client.mjs";
import { COMMAND_APPROVAL, ESCALATED, openServer } from "./support.ts";

const completed = (client, type) =>
  client.heard("item/completed").flatMap(({ item }) => (item.type === type ? [item] : []));
const itemIds = (client, method) => client.heard(method).map(({ item }) => item.id);

/** A response that says a word and never ends. */
const stalled = (_request, response) => {
  const item = { type: "message", id: "msg_open", role: "assistant", content: [] };
  sendData(response, { type: "response.output_item.added", output_index: 0, item });
  sendData(response, { type: "response.output_text.delta", output_index: 0, item_id: item.id, delta: "So" });
};

test("a plain turn comes in Codex's order, each answer before its notifications", async () => {
  const { client } = await openServer([say("Hello")]);
  const turn = await client.turn(await client.startThread(), "hi", { clientUserMessageId: "mine" });

  const order = client.messages.map(({ id, method, params }) =>
    [method ?? `= ${client.methods.get(id)}`, params?.item?.type ?? params?.status?.type].join(" ").trim(),
  );
  expect(order.filter((line) => line !== "warning")).toEqual([
    "= initialize",
    "= thread/start",
    "thread/started",
    "= turn/start",
    "thread/status/changed active",
    "turn/started",
    "item/started userMessage",
    "item/completed userMessage",
    "item/started agentMessage",
    "item/agentMessage/delta",
    "item/completed agentMessage",
    "thread/tokenUsage/updated",
    "thread/readState/changed",
    "thread/status/changed idle",
    "turn/completed",
  ]);
  expect(turn).toMatchObject({ status: "completed", items: [{ text: "Hello" }] });
  expect(completed(client, "userMessage")).toMatchObject([{ clientId: "mine" }]);
});

test.each([
  ["accept", { result: { decision: "accept" } }, "completed", "completed"],
  ["decline", { result: { decision: "decline" } }, "declined", "completed"],
  ["cancel", { result: { decision: "cancel" } }, "declined", "interrupted"],
  ["an unknown decision", { result: { decision: "sure" } }, "declined", "completed"],
  ["an error", { error: { code: 1, message: "no handler" } }, "declined", "completed"],
])("a command's approval answered with %s", async (_name, reply, itemStatus, turnStatus) => {
  const { w, client } = await openServer([shell("touch made", ESCALATED)]);
  const turnId = await client.startTurn(await client.startThread({ sandbox: "read-only" }));
  const { id, params } = await client.next(COMMAND_APPROVAL);
  expect(params.command).toContain("touch made");
  client.send({ id, ...reply });

  expect((await client.ended(turnId)).status).toBe(turnStatus);
  expect(completed(client, "commandExecution")).toMatchObject([{ id: params.itemId, status: itemStatus }]);
  expect(client.heard("serverRequest/resolved")).toMatchObject([{ requestId: id }]);
  expect(w.exists("made")).toBe(itemStatus === "completed");
});

test("a command whose approval is interrupted has been declined, and has not failed", async () => {
  const { client } = await openServer([shell("touch made", ESCALATED)]);
  const threadId = await client.startThread({ sandbox: "read-only" });
  const turnId = await client.startTurn(threadId);
  await client.next(COMMAND_APPROVAL);
  await client.call("turn/interrupt", { threadId, turnId });
  await client.ended(turnId);
  expect(completed(client, "commandExecution")).toMatchObject([{ status: "declined" }]);
});

test("a patch accepted for the session is not asked about again", async () => {
  const { w, client } = await openServer([
    patch("*** Add File: a.txt", "+one"),
    patch("*** Update File: a.txt", "@@", "-one", "+two"),
  ]);
  const turnId = await client.startTurn(await client.startThread({ sandbox: "read-only" }));
  await client.answer("item/fileChange/requestApproval", { decision: "acceptForSession" });
  await client.ended(turnId);
  expect(w.read("a.txt")).toBe("two\n");
});

test("a turn survives its client, and the approval goes to whoever resumes", async () => {
  const { w, client, connect } = await openServer([shell("touch made", ESCALATED)]);
  const threadId = await client.startThread({ sandbox: "read-only" });
  const turnId = await client.startTurn(threadId);
  await client.next(COMMAND_APPROVAL);
  client.connection.close();

  const [second, third, bystander] = await Promise.all([1, 2, 3].map(() => connect().initialize()));
  const { thread } = await second.call("thread/resume", { threadId });
  await third.call("thread/resume", { threadId });
  expect(thread.status).toEqual({ type: "active", activeFlags: ["waitingOnApproval"] });
  expect(thread.turns).toMatchObject([{ status: "inProgress", items: [{}, { status: "inProgress" }] }]);

  await second.answer(COMMAND_APPROVAL, { decision: "accept" });
  await third.next("serverRequest/resolved");
  await third.answer(COMMAND_APPROVAL, { decision: "cancel" });
  expect((await third.ended(turnId)).status).toBe("completed");
  expect(w.exists("made")).toBe(true);
  expect(bystander.heard("item/completed")).toEqual([]);
  expect(bystander.heard("thread/status/changed").at(-1)).toEqual({ threadId, status: { type: "idle" } });
});

test("an interrupt stops the running command, and its item completes first", async () => {
  const marker = `sleep 600.${process.pid}`;
  const { client } = await openServer([shell(`echo begun; ${marker}`, { yield_time_ms: 30_000 })]);
  const threadId = await client.startThread({ sandbox: "danger-full-access" });
  const turnId = await client.startTurn(threadId);
  await client.next("item/commandExecution/outputDelta");

  await expect(client.call("turn/interrupt", { threadId, turnId: "x" })).rejects.toThrow(
    "expected active turn",
  );
  await client.call("turn/interrupt", { threadId, turnId });
  expect((await client.ended(turnId)).status).toBe("interrupted");
  expect(itemIds(client, "item/completed")).toEqual(itemIds(client, "item/started"));
  await until(() => processesWith(marker).length === 0);
  await expect(client.call("turn/interrupt", { threadId, turnId })).rejects.toThrow(
    "no active turn to interrupt",
  );
});

test("steering cuts a message short, which still completes, and a newcomer gets its text so far", async () => {
  const { client, model, connect } = await openServer([stalled, say("Changed")]);
  const threadId = await client.startThread();
  const turnId = await client.startTurn(threadId);
  await client.next("item/agentMessage/delta");
  const { thread } = await (await connect().initialize()).call("thread/resume", { threadId });
  expect(thread.turns[0].items.at(-1).text).toBe("So");

  const steer = (expectedTurnId) =>
    client.call("turn/steer", { threadId, expectedTurnId, input: text("wait") });
  await expect(steer("other")).rejects.toThrow(`expected active turn id \`other\` but found \`${turnId}\``);
  expect(await steer(turnId)).toEqual({ turnId });
  await client.ended(turnId);
  expect(completed(client, "agentMessage").map((item) => item.text)).toEqual(["So", "Changed"]);
  expect(model.requests[1].said("user")).toContain("wait");
});

test("a turn's settings stay for later turns, and a bad one changes nothing", async () => {
  const { client, model } = await openServer();
  const config = { "tools.update_plan.enabled": false, model_verbosity: null, from_the_future: 1 };
  const threadId = await client.startThread({ developerInstructions: "Be terse.", config });
  const additionalContext = { tab: { kind: "application", value: "main.ts is open" } };
  await client.turn(threadId, "one", {
    model: "other",
    effort: "high",
    sandboxPolicy: { type: "readOnly" },
    additionalContext,
  });
  await expect(client.startTurn(threadId, "x", { approvalPolicy: "often" })).rejects.toThrow(
    "approval_policy",
  );
  await client.turn(threadId, "two");

  expect(JSON.stringify(client.heard("warning"))).toContain("from_the_future");
  const last = model.requests.at(-1);
  expect(last.body).toMatchObject({ model: "other", reasoning: { effort: "high" } });
  expect(last.said("developer")).toContain("main.ts is open");
  expect(last.said("developer")).toContain("Be terse.");
  expect(last.body.tools.map(({ name }) => name)).not.toContain("update_plan");
  expect(client.heard("thread/settings/updated")).toMatchObject([
    { threadSettings: { model: "other", sandboxPolicy: { type: "readOnly" } } },
  ]);
});

test("starting a thread that may write does not make its project trusted", async () => {
  const { w, client } = await openServer([], { trust: null });
  const before = w.read("~/.codex/config.toml");
  const started = await client.call("thread/start", { cwd: w.cwd, sandbox: "workspace-write" });
  expect(started.sandbox.type).toBe("workspaceWrite");
  expect([w.read("~/.codex/config.toml"), w.exists("~/.tiro/config.toml")]).toEqual([before, false]);
});

test("a client's own tool is called, and its answer reaches the model", async () => {
  const { client, model } = await openServer([call("tickets__find", { id: 7 })]);
  const tools = [{ type: "function", name: "find", description: "Finds.", inputSchema: { type: "object" } }];
  const threadId = await client.startThread({
    dynamicTools: [{ type: "namespace", name: "tickets", tools }],
  });
  const turnId = await client.startTurn(threadId);
  const contentItems = [{ type: "inputText", text: "It is open" }];
  const asked = await client.answer("item/tool/call", { success: true, contentItems });
  await client.ended(turnId);
  expect(asked).toMatchObject({ namespace: "tickets", tool: "find", arguments: { id: 7 } });
  expect(model.requests[1].output).toBe("It is open");
  expect(client.heard("serverRequest/resolved")).toEqual([]);
});

test("a model's failure fails the turn, and the thread goes on", async () => {
  const { client } = await openServer([refuse(401, { message: "bad key" })]);
  const threadId = await client.startThread();
  const { error } = await client.turn(threadId);
  expect(error.codexErrorInfo).toEqual({ httpConnectionFailed: { httpStatusCode: 401 } });
  expect(client.heard("error")).toMatchObject([{ error, willRetry: false }]);
  expect(client.heard("thread/status/changed").at(-1).status.type).toBe("systemError");
  expect((await client.turn(threadId)).status).toBe("completed");
});
