import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { finish, say, shell, streamItems } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { ask, attempt, CHAT, listen, open, raw, requestWith, scripted } from "./support.ts";

function answer(response) {
  streamItems(response, [say("ok")]);
  finish(response);
}

/** Lets a finished response hand its connection back, as the tool calls between two steps do. */
async function settle() {
  for (let turn = 0; turn < 3; turn++) await nextTurn();
}

test("steps share one connection, and close() ends it", async () => {
  const { origin, sockets } = await listen((_request, response) => answer(response));
  const { model } = await open(origin);
  for (let step = 0; step < 3; step++) {
    expect((await ask(model)).outcome).toBe("completed");
    await settle();
  }
  expect(sockets.length).toBe(1);
  model.close();
  await until(() => sockets[0].destroyed);
});

test("a kept-alive connection that the server has dropped costs no failure", async () => {
  const used = new Set();
  let drops = 0;
  const { origin } = await listen(({ socket }, response) => {
    if (used.has(socket)) {
      drops += 1;
      socket.destroy();
    } else {
      used.add(socket);
      answer(response);
    }
  });
  const { model } = await open(origin);
  await ask(model);
  await settle();
  expect([(await ask(model)).outcome, drops]).toEqual(["completed", 1]);
});

test("a new connection that is dropped is a failure, with no silent retry", async () => {
  const { origin, sockets } = await listen(({ socket }) => socket.destroy());
  const { model } = await open(origin);
  expect([(await ask(model)).outcome, sockets.length]).toEqual(["unavailable", 1]);
});

test("a server that is down is named", async () => {
  const { origin, server } = await listen(() => {});
  await new Promise((closed) => server.close(closed));
  const { outcome, error } = await ask((await open(origin)).model);
  expect(outcome).toBe("unavailable");
  expect(error.message).toMatch(
    /\/responses got no answer: .*ECONNREFUSED.*Check that the server is running/,
  );
});

test("https to a plain server says what to change", async () => {
  const { port } = await listen(() => {});
  const { outcome, error } = await ask((await open(`https://127.0.0.1:${port}`)).model);
  expect(outcome).toBe("rejected");
  expect(error.message).toContain("start its URL with http://");
});

test("a call that arrived before the connection broke is delivered", async () => {
  const result = await attempt((_request, response) => {
    streamItems(response, [shell("ls")]);
    response.write("\n", () => response.destroy());
  });
  expect(result).toMatchObject({ outcome: "disconnected", entries: [{ name: "exec_command" }] });
});

test.each([
  ["before the head", () => {}],
  ["in mid-stream", (_request, response) => streamItems(response, [])],
])("silence %s ends the attempt", async (_when, step) => {
  const { outcome, error } = await attempt(step, { provider: { streamIdleTimeoutMs: 100 } });
  expect(["unavailable", "disconnected"]).toContain(outcome);
  expect(error.message).toMatch(/0\.1 s.*stream_idle_timeout_ms/);
});

test("a completed response need not end its body", async () => {
  const { outcome } = await attempt((_request, response) => {
    response.write('data: {"type":"response.completed","response":{}}\n\n');
  });
  expect(outcome).toBe("completed");
});

test("an abort before the answer throws its reason and hangs up", async () => {
  const stop = new AbortController();
  const reason = new Error("interrupted");
  const { origin, sockets } = await listen(() => stop.abort(reason));
  const { model } = await open(origin);
  expect((await ask(model, {}, stop.signal)).error).toBe(reason);
  await until(() => sockets[0].destroyed);
});

test("after an abort no further call is yielded, even one that had arrived", async () => {
  const { model } = await scripted([[shell("one"), shell("two")]]);
  const stop = new AbortController();
  const events = model.stream(requestWith(), stop.signal)[Symbol.asyncIterator]();
  await events.next();
  stop.abort(new Error("interrupted"));
  await expect(events.next()).rejects.toThrow("interrupted");
});

test("a reader that leaves early hangs up", async () => {
  const { origin, sockets } = await listen((_request, response) => streamItems(response, [say("on and on")]));
  const { model } = await open(origin);
  for await (const _event of model.stream(requestWith(), new AbortController().signal)) break;
  await once(sockets[0], "close");
  expect(sockets[0].destroyed).toBe(true);
});

test.each(["data: ", "{"])("an oversized answer that starts %j is refused", async (start) => {
  const { outcome, error } = await attempt(raw(start + "x".repeat(17 * 1024 * 1024)));
  expect(outcome).toBe("disconnected");
  expect(error.message).toContain("more than 16 MB");
});

const TEXT = "héllo 世界 🙂";
const STREAMS = [
  [
    "Responses",
    {},
    [
      { type: "response.output_text.delta", delta: TEXT },
      { type: "response.output_item.done", item: say(TEXT) },
      { type: "response.output_item.done", item: shell(TEXT) },
      { type: "response.completed", response: { usage: { input_tokens: 1, output_tokens: 2 } } },
    ],
  ],
  [
    "Chat",
    CHAT,
    [
      { choices: [{ delta: { content: TEXT } }] },
      {
        choices: [
          { delta: { tool_calls: [{ id: "a", function: { name: "f", arguments: `{"x":"${TEXT}"}` } }] } },
        ],
      },
      { choices: [{ finish_reason: "tool_calls" }], usage: { prompt_tokens: 1, completion_tokens: 2 } },
    ],
  ],
];

test.each(STREAMS)("%s gives the same events however its bytes are cut", async (_wire, options, stream) => {
  let chunks = [];
  const { model } = await scripted(async (_request, response) => {
    for (const chunk of chunks) {
      response.write(chunk);
      await nextTurn();
    }
    response.end();
  }, options);
  async function eventsOf(newline, cuts) {
    const lines = stream.flatMap((frame) => [": comment", `data: ${JSON.stringify(frame)}`, ""]);
    const bytes = Buffer.from(`\uFEFF${lines.join(newline)}${newline}`);
    const ends = [...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length];
    chunks = ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
    return (await ask(model)).events.map(({ itemId: _random, ...event }) => event);
  }

  const expected = await eventsOf("\n", []);
  expect(expected).toMatchObject([
    { delta: TEXT },
    { type: "entry" },
    { type: "entry" },
    {},
    { type: "completed" },
  ]);
  const everyByte = Array.from({ length: 1000 }, (_, index) => index);
  const cuts = fc.array(fc.nat(1000), { maxLength: 60, size: "max" });
  const isAlike = fc.asyncProperty(fc.constantFrom("\n", "\r\n", "\r"), cuts, async (newline, at) => {
    expect(await eventsOf(newline, at)).toEqual(expected);
  });
  await fc.assert(isAlike, { seed: 1, numRuns: 60, examples: [["\r\n", everyByte]] });
});
