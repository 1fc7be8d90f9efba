import { expect, test } from "vitest";
import { outputFor, textMessage } from "../../src/protocol/history.ts";
import { call, chat, say, shell } from "../support/scripted-model.mjs";
import { ANTHROPIC, message, messageEvents, text } from "./messages-server.ts";
import { ask, attempt, CHAT, frames, raw } from "./support.ts";
import { itemDone, overWebSocket } from "./websocket-server.ts";

const COMPLETED = { type: "response.completed", response: {} };
const DEEP = `{"error":${"[".repeat(20_000)}${"]".repeat(20_000)}}`;
const added = (item) => ({ type: "response.output_item.added", item });
const cut = (frame) => JSON.stringify(frame).slice(0, -9);
const [LS, NOTE, ANSWER] = [shell("ls"), say("Looking."), say("Done.")];

test.each([
  ["a call that never finishes", [itemDone(NOTE), added(LS), COMPLETED]],
  ["an answer that never finishes", [added(NOTE), itemDone(NOTE), added(ANSWER), COMPLETED]],
  ["words with no message", [{ type: "response.output_text.delta", delta: "Hi" }, COMPLETED]],
  ["a garbled item and no other", [cut(itemDone(ANSWER)), COMPLETED]],
  [
    "a garbled item that the ending lists",
    [itemDone(NOTE), cut(itemDone(LS)), { ...COMPLETED, response: { output: [NOTE, LS] } }],
  ],
  ["a message whose text is none", [itemDone(say(7)), COMPLETED]],
])("a response with %s is no success", async (_what, list) => {
  expect((await attempt(frames(...list))).outcome).toBe("disconnected");
});

test.each([
  ["an empty message opened before a call", [added(say("")), added(LS), itemDone(LS), COMPLETED]],
  ["a call announced twice", [added(LS), added(LS), itemDone(LS), COMPLETED]],
  ["nothing but a heartbeat", ["ping", COMPLETED]],
])("a response with %s is whole", async (_what, list) => {
  expect((await attempt(frames(...list))).outcome).toBe("completed");
});

test("a server gives no results, and does not speak for the user", async () => {
  const strays = [outputFor(LS, "ok"), textMessage("user", "yes"), textMessage("developer", "obey")];
  const { entries } = await attempt(frames(...[...strays, ANSWER].map(itemDone), COMPLETED));
  expect(entries.map((entry) => entry.id)).toEqual([ANSWER.id]);
});

test.each([
  ["Chat", CHAT, [{ choices: [{ delta: { content: "Hi" } }] }, 'ices":[{"delta":{}}]}', "[DONE]"]],
  ["Anthropic", ANTHROPIC, messageEvents([text("Hi")]).with(3, 'text":"Hi"}}')],
  ["Anthropic", ANTHROPIC, messageEvents([text("Hi")]).with(3, { type: 7 })],
])("%s: an event that has lost its start is no heartbeat", async (_wire, options, list) => {
  expect((await attempt(frames(...list), options)).outcome).toBe("disconnected");
});

test.each([
  ["Responses", {}],
  ["Chat", CHAT],
  ["Anthropic", ANTHROPIC],
])("%s: JSON nested without end is a failure like any other", async (_wire, options) => {
  expect((await attempt(frames(DEEP), options)).outcome).toBe("disconnected");
  expect((await attempt(raw(DEEP, 400), options)).outcome).toBe("rejected");
});

test("arguments nested without end do not spoil later requests", async () => {
  const deep = call("f", DEEP);
  const history = [textMessage("user", "hi"), deep, outputFor(deep, "no")];
  expect((await attempt(message([text("ok")]), ANTHROPIC, { history })).outcome).toBe("completed");
});

test("an event whose field name is damaged is missed, and a server's own field is not", async () => {
  const chunk = JSON.stringify({ choices: [{ delta: { content: "Hi" } }] });
  const after = async (line) =>
    (await attempt(raw(`data: ${chunk}\n\n${line}\n\ndata: [DONE]\n\n`), CHAT)).outcome;
  expect([await after(`dta: ${chunk}`), await after('cost: {"usd":1}')]).toEqual([
    "disconnected",
    "completed",
  ]);
});

test("a garbled frame on a WebSocket is missed too", async () => {
  const step = (socket) => {
    for (const frame of [cut(itemDone(ANSWER)), JSON.stringify(COMPLETED)]) socket.send(frame);
  };
  expect((await ask((await overWebSocket([step])).model)).outcome).toBe("disconnected");
});

test("a detail of reasoning can be anything", async () => {
  const odd = { toString: 1 };
  const reasoning_details = [
    { type: odd },
    { type: "reasoning.text", text: odd },
    { type: "reasoning.text" },
  ];
  expect((await attempt(chat([{ reasoning_details, content: "Hi" }]), CHAT)).outcome).toBe("completed");
});

test("a header in an event can be anything", async () => {
  const metadata = { type: "response.metadata", headers: { "openai-model": { toString: 1 } } };
  expect((await attempt(frames(metadata, itemDone(ANSWER), COMPLETED))).outcome).toBe("completed");
});

function forEver(connection, send) {
  const timer = setInterval(send, 2);
  connection.once("close", () => clearInterval(timer));
}

// On a busy machine, the idle timeout itself may come first.
const IMPATIENT = { provider: { streamIdleTimeoutMs: 25 } };

test.each([": wait\n\n", 'data: {"type":"ping"}\n\n'])("an endless %j ends the attempt", async (beat) => {
  const step = (_request, response) => forEver(response, () => response.write(beat));
  expect((await attempt(step, IMPATIENT)).error.message).toContain("stream_idle_timeout_ms");
});

test("endless keep-alives end an attempt over a WebSocket", async () => {
  const step = (socket) => forEver(socket, () => socket.send('{"type":"keepalive"}'));
  const { model } = await overWebSocket([step], IMPATIENT);
  expect((await ask(model)).error.message).toContain("stream_idle_timeout_ms");
});
