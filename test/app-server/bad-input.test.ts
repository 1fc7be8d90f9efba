import fc from "fast-check";
import { expect, test } from "vitest";
import { LineSplitter } from "../../src/base/lines.ts";
import { MAX_MESSAGE_BYTES, MAX_OPEN_REQUESTS } from "../../src/frontends/app-server/limits.ts";
import { METHODS } from "../../src/frontends/app-server/methods/all.ts";
import { until } from "../support/world.mjs";
import { spawnServer, text } from "./client.mjs";
import { newWorld, openServer } from "./support.ts";

test("each kind of bad message gets an error, and the connection lives", async () => {
  const { client, connect } = await openServer();
  await expect(connect().call("thread/list")).rejects.toThrow("Not initialized");
  await expect(client.initialize()).rejects.toThrow("Already initialized");
  await expect(client.call("constructor")).rejects.toThrow("unknown variant `constructor`");
  await expect(client.call("turn/start", { input: [] })).rejects.toThrow("missing field `threadId`");
  await expect(client.call("thread/start", { cwd: 7 })).rejects.toThrow("`cwd` must be string");
  await expect(client.call("thread/start", { cwd: "/no/such" })).rejects.toThrow("/no/such");
  await expect(client.call("review/start")).rejects.toMatchObject({ code: -32600 });

  client.messages.length = 0;
  for (const line of ["{", "[]", "null", '{"id":"x"}', '{"id":9,"result":1}', '{"method":"initialized"}'])
    client.connection.receive(line);
  expect(client.messages.map(({ id, error }) => [id, error.code])).toEqual([
    [null, -32700],
    [null, -32600],
    [null, -32600],
    ["x", -32600],
  ]);
  expect((await client.call("thread/list")).data).toEqual([]);
});

test("a request that is nested without end is refused, and the thread stays usable", async () => {
  const { client } = await openServer();
  const threadId = await client.startThread();
  const items = `[{"type":"other","a":${"[".repeat(20_000)}${"]".repeat(20_000)}}]`;
  client.connection.receive(
    `{"id":"x","method":"thread/inject_items","params":{"threadId":"${threadId}","items":${items}}}`,
  );
  expect(client.messages.at(-1)).toMatchObject({
    id: "x",
    error: { message: expect.stringMatching(/500 levels/) },
  });
  expect((await client.call("thread/read", { threadId })).thread.id).toBe(threadId);
});

test("no method takes wrong parameters for a fault of its own", async () => {
  const { client } = await openServer();
  const threadId = await client.startThread();
  const odd = { threadId, input: [{ type: "text" }], limit: -1, cwd: [], command: [], name: null, op: 1 };
  for (const method of Object.keys(METHODS))
    for (const params of [7, odd])
      expect((await client.ask(method, params)).error?.code, method).not.toBe(-32603);
});

test("input past the limit is refused before it changes any setting", async () => {
  const { client } = await openServer();
  const threadId = await client.startThread();
  const { error } = await client.ask("turn/start", {
    threadId,
    model: "x",
    input: text("a".repeat(1_048_577)),
  });
  expect(error).toMatchObject({
    code: -32602,
    data: { input_error_code: "input_too_large", actual_chars: 1_048_577 },
  });
  expect(client.heard("thread/settings/updated")).toEqual([]);
});

test("in a burst every request gets one answer", async () => {
  const { client } = await openServer();
  const burst = Array.from({ length: MAX_OPEN_REQUESTS + 500 }, () => client.ask("thread/loaded/list", {}));
  const answers = await Promise.all(burst);
  expect(answers.filter(({ result }) => result).length).toBeGreaterThanOrEqual(MAX_OPEN_REQUESTS);
  expect(answers.filter(({ error }) => error && error.code !== -32001)).toEqual([]);
  expect(client.messages.length).toBe(answers.length + 1);
});

test("lines split on the newline byte only, wherever the chunks end", () => {
  const line = fc.string({ unit: fc.constantFrom("a", "\r", "\u2028", "\u0085", "é", "😀"), maxLength: 12 });
  const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (tails, size) => {
    const sent = tails.map((tail) => `x${tail}`);
    const got = [];
    const splitter = new LineSplitter(16, {
      onLine: (read) => got.push(read.toString()),
      onOverflow: () => got.push(null),
    });
    const bytes = Buffer.from(sent.map((each) => `${each}\n`).join(""));
    for (let at = 0; at < bytes.length; at += size) splitter.push(bytes.subarray(at, at + size));
    expect(got).toEqual(sent.map((each) => (Buffer.byteLength(each) > 16 ? null : each)));
  });
  fc.assert(property, { seed: 1 });
});

test("on stdio an endless line is refused before it ends, and the last request is answered after EOF", async () => {
  const client = await spawnServer(newWorld());
  client.child.stdin.write(Buffer.alloc(MAX_MESSAGE_BYTES + 1, "x"));
  await until(() => client.messages.length === 2);
  client.child.stdin.end('rest\n{"id":"last","method":"thread/list"}');
  expect(await client.exited).toBe(0);
  expect(client.messages.slice(1)).toMatchObject([
    { error: { message: expect.stringContaining("at most") } },
    { id: "last", result: { data: [] } },
  ]);
});
