import { describe, expect, onTestFinished, vi } from "vitest";
import { outputFor, textMessage } from "../../src/protocol/history.ts";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { ask, requestWith } from "./support.ts";
import { itemDone, overWebSocket, send, startServer } from "./websocket-server.ts";

const LITE = { slug: "gpt-6.3-astra" };
const created = (id) => ({ type: "response.created", response: { id } });
const ended = (type, id, fields = {}) => ({
  type,
  response: { id, usage: { input_tokens: 7, output_tokens: 3 }, ...fields },
});
const warmed = (socket) => send(socket, created("warm"), ended("response.completed", "warm"));
const inputTokensOf = ({ events }) => events.flatMap(({ usage }) => usage?.inputTokens ?? []);

/** So that no wait for the server runs out on a busy machine. */
function stopClock() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
}

describe("a warm-up", () => {
  test("sends the instructions and tools, and the first request only the rest", async () => {
    const { model, frames, upgrades } = await overWebSocket([warmed]);
    model.warmUp(requestWith({ history: [] }));
    await until(() => frames.length === 1);
    stopClock();
    const result = await ask(model);

    expect(frames[0]).toMatchObject({ generate: false, input: [{ role: "developer" }], tools: [{}] });
    expect(frames[1]).toMatchObject({ previous_response_id: "warm", input: [{ role: "user" }] });
    expect([frames[1].generate, upgrades.length, inputTokensOf(result)]).toEqual([undefined, 1, [7, 100]]);
  });

  test.each([
    ["answers", say("unasked")],
    ["refuses", (socket) => send(socket, { type: "error", status: 400, error: { message: "no" } })],
    ["hangs up on", (socket) => socket.terminate()],
  ])("that the server %s costs the first request nothing", async (_what, step) => {
    const { model, frames, posts } = await overWebSocket([step]);
    model.warmUp(requestWith({ history: [] }));
    await until(() => frames.length === 1);
    expect((await ask(model)).entries).toMatchObject([{ content: [{ text: "done" }] }]);
    expect([frames[1].previous_response_id, frames[1].input.length, posts.length]).toEqual([undefined, 2, 0]);
  });

  test("that gets no answer holds a request up for two seconds", async () => {
    const { model, frames, upgrades } = await overWebSocket([() => {}]);
    model.warmUp(requestWith({ history: [] }));
    await until(() => frames.length === 1);
    stopClock();
    const asked = ask(model);
    await vi.advanceTimersByTimeAsync(2000);
    expect([(await asked).outcome, upgrades.length]).toEqual(["completed", 2]);
  });

  test("is not sent after a request", async () => {
    const { model, frames } = await overWebSocket();
    const first = ask(model);
    model.warmUp(requestWith({ history: [] }));
    await first;
    await ask(model);
    expect(frames.map(({ generate }) => generate)).toEqual([undefined, undefined]);
  });

  test("ends with its model", async () => {
    const { model, frames, sockets } = await overWebSocket([() => {}]);
    model.warmUp(requestWith({ history: [] }));
    await until(() => frames.length === 1);
    model.close();
    await until(() => sockets.clients.size === 0);
    expect(frames).toHaveLength(1);
  });

  test.for([true, false])(
    "comes before the first input if the thread is attended: %s",
    async (isAttended, { w }) => {
      const { origin, frames } = await startServer(isAttended ? [warmed] : []);
      w.configure(`${origin}/v1`, { provider: "supports_websockets = true" });
      const client = await openClient(w, {}, { isAttended });
      if (isAttended) await until(() => frames.length === 1);
      expect(await client.run("go")).toEqual({ status: "completed" });
      expect(frames.map(({ generate }) => generate)).toEqual(isAttended ? [false, undefined] : [undefined]);
    },
  );
});

describe("a Lite response that is left after a call", () => {
  async function leaveAndGoOn(onInterrupt, options = LITE) {
    const begin = (socket) => send(socket, created("left"), itemDone(shell("ls")));
    const server = await overWebSocket([begin, onInterrupt], options);
    stopClock();
    const request = requestWith();
    const history = [...request.history];
    const stop = new AbortController();
    async function read() {
      for await (const { entry } of server.model.stream(request, stop.signal)) {
        history.push(entry, outputFor(entry, "ok"), textMessage("user", "more"));
        stop.abort(new Error("left"));
      }
    }
    await expect(read()).rejects.toThrow("left");
    const result = await ask(server.model, { history });
    expect(result.outcome).toBe("completed");
    return { ...server, result, last: server.frames.at(-1) };
  }
  const cutShort = ended("response.incomplete", "left", { incomplete_details: { reason: "interrupted" } });

  test("is drained and counted, and the next request builds on it", async () => {
    const accepted = { type: "response.interrupt.accepted", response_id: "left" };
    const { frames, last, upgrades, result } = await leaveAndGoOn((socket) =>
      send(socket, cutShort, accepted),
    );
    expect(frames[1]).toEqual({
      type: "response.interrupt",
      response_id: "left",
      mode: "discard_partial_items",
    });
    expect(last).toMatchObject({
      previous_response_id: "left",
      input: [{ type: "function_call_output" }, { role: "user" }],
    });
    expect([upgrades.length, inputTokensOf(result)]).toEqual([1, [7, 100]]);
  });

  test.each([
    ["finishes another call", [itemDone(shell("never run")), cutShort]],
    ["refuses the interrupt", [{ type: "response.interrupt.failed", error: { message: "no" } }]],
    ["had completed it", [ended("response.completed", "left")]],
  ])("is not built on if the server %s", async (_what, answer) => {
    const { last, result } = await leaveAndGoOn((socket) => send(socket, ...answer));
    expect(last.previous_response_id).toBeUndefined();
    expect(JSON.stringify([last, result])).not.toContain("never run");
  });

  test("is hung up on if the server goes on", async () => {
    const { last, upgrades } = await leaveAndGoOn(() => vi.advanceTimersByTime(2000));
    expect([last.previous_response_id, upgrades.length]).toEqual([undefined, 2]);
  });

  test("is only hung up on for another model", async () => {
    const { frames, upgrades } = await leaveAndGoOn(say("done"), {});
    expect([frames.length, upgrades.length]).toEqual([2, 2]);
  });
});

test("messages are compressed where the server agrees", async () => {
  const { model, sockets, frames } = await overWebSocket([say("ab".repeat(5000))]);
  sockets.options.perMessageDeflate = {};
  const { entries } = await ask(model, { history: [textMessage("user", "cd".repeat(50_000))] });
  const [socket] = sockets.clients;
  expect([entries[0].content[0].text.length, frames[0].input[1].content[0].text.length]).toEqual([
    10_000, 100_000,
  ]);
  expect([socket.extensions, socket._socket.bytesRead < 10_000]).toEqual(["permessage-deflate", true]);
});
