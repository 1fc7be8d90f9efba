import { PassThrough } from "node:stream";
import { setTimeout as pause } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, vi } from "vitest";
import { LineSplitter } from "../../src/base/lines.ts";
import { Peer, SILENCE_SECONDS } from "../../src/environment/remote/peer.ts";
import { test } from "../support/fixtures.ts";
import { until } from "../support/world.mjs";

const DESCRIBE = { id: 1, method: "describe", params: { protocol: 1 } };
const OPEN = {
  id: 2,
  method: "open",
  params: {
    sandboxPolicy: { type: "dangerFullAccess" },
    permissions: { deniedPaths: [], deniedGlobs: [], writableGit: false },
    variableSettings: {},
    outputFolder: "00",
  },
};

function startServer(w) {
  const run = w.start(["exec-server"], { input: null });
  const send = (...lines) =>
    run.child.stdin.write(lines.map((line) => `${line.method ? JSON.stringify(line) : line}\n`).join(""));
  const whole = () => run.stdout.split("\n").slice(0, -1);
  const messages = () => whole().flatMap((line) => (line.startsWith("{") ? JSON.parse(line) : []));
  return { run, send, messages };
}

test("bad input gets an error, the connection lives, and a burst is answered in full", async ({ w }) => {
  const { run, send, messages } = startServer(w);
  const burst = Array.from({ length: 500 }, (_, index) => ({
    id: 100 + index,
    method: "exists",
    params: { path: `${w.cwd}/\u2028\r${index}` },
  }));
  send("{", "[]", { id: 3, method: "constructor" }, { id: 4, method: "read", params: { path: "relative" } });
  send({ id: 5, method: "exists", params: { path: "/" } }, { ...DESCRIBE, id: 6, params: { protocol: 2 } });
  send(DESCRIBE, { ...OPEN, id: 7, params: { ...OPEN.params, newRestriction: true } }, OPEN, ...burst);
  await until(() => messages().length === 509);

  const errorOf = (id) => messages().find((message) => message.id === id).error;
  expect(messages().filter(({ id, error }) => id === null && error)).toHaveLength(2);
  expect([3, 4, 5, 6, 7].map(errorOf)).toEqual(
    [/no method/, /at path/, /describe, and then open/, /protocol 1, not 2/, /newRestriction/].map(
      (pattern) => expect.stringMatching(pattern),
    ),
  );
  expect(messages().filter(({ result }) => result === false)).toHaveLength(500);
  run.child.stdin.end();
  expect((await run.done).code).toBe(0);
});

test.for(["pipe", "terminal"])(
  "a client that does not read holds up a %s, and loses nothing",
  async (io, { w }) => {
    const { run, send, messages } = startServer(w);
    const command = { argv: ["sh", "-c", "touch started; head -c 4000000 /dev/zero; touch finished"] };
    run.child.stdout.pause();
    send(DESCRIBE, OPEN, {
      id: 3,
      method: "spawn",
      params: { process: 1, command, cwd: w.cwd, variables: {}, io },
    });
    await until(() => w.exists("started"));
    await pause(300);
    expect(w.exists("finished")).toBe(false);

    run.child.stdout.resume();
    await until(() => run.stdout.slice(-200).includes('"exited"'));
    const chunks = messages().filter(({ method }) => method === "output");
    expect(chunks.reduce((sum, { params }) => sum + Buffer.byteLength(params.bytes, "base64"), 0)).toBe(
      4000000,
    );
  },
);

test("lines are the same however the stream is cut, and a long one is refused before it ends", () => {
  const line = fc.string({ unit: fc.constantFrom("a", "é", "\r", "\u2028"), maxLength: 12 });
  const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (lines, size) => {
    const seen = [];
    const splitter = new LineSplitter(16, {
      onLine: (bytes) => seen.push(bytes.toString()),
      onOverflow: () => seen.push(null),
    });
    const stream = Buffer.from([...lines, "x".repeat(17)].join("\n"));
    for (let start = 0; start < stream.length; start += size)
      splitter.push(stream.subarray(start, start + size));
    expect(seen).toEqual([...lines.map((text) => (Buffer.byteLength(text) > 16 ? null : text)), null]);
  });
  fc.assert(property, { seed: 1 });
});

test("heartbeats keep an idle connection, and their absence ends it", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const output = new PassThrough();
  const onSilence = vi.fn();
  const peer = new Peer({
    own: {},
    theirs: {},
    handlers: {},
    output,
    onSilence,
    onFault: expect.unreachable,
  });
  for (let round = 0; round < 10; round++) {
    vi.advanceTimersByTime(SILENCE_SECONDS * 500);
    peer.receive(output.read());
  }
  expect(onSilence).not.toHaveBeenCalled();
  vi.advanceTimersByTime(SILENCE_SECONDS * 2000);
  expect(onSilence).toHaveBeenCalled();
});
