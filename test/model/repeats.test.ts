import { expect, test } from "vitest";
import { outputFor, textMessage } from "../../src/protocol/history.ts";
import { chat, finish, say, shell, streamItems } from "../support/scripted-model.mjs";
import { ANTHROPIC, message, messageEvents, text, thinking, toolUse } from "./messages-server.ts";
import { ask, attempt, CHAT, frames, scripted } from "./support.ts";
import { overWebSocket } from "./websocket-server.ts";

const HI = textMessage("user", "hi");
const LS = shell("ls");
const chatCall = (index) => ({
  tool_calls: [{ index, id: "a", function: { name: "exec_command", arguments: '{"cmd":"ls"}' } }],
});
const cutAfter = (items) => (_request, response) => {
  streamItems(response, items);
  finish(response, { incomplete_details: { reason: "max_output_tokens" } }, "response.incomplete");
};
const answered = (calls) => [...calls, ...calls.map((call) => outputFor(call, "ok"))];

test.each([
  ["Responses", [LS, LS], {}],
  ["Chat", chat([chatCall(0), chatCall(1)]), CHAT],
  ["Anthropic", message([toolUse("a"), toolUse("a")]), ANTHROPIC],
])("%s: a call that one response has twice is passed on once", async (_wire, step, options) => {
  const { entries, events } = await attempt(step, options);
  expect(entries).toHaveLength(1);
  expect(events.filter(({ ruling }) => ruling?.outcome === "dropped")).toHaveLength(1);
});

test.each([
  ["Responses", cutAfter([LS]), [LS], {}],
  ["Chat", chat([chatCall(0), { tool_calls: [{ index: 1, id: "b" }] }], "length"), chat([chatCall(0)]), CHAT],
  ["Anthropic", message([toolUse("a"), text("And")], "max_tokens"), message([toolUse("a")]), ANTHROPIC],
])("%s: replays of a failed response neither run nor end the turn", async (_wire, cut, replay, options) => {
  const { model } = await scripted([cut, replay, replay, replay], options);
  const first = await ask(model, { history: [HI] });
  const history = [HI, ...answered(first.entries.filter((entry) => entry.call_id))];
  expect([first.outcome, history.length]).toEqual(["truncated", 3]);
  for (const _replay of [1, 2]) {
    const { entries, events } = await ask(model, { history });
    expect([entries, events.at(-1)]).toEqual([[], { type: "completed", endTurn: false }]);
  }
  // Some servers number their calls afresh, so in another turn it is a new call.
  const later = await ask(model, { history: [...history, textMessage("user", "again")] });
  expect(later.entries).toHaveLength(1);
  expect(later.entries[0].call_id).not.toBe(history[1].call_id);
});

const DRAWN = { ...LS, call_id: "call_Qx81mZpLk20dWe5rTy7u" };

test("a call that succeeded is dropped when it comes again, but only with an id that was drawn for it", async () => {
  const named = { ...LS, name: "getPullRequestStatus", call_id: "functions.getPullRequestStatus:0" };
  const history = [HI, ...answered([LS, named, DRAWN])];
  const { entries, events } = await attempt([DRAWN], {}, { history });
  expect([entries, events.at(-1)]).toEqual([[], { type: "completed", endTurn: false }]);
  for (const call of [LS, named, { ...shell("pwd"), call_id: DRAWN.call_id }])
    expect((await attempt([call], {}, { history })).entries).toHaveLength(1);
});

test.each([
  ["Chat", (id) => chat([{ tool_calls: [{ ...chatCall(0).tool_calls[0], id }] }]), CHAT],
  ["Anthropic", (id) => message([toolUse(id)]), ANTHROPIC],
])("%s: so it is too, and a call with a short id gets another", async (_wire, reply, options) => {
  async function idsOfSecond(id) {
    const { model } = await scripted([reply(id), reply(id)], options);
    const history = [HI, ...answered((await ask(model, { history: [HI] })).entries)];
    return (await ask(model, { history })).entries.map((entry) => entry.call_id);
  }
  expect(await idsOfSecond(DRAWN.call_id)).toEqual([]);
  expect(await idsOfSecond("a")).toEqual([expect.stringMatching(/^call_/)]);
});

test("a server that makes its ids from the calls can repeat one, once it has insisted", async () => {
  const { model } = await scripted(() => [DRAWN]);
  const counts = [];
  while (counts.length < 5)
    counts.push((await ask(model, { history: [HI, ...answered([DRAWN])] })).entries.length);
  expect(counts).toEqual([0, 0, 0, 1, 1]);
});

test("different calls with one id, or with none, get ids of their own", async () => {
  const calls = [LS, { ...shell("pwd"), call_id: LS.call_id }, { ...shell("id"), call_id: "" }];
  const ids = (await attempt(calls)).entries.map((entry) => entry.call_id);
  expect(new Set([...ids, ""]).size).toBe(4);
});

test("a WebSocket's server is not asked to continue from an id that Tiro has replaced", async () => {
  const { model, frames: sent } = await overWebSocket([[LS, { ...shell("pwd"), call_id: LS.call_id }]]);
  const { entries } = await ask(model, { history: [HI] });
  await ask(model, { history: [HI, ...answered(entries)] });
  expect(sent[1].previous_response_id).toBeUndefined();
});

test("a stored history goes out with no id twice, and each result with its call", async () => {
  const thought = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "blob" };
  const history = [HI, thought, ...answered([LS]), thought, ...answered([LS, LS])];
  const input = (await attempt(say("ok"), {}, { history })).request.body.input.slice(2);
  const callIds = (type) => input.filter((item) => item.type === type).map((item) => item.call_id);
  expect(input.flatMap((item) => item.id ?? [])).toEqual(["rs_1", LS.id]);
  expect(new Set(callIds("function_call")).size).toBe(3);
  expect(callIds("function_call_output")).toEqual(callIds("function_call"));
});

test("an id that a rewind has freed is sent as it is", async () => {
  const { model, requests } = await scripted([]);
  await ask(model, { history: [HI, ...answered([LS])] });
  await ask(model, { history: [HI, say("No."), textMessage("user", "do"), ...answered([LS])] });
  expect(requests[1].body.input.at(-2)).toEqual(LS);
});

test.each(["a", undefined])(
  "a whole Chat call with the id %s is one call, though it comes twice",
  async (id) => {
    const delta = { tool_calls: [{ ...chatCall(0).tool_calls[0], id }] };
    expect((await attempt(chat([delta, delta]), CHAT)).entries).toMatchObject([
      { arguments: '{"cmd":"ls"}' },
    ]);
  },
);

test("a message that is finished twice is one message", async () => {
  const hello = say("Hello");
  expect((await attempt([hello, hello, say("Hello")])).entries).toHaveLength(2);
});

test("a block that Anthropic's wire starts twice is one block", async () => {
  const events = messageEvents([thinking("hm", "sig"), toolUse("a")]).flatMap((event) =>
    event.type === "content_block_start" ? [event, event] : [event],
  );
  expect((await attempt(frames(...events), ANTHROPIC)).entries).toMatchObject([
    { encrypted_content: "sig" },
    { arguments: '{"cmd":"ls"}' },
  ]);
});
