import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { takingQueue } from "../../src/frontends/common/taking-queue.ts";
import { MessageQueue } from "../../src/store/details/queue.ts";
import { createEngine } from "../../src/wiring.ts";
import { storeThread } from "../store/rollouts.mjs";
import { refuse, say } from "../support/scripted-model.mjs";
import { openUi } from "../tui/support.ts";
import { text } from "./client.mjs";
import { heldStep, newWorld, openServer } from "./support.ts";

const lastRequest = ({ body }) => body.input.at(-1).content[0].text;

function queueOf(client, threadId) {
  const call = (name, params) => client.call(`thread/queue/${name}`, { threadId, ...params });
  return {
    call,
    add: async (words) =>
      (await call("add", { input: text(words), clientUserMessageId: words })).queuedSubmission.id,
    waiting: async () => (await call("list")).data.map(({ input }) => input[0].text),
  };
}

/** A thread whose first turn runs until it is released. */
async function busyThread(step = say("ok"), options = {}) {
  const held = heldStep(step);
  const opened = await openServer([held.step], options);
  const threadId = await opened.client.startThread();
  const turnId = await opened.client.startTurn(threadId, "first");
  await held.reached;
  return { ...opened, threadId, turnId, release: held.release, queue: queueOf(opened.client, threadId) };
}

async function turnsEnd(client, count) {
  for (let ended = 0; ended < count; ended++) await client.next("turn/completed");
}

test("each queued message gets a turn of its own, as it was last edited and ordered", async () => {
  const { client, model, queue, release } = await busyThread();
  const [a, b, c] = [await queue.add("a"), await queue.add("b"), await queue.add("c")];
  await queue.call("update", { queuedSubmissionId: a, input: text("a again") });
  expect(await queue.call("delete", { queuedSubmissionId: b })).toEqual({ deleted: true });
  expect(await queue.call("delete", { queuedSubmissionId: "../x" })).toEqual({ deleted: false });
  await expect(queue.call("reorder", { queuedSubmissionIds: [c, c] })).rejects.toThrow("exactly once");
  await queue.call("reorder", { queuedSubmissionIds: [c, a] });
  await expect(queue.call("start")).rejects.toThrow("active or pending turn");
  expect(await queue.waiting()).toEqual(["c", "a again"]);

  release();
  await turnsEnd(client, 3);
  expect(model.requests.map(lastRequest)).toEqual(["first", "c", "a again"]);
  const messages = client.heard("item/completed").filter(({ item }) => item.type === "userMessage");
  expect(messages.map(({ item }) => item.clientId)).toEqual([null, "c", "a"]);
  await expect(queue.call("start")).rejects.toThrow("queue is empty");
  expect(client.heard("thread/queue/changed")).toHaveLength(8);
});

test("after an interrupt the queue waits until it is started", async () => {
  const { client, model, queue, threadId, turnId } = await busyThread();
  await queue.add("a");
  await client.call("turn/interrupt", { threadId, turnId });
  await client.ended(turnId);
  const b = await queue.add("b");
  expect(await queue.waiting()).toEqual(["a", "b"]);

  const { turn } = await queue.call("start", { queuedSubmissionId: b });
  await client.ended(turn.id);
  await turnsEnd(client, 1);
  expect(model.requests.map(lastRequest)).toEqual(["first", "b", "a"]);
});

test("a failed turn does not stop the queue, but a message that cannot start does, and is kept", async () => {
  const top = "model_context_window = 20000";
  const { client, model, queue, release } = await busyThread(refuse(400, { message: "no" }), { top });
  await queue.add("a");
  const long = await queue.call("add", { input: text("word ".repeat(40_000)), clientUserMessageId: "long" });
  await queue.add("b");
  release();
  await client.next("warning", ({ message }) => /queue waits.*tokens.*--clear/.test(message));
  expect(model.requests.map(lastRequest)).toEqual(["first", "a"]);
  expect(await queue.waiting()).toHaveLength(2);

  await queue.call("delete", { queuedSubmissionId: long.queuedSubmission.id });
  await turnsEnd(client, 3);
  expect(model.requests.map(lastRequest)).toEqual(["first", "a", "b"]);
});

test("a stored thread's queue waits for it to be resumed, and goes with it", async () => {
  const { w, client, model } = await openServer();
  const [threadId, doomed] = [storeThread(w, 1).id, storeThread(w, 2).id];
  await queueOf(client, threadId).add("later");
  await expect(queueOf(client, threadId).call("start")).rejects.toThrow("Resume it");
  await queueOf(client, doomed).add("never");
  await client.call("thread/archive", { threadId: doomed });
  await expect(queueOf(client, doomed).add("more")).rejects.toThrow("archived");
  await client.call("thread/delete", { threadId: doomed });
  await expect(queueOf(client, await client.startThread({ ephemeral: true })).add("x")).rejects.toThrow(
    "ephemeral",
  );

  await client.call("thread/resume", { threadId });
  await turnsEnd(client, 1);
  expect(model.requests.map(lastRequest)).toEqual(["later"]);
  expect(fs.readdirSync(w.path("~/.tiro/details/queue"))).toEqual([]);
});

test("tiro queue reaches a thread that another process has open", async () => {
  const { w, client, model } = await openServer();
  const { id: threadId } = storeThread(w, 1);
  await client.call("thread/name/set", { threadId, name: "chores" });
  await client.call("thread/resume", { threadId });
  const run = await w.run(["queue", "--thread", "chores", "--message", "from outside", "--resume"]);
  expect(run.stdout).toMatch(new RegExp(`^Queued message \\S+ for thread ${threadId}\\.\\n$`));
  expect(run).toMatchObject({ code: 0, stderr: expect.stringContaining("No daemon is running") });
  await client.next("thread/queue/changed");
  await turnsEnd(client, 1);
  expect(model.requests.map(lastRequest)).toEqual(["from outside"]);
});

test("tiro queue --clear prints what it drops", async () => {
  const w = newWorld();
  const { id } = storeThread(w, 1);
  const queue = new MessageQueue(w.path("~/.tiro"), id);
  const message = queue.add(text("one\x1b[2J"), "c");
  const { stdout } = await w.run(["queue", "--thread", id, "--clear"]);
  expect(stdout).toContain(`${message.id}  one`);
  expect(stdout).not.toContain("\x1b");
  expect(queue.list()).toEqual([]);
});

test("a front end with a thread of its own takes the queue, after its own input", async () => {
  const w = newWorld();
  const model = await w.model([]);
  const { id } = storeThread(w, 1);
  const queue = new MessageQueue(w.path("~/.tiro"), id);
  const start = { type: "resume", query: { type: "named", idOrName: id } };
  const request = { start, ephemeral: false, isAttended: true, source: "cli" };
  const opened = await createEngine(w.env, w.root).startThread({ cwd: w.cwd }, request);
  const thread = takingQueue(opened, request, w.path("~/.tiro"));
  queue.add(text("waited"), "a");
  thread.submit({ type: "input", input: text("typed") });

  const afterTurns = [
    () => {},
    () => setImmediate(() => queue.add(text("late"), "b")),
    () => thread.submit({ type: "shutdown" }),
  ];
  for await (const event of thread.events) if (event.type === "turnCompleted") afterTurns.shift()();
  expect(model.requests.map(lastRequest)).toEqual(["typed", "waited", "late"]);
});

test("the terminal UI runs what was queued before it resumed, and what is queued while it is open", async () => {
  const w = newWorld();
  await w.model([say("First answer"), say("Second answer")]);
  const { id } = storeThread(w, 1);
  const queue = new MessageQueue(w.path("~/.tiro"), id);
  queue.add(text("waited"), "a");
  const ui = await openUi(w, ["resume", id]);
  await ui.sees("waited", "First answer");
  queue.add(text("came late"), "b");
  await ui.sees("came late", "Second answer");
  expect(queue.list()).toEqual([]);
});

test("a queue keeps the order that it is given", () => {
  const w = newWorld();
  const check = (order) => {
    const queue = new MessageQueue(w.path("~/.tiro"), "thread");
    const ids = order.map(() => queue.add(text("x"), "c").id);
    queue.reorder(order.map((index) => ids[index]));
    const last = queue.add(text("y"), "c").id;
    expect(queue.list().map(({ id }) => id)).toEqual([...order.map((index) => ids[index]), last]);
    queue.clear();
  };
  fc.assert(fc.property(fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }), check), { seed: 1, numRuns: 8 });
});
