import { once } from "node:events";
import { Duplex } from "node:stream";
import { expect, test } from "vitest";
import WebSocket from "ws";
import { storeThread } from "../store/rollouts.mjs";
import { say } from "../support/scripted-model.mjs";
import { RpcClient } from "./client.mjs";
import { heldStep, newWorld } from "./support.ts";

function daemonIn(w) {
  let pid;
  // A test that fails must not leave it running.
  w.defer(() => pid && process.kill(pid, "SIGKILL"));
  return async (...words) => {
    const run = await w.run(["app-server", "daemon", ...words]);
    const report = JSON.parse(run.stdout || "{}");
    pid = report.pid;
    return { ...report, code: run.code, stderr: run.stderr };
  };
}

async function throughProxy(w) {
  const { child } = w.start(["app-server", "proxy"], { input: null });
  child.stdout.removeAllListeners("data").setEncoding("latin1");
  const stream = new Duplex({ read() {}, write: (chunk, _encoding, done) => child.stdin.write(chunk, done) });
  child.stdout.on("data", (chunk) => stream.push(chunk, "latin1"));
  const socket = new WebSocket("ws://localhost", { createConnection: () => stream });
  await once(socket, "open");
  const client = new RpcClient((line) => socket.send(line));
  socket.on("message", (data) => client.receive(String(data)));
  return Object.assign(await client.initialize(), { exited: once(child, "exit") });
}

test("a daemon runs a queued message with its own flags, and is stopped after the turn", async () => {
  const w = newWorld();
  const daemon = daemonIn(w);
  const held = heldStep(say("ok"));
  const model = await w.model([held.step]);
  const { id: threadId } = storeThread(w, 1);

  const started = await daemon("start", "-c", "developer_instructions=Be brief");
  expect(started).toMatchObject({
    status: "started",
    socketPath: w.path("~/.tiro/app-server-control/app-server-control.sock"),
  });
  await w.run(["queue", "--thread", threadId, "--message", "do it", "--resume", "--remote", "unix://"]);
  await held.reached;
  expect(model.requests[0].said("developer")).toContain("Be brief");
  expect(await daemon("start")).toMatchObject({
    status: "alreadyRunning",
    pid: started.pid,
    runningTurns: 1,
  });

  const client = await throughProxy(w);
  await client.call("thread/resume", { threadId, excludeTurns: true });
  const stopping = w.start(["app-server", "daemon", "stop"]);
  await once(stopping.child.stderr, "data");
  held.release();
  expect((await client.next("turn/completed")).params.turn.status).toBe("completed");
  expect(JSON.parse((await stopping.done).stdout).status).toBe("stopped");
  expect(await client.exited).toEqual([0, null]);
  expect(await daemon("status")).toMatchObject({ status: "notRunning", code: 0 });
});

test("a daemon that cannot start says why, and nothing else starts one", async () => {
  const w = newWorld();
  const daemon = daemonIn(w);
  await w.model([]);
  expect(await daemon("start", "-c", "sandbox_mode=open")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("sandbox_mode"),
  });
  expect(await daemon("version")).toMatchObject({ code: 1, stderr: expect.stringContaining("daemon start") });
});
