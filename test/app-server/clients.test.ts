import { expect, test } from "vitest";
import { Connection } from "../../src/frontends/app-server/connection.ts";
import { MAX_BACKLOG_BYTES } from "../../src/frontends/app-server/limits.ts";
import { Server } from "../../src/frontends/app-server/server.ts";
import { call, say } from "../support/scripted-model.mjs";
import { RpcClient } from "./client.mjs";
import { openServer } from "./support.ts";

const TOOL_CALL = "item/tool/call";
const DONE = { success: true, contentItems: [] };

test("only the client that brought a tool is asked to run it, until it leaves", async () => {
  const { client, connect } = await openServer([call("ring", {}), call("ring", {}), say("ok")]);
  const threadId = await client.startThread({
    dynamicTools: [{ name: "ring", inputSchema: { type: "object" } }],
  });
  const watcher = await connect().initialize();
  const turnId = await client.startTurn(threadId);
  const first = await client.next(TOOL_CALL);
  await watcher.call("thread/resume", { threadId });
  client.send({ id: first.id, result: DONE });
  const second = await client.next(TOOL_CALL);
  expect(watcher.heard(TOOL_CALL)).toEqual([]);

  client.connection.close();
  expect(await watcher.answer(TOOL_CALL, DONE)).toEqual(second.params);
  expect((await watcher.ended(turnId)).status).toBe("completed");
});

test("a long item does not get its client dropped, but a growing backlog does", () => {
  let backlog = 0;
  function send(text) {
    backlog += text.length;
  }
  const link = { send, backlogBytes: () => backlog, drop() {} };
  const connection = new Connection(link, () => {});
  connection.client = { mutedMethods: new Set() };
  const item = "x".repeat(MAX_BACKLOG_BYTES * 0.6);
  for (const params of [{ item }, { item }, {}]) connection.notify("any", params);
  expect(connection.closed.aborted).toBe(false);

  backlog += MAX_BACKLOG_BYTES + 1;
  connection.notify("any", {});
  expect(connection.closed.aborted).toBe(true);
});

test("a request that never ends gets an answer, and does not keep the server from stopping", async () => {
  const engine = { request: () => new Promise(() => {}) };
  const server = new Server({ engine, homes: { tiro: "/" }, config: { cwd: "/" } });
  const client = new RpcClient((line) => connection.receive(line));
  const connection = server.connect({ send: (line) => client.receive(line), backlogBytes: () => 0 });
  await client.initialize();
  const reading = client.ask("thread/read", { threadId: "01a2ad8e-cc36-75d9-9b7a-f79b80aa848e" });
  await server.stop();
  expect((await reading).error.message).toContain("shut down before this was done");
});
