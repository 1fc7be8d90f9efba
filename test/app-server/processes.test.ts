import fs from "node:fs";
import { expect, test } from "vitest";
import { sleeper } from "../remote/support.ts";
import { sandboxTest } from "../support/fixtures.ts";
import { call, say, sessionIn, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { openServer } from "./support.ts";

const UNCONFINED = { sandbox: "danger-full-access" };
const base64 = (words) => Buffer.from(words).toString("base64");

async function withProcesses(options) {
  const opened = await openServer([], options);
  const spawn = (script, more = {}, client = opened.client) =>
    client.call("process/spawn", {
      command: ["sh", "-c", script],
      processHandle: "p",
      cwd: opened.w.cwd,
      timeoutMs: null,
      ...more,
    });
  return { ...opened, spawn, exit: async () => (await opened.client.next("process/exited")).params };
}

test("a process runs with no sandbox and none of the keys, and its end brings its output", async () => {
  const { w, spawn, exit } = await withProcesses();
  await spawn('touch ~/outside; echo "$A$MOCK_KEY"; echo too long >&2; exit 3', {
    env: { A: "a" },
    outputBytesCap: 3,
  });
  expect(await exit()).toMatchObject({
    exitCode: 3,
    stdout: "a\n",
    stdoutCapReached: false,
    stderr: "too",
    stderrCapReached: true,
  });
  expect(w.exists("~/outside")).toBe(true);
  await spawn("sleep 600", { timeoutMs: 1 });
  expect((await exit()).exitCode).toBe(124);
});

sandboxTest(
  "where the machine forbids full access, a process is confined, and its client is told",
  async () => {
    const { w, client, spawn, exit } = await withProcesses({
      requirements: 'allowed_sandbox_modes = ["read-only"]',
    });
    await spawn("touch made");
    expect((await exit()).exitCode).toBe(1);
    expect(w.exists("made")).toBe(false);
    expect(client.heard("warning")).toMatchObject([
      { message: expect.stringContaining("runs in a sandbox") },
    ]);
  },
);

test("a process takes input, and belongs to the client that started it", async () => {
  const { client, connect, spawn, exit } = await withProcesses();
  await spawn("cat", { streamStdin: true, streamStdoutStderr: true });
  await expect(spawn("cat")).rejects.toThrow("Choose another id");
  const other = await connect().initialize();
  await expect(other.call("process/kill", { processHandle: "p" })).rejects.toThrow("No command");
  await client.call("process/writeStdin", { processHandle: "p", deltaBase64: base64("hi") });
  expect((await client.next("process/outputDelta")).params).toMatchObject({
    stream: "stdout",
    deltaBase64: base64("hi"),
  });
  await client.call("process/kill", { processHandle: "p" });
  expect(await exit()).toMatchObject({ exitCode: 137, stdout: "" });

  const endless = sleeper();
  await spawn(endless.cmd, {}, other);
  await until(endless.isRunning);
  other.connection.close();
  await until(() => !endless.isRunning());
});

test("what the model types into a command is told, with the id by which a client can end it", async () => {
  const type = (request) => call("write_stdin", { session_id: sessionIn(request), chars: "hi\n" });
  const { client } = await openServer([shell("cat", { tty: true, yield_time_ms: 250 }), type]);
  const threadId = await client.startThread(UNCONFINED);
  await client.turn(threadId);
  const { item } = client.heard("item/started").find(({ item }) => item.type === "commandExecution");
  const { id: itemId, processId } = item;
  expect(client.heard("item/commandExecution/terminalInteraction")).toMatchObject([
    { itemId, processId, stdin: "hi\n" },
  ]);
  expect(await client.call("thread/backgroundTerminals/terminate", { threadId, processId })).toEqual({
    terminated: true,
  });
});

test("while a client asks the user something, the model's wait for a command does not run out", async () => {
  const { client, model } = await openServer([shell("sleep 0.6; echo answered", { yield_time_ms: 250 })]);
  const threadId = await client.startThread(UNCONFINED);
  expect(await client.call("thread/increment_elicitation", { threadId })).toEqual({ count: 1, paused: true });
  await client.turn(threadId);
  expect(model.requests[1].output).toMatch(/exited with code 0.*answered/s);
  expect(await client.call("thread/decrement_elicitation", { threadId })).toEqual({
    count: 0,
    paused: false,
  });
  await expect(client.call("thread/decrement_elicitation", { threadId })).rejects.toThrow("already zero");
});

test("a held wait ends with the last hold, and with an interrupt", async () => {
  const endless = () => shell("echo up; sleep 600", { yield_time_ms: 250 });
  const { client, model } = await openServer([endless(), say("ok"), endless()]);
  const threadId = await client.startThread(UNCONFINED);
  for (const end of ["thread/decrement_elicitation", "turn/interrupt"]) {
    await client.call("thread/increment_elicitation", { threadId });
    const turnId = await client.startTurn(threadId);
    await client.next("item/commandExecution/outputDelta", (delta) => delta.turnId === turnId);
    await client.call(end, { threadId, turnId });
    await client.ended(turnId);
  }
  expect(model.requests[1].output).toContain("Process running");
});

test("each claim of a folder gets a new one, and follows no link unasked", async () => {
  const { w, client } = await openServer();
  const claim = (path, more) => client.call("fs/createUniqueDirectory", { path: w.path(path), ...more });
  const claims = await Promise.all([1, 2, 3].map(() => claim("a/b", { subdirectories: ["c"] })));
  expect(claims.map(({ path }) => path).sort()).toEqual(
    ["a/b", "a/b-2", "a/b-3"].map((name) => w.path(name)),
  );
  expect(w.exists("a/b-3/c")).toBe(true);
  await expect(claim("a/b", { subdirectories: ["../d"] })).rejects.toThrow("not a path");

  fs.symlinkSync("a", w.path("link"));
  await expect(claim("link/e")).rejects.toThrow("resolveSymlinksThrough");
  expect((await claim("link/e", { resolveSymlinksThrough: w.path("link") })).path).toBe(w.path("a/e"));
});
