import { createHmac } from "node:crypto";
import { once } from "node:events";
import { statSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { connectClient } from "../../src/frontends/app-server/remote-client.ts";
import { parseAddress } from "../../src/frontends/app-server/transport/address.ts";
import { listen } from "../../src/frontends/app-server/transport/listen.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { RpcClient, text } from "./client.mjs";
import { COMMAND_APPROVAL, ESCALATED, newWorld, openServer } from "./support.ts";

const ANY_PORT = "ws://127.0.0.1:0";
const NEW = { start: { type: "new" }, ephemeral: false, isAttended: true, source: "test" };
const bearer = (token) => ({ authorization: `Bearer ${token}` });

async function startListener(w, url, ...flags) {
  const run = w.start(["app-server", "--listen", url, ...flags]);
  await until(() => run.stderr.split("\n").length > 2 || run.code !== undefined);
  return Object.assign(run, { url: /Listening on (\S+)/.exec(run.stderr)?.[1] });
}

async function openListener(script) {
  const opened = await openServer(script);
  const listener = await listen(opened.server, parseAddress(ANY_PORT, {}), { admits: () => true });
  onTestFinished(() => listener.close());
  return { ...opened, url: listener.url };
}

async function dial(url, headers) {
  const socket = new WebSocket(url, { headers });
  await once(socket, "open");
  onTestFinished(() => socket.terminate());
  const client = new RpcClient((line) => socket.send(line));
  socket.on("message", (data) => client.receive(String(data)));
  return Object.assign(await client.initialize(), { socket });
}

/** Reads on to the next event of a type; with none, to the end. */
function reader(thread) {
  const events = thread.events[Symbol.asyncIterator]();
  return async (type) => {
    for (let step = await events.next(); !step.done; step = await events.next())
      if (step.value.type === type) return step.value;
    return undefined;
  };
}

test("a port needs the token and no origin, and SIGTERM lets the running turn end", async () => {
  const w = newWorld();
  await w.model([shell("true", ESCALATED), say("Finished")]);
  const run = await startListener(w, ANY_PORT);
  const file = w.path("~/.tiro/app-server-control/token");
  const token = w.read(file).trim();
  expect([statSync(file).mode & 0o777, run.stderr.includes(token)]).toEqual([0o600, false]);
  await expect(dial(run.url)).rejects.toThrow("401");
  await expect(connectClient(run.url, "wrong", w.env)).rejects.toThrow("needs its token");
  await expect(dial(run.url, { ...bearer(token), origin: "https://example.com" })).rejects.toThrow("403");
  await (await connectClient(run.url, undefined, w.env)).close();

  const client = await dial(run.url, bearer(token));
  const [busy, idle] = [await client.startThread(), await client.startThread()];
  const turnId = await client.startTurn(busy);
  const { id } = await client.next(COMMAND_APPROVAL);
  run.child.kill("SIGTERM");
  while ((await fetch(`${run.url.replace("ws", "http")}/readyz`)).status !== 503);
  await expect(client.startTurn(idle)).rejects.toThrow("shutting down");
  client.send({ id, result: { decision: "accept" } });
  expect(await client.ended(turnId)).toMatchObject({ status: "completed", items: [{ text: "Finished" }] });
  expect((await run.done).code).toBe(0);
});

test("a signed token must be genuine, current and meant for this server", async () => {
  const w = newWorld();
  const secret = "s".repeat(32);
  const flags = ["--ws-shared-secret-file", w.write("~/secret", secret), "--ws-audience", "us"];
  const { url } = await startListener(w, ANY_PORT, "--ws-auth", "signed-bearer-token", ...flags);
  const signed = (claims, key = secret) => {
    const parts = [{ alg: "HS256" }, { exp: Date.now() / 1000 + 600, aud: "us", ...claims }];
    const body = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    return bearer(`${body}.${createHmac("sha256", key).update(body).digest("base64url")}`);
  };
  await dial(url, signed({}));
  for (const headers of [signed({}, "other"), signed({ exp: 1 }), signed({ aud: "them" }), {}])
    await expect(dial(url, headers)).rejects.toThrow("401");
});

test("the unix socket is private, has one server, and outlives a killed one", async () => {
  const w = newWorld();
  const first = await startListener(w, "unix://");
  expect(statSync(first.url.slice("unix://".length)).mode & 0o777).toBe(0o600);
  expect((await w.run(["app-server", "--listen", "unix://"])).stderr).toContain("it is in use");
  first.child.kill("SIGKILL");
  await first.done;

  await startListener(w, "unix://");
  const client = await connectClient("unix://", undefined, w.env);
  expect(await client.request("readSetup", { config: { cwd: "." } })).toMatchObject({ cwd: w.cwd });
  await expect(client.request("nameThread", {})).rejects.toThrow("query is missing");
  await client.close();
});

test("a client that stops reading is dropped, and the others go on", async () => {
  const { url, client } = await openListener([say("Hello")]);
  const slow = await dial(url);
  const threadId = await slow.startThread();
  slow.socket.pause();
  const flood = { processId: "a", streamStdoutStderr: true, disableOutputCap: true, disableTimeout: true };
  void slow.ask("command/exec", { command: ["yes"], ...flood });
  expect((await client.turn(threadId)).status).toBe("completed");

  const pings = setInterval(() => slow.socket.ping(), 20);
  await once(slow.socket, "close").finally(() => clearInterval(pings));
  expect((await client.call("thread/loaded/list")).data).toEqual([threadId]);
});

test("Tiro's own protocol shares a thread and its approval with Codex's", async () => {
  const { w, url, client } = await openListener([shell("touch made", ESCALATED)]);
  const first = await connectClient(url, undefined, w.env);
  const thread = await first.startThread({ cwd: w.cwd }, NEW);
  const threadId = thread.info.id;
  const next = reader(thread);
  const bad = thread.submit({ type: "input", input: "go" });
  expect(await next("submissionRefused")).toMatchObject({ submissionId: bad });
  const submissionId = thread.submit({ type: "input", input: text("go") });
  const accepted = await next("inputAccepted");
  expect(accepted.submissionId).toBe(submissionId);
  await next("approvalRequested");
  await first.close();
  expect(await next()).toBeUndefined();

  await client.call("thread/resume", { threadId });
  await client.next(COMMAND_APPROVAL);
  const second = await connectClient(url, undefined, w.env);
  onTestFinished(() => second.close());
  const again = await second.startThread(
    { cwd: w.cwd },
    { ...NEW, start: { type: "resume", query: { type: "latest" } } },
  );
  const nextAgain = reader(again);
  const { request } = await nextAgain("approvalRequested");
  again.submit({ type: "answerApproval", requestId: request.id, answer: request.choices[0] });
  expect((await client.ended(accepted.turnId)).status).toBe("completed");
  expect(w.exists("made")).toBe(true);

  await again.request("configure", { settings: { model: "other" } });
  expect(again.info.model).toBe("other");
  again.submit({ type: "shutdown" });
  await nextAgain();
  expect((await client.call("thread/loaded/list")).data).toEqual([threadId]);
});
