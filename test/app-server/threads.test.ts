import { expect, test } from "vitest";
import { say, shell } from "../support/scripted-model.mjs";
import { spawnServer } from "./client.mjs";
import { openServer } from "./support.ts";

const UNKNOWN = "01a2ad8e-cc36-75d9-9b7a-f79b80aa848e";
const idsOf = (entries) => entries.map(({ id }) => id);

async function threadOf(...prompts) {
  const opened = await openServer(() => say("ok"));
  const threadId = await opened.client.startThread();
  const turnIds = [];
  for (const prompt of prompts) turnIds.push((await opened.client.turn(threadId, prompt)).id);
  return { ...opened, threadId, turnIds };
}

test("a thread that its last client leaves is closed, and resumes with the same items", async () => {
  const { client, threadId, model } = await threadOf("first");
  const live = client.heard("item/completed").map(({ item }) => item);
  expect(await client.call("thread/unsubscribe", { threadId })).toEqual({ status: "unsubscribed" });
  await client.next("thread/closed");
  expect((await client.call("thread/loaded/list")).data).toEqual([]);
  await expect(client.startTurn(threadId)).rejects.toThrow(`thread not found: ${threadId}`);

  const resume = () => client.call("thread/resume", { threadId });
  const [resumed] = await Promise.all([resume(), resume()]);
  expect(resumed.thread.turns[0].items).toEqual(live);
  await client.turn(threadId, "second");
  expect(model.requests.at(-1).said("user")).toMatch(/first[\s\S]*second/);
});

test("turns and items come in pages, from either end", async () => {
  const { client, threadId, turnIds } = await threadOf("a", "b", "c");
  const first = await client.call("thread/turns/list", { threadId, limit: 2 });
  const rest = await client.call("thread/turns/list", { threadId, cursor: first.nextCursor });
  expect(idsOf([...first.data, ...rest.data])).toEqual(turnIds.toReversed());
  expect(rest.nextCursor).toBeNull();

  const { itemsBackwardsCursor: cursor } = await client.call("thread/resume", {
    threadId,
    excludeTurns: true,
  });
  await client.turn(threadId, "d");
  const { data } = await client.call("thread/items/list", {
    threadId,
    cursor,
    sortDirection: "desc",
    limit: 2,
  });
  expect(data).toMatchObject([{ turnId: turnIds[2] }, { item: { content: [{ text: "c" }] } }]);
  await expect(client.call("thread/items/list", { threadId, cursor: "x" })).rejects.toThrow("invalid cursor");
});

test("a fork keeps the turns up to the named one", async () => {
  const { client, threadId, turnIds } = await threadOf("a", "b", "c");
  const { thread } = await client.call("thread/fork", { threadId, lastTurnId: turnIds[1] });
  expect([thread.forkedFromId, idsOf(thread.turns)]).toEqual([threadId, turnIds.slice(0, 2)]);
});

test("reverting and rolling back take turns out of the conversation", async () => {
  const { client, threadId, turnIds, model } = await threadOf("alpha", "beta", "gamma");
  await client.call("thread/revert", { threadId, beforeTurnId: turnIds[2] });
  const { thread } = await client.call("thread/rollback", { threadId, numTurns: 1 });
  expect(idsOf(thread.turns)).toEqual([turnIds[0]]);
  await client.turn(threadId, "delta");
  expect(
    model.requests
      .at(-1)
      .said("user")
      .match(/alpha|beta|gamma|delta/g),
  ).toEqual(["alpha", "delta"]);
});

test("a loaded thread can be named, archived, brought back and deleted", async () => {
  const { w, client, threadId } = await threadOf("fix the parser");
  const listed = async (filter) => (await client.call("thread/list", filter)).data;
  await client.call("thread/name/set", { threadId, name: "Parser" });
  expect(await listed({ cwd: w.cwd, modelProviders: [] })).toMatchObject([
    { id: threadId, name: "Parser", preview: "fix the parser", status: { type: "idle" } },
  ]);
  await client.call("thread/archive", { threadId });
  expect([await listed(), idsOf(await listed({ archived: true }))]).toEqual([[], [threadId]]);
  await client.call("thread/unarchive", { threadId });
  expect(idsOf(await listed({ searchTerm: "parser" }))).toEqual([threadId]);
  await client.call("thread/delete", { threadId });
  expect(w.rollouts()).toEqual([]);
});

test("a thread that is missing, or open in another process, is refused in the words that clients match", async () => {
  const { w, client, threadId } = await threadOf("a");
  await expect(client.call("thread/resume", { threadId: UNKNOWN })).rejects.toThrow(
    "no rollout found for thread id",
  );
  const other = await spawnServer(w);
  await expect(other.call("thread/resume", { threadId })).rejects.toThrow("already has an active writer");
  other.child.stdin.end();
  expect(await other.exited).toBe(0);
});

test("injected messages and the user's own commands reach the model", async () => {
  const { client, threadId, model } = await threadOf();
  const items = [{ type: "message", role: "user", content: [{ type: "input_text", text: "remember this" }] }];
  await client.call("thread/inject_items", { threadId, items });
  await client.call("thread/shellCommand", { threadId, command: "echo $((6 * 7))" });
  await client.next("turn/completed");
  expect(client.heard("item/completed")).toMatchObject([{ item: { source: "userShell" } }]);
  await client.turn(threadId);
  expect(model.requests[0].said("user")).toMatch(/remember this[\s\S]*42/);
});

test("a turn tells of its diff, and reverting it restores the files only when asked to", async () => {
  const { w, client } = await openServer([shell("echo one > a.txt"), say("ok"), shell("echo two > b.txt")]);
  const threadId = await client.startThread();
  const first = await client.turn(threadId);
  expect(client.heard("turn/diff/updated").at(-1).diff).toContain("+one");
  const second = await client.turn(threadId);

  await client.call("thread/revert", { threadId, beforeTurnId: second.id, restoreFiles: true });
  await client.call("thread/revert", { threadId, beforeTurnId: first.id });
  expect([w.exists("a.txt"), w.exists("b.txt")]).toEqual([true, false]);
});

test("a resumed thread goes on with its last model, unless the client names one or its provider is gone", async () => {
  const { client, threadId, model } = await threadOf("a");
  async function reopen(params) {
    await client.call("thread/unsubscribe", { threadId });
    return client.call("thread/resume", { threadId, ...params });
  }
  const usual = await reopen();
  await client.turn(threadId, "b", { model: "second" });
  expect((await reopen({ modelProvider: usual.modelProvider })).model).toBe("second");
  expect((await reopen({ config: { model: "third" } })).model).toBe("third");
  expect((await reopen()).model).toBe("second");

  const config = { "model_providers.passing": { name: "passing", base_url: model.url } };
  await reopen({ config, modelProvider: "passing", model: "fourth" });
  await client.turn(threadId, "c");
  expect(await reopen({ config })).toMatchObject({ model: "fourth", modelProvider: "passing" });
  expect(await reopen()).toMatchObject({ model: usual.model, modelProvider: usual.modelProvider });
});

test("methods for what Tiro does not have say so", async () => {
  const { client, threadId } = await threadOf();
  const enablement = { unheard_of: true };
  expect(await client.call("experimentalFeature/enablement/set", { enablement })).toEqual({ enablement: {} });
  const inProject = client.call("thread/metadata/update", { threadId, projectId: "mine" });
  await expect(inProject).rejects.toThrow("project not found");
  await expect(client.call("mcpServer/event/stream/start", { threadId })).rejects.toThrow("hosted apps");
  await expect(client.call("thread/prediction/request", { threadId })).rejects.toMatchObject({
    code: -32601,
  });
  await client.call("windowsSandbox/setupStart", { mode: "elevated" });
  expect(client.heard("windowsSandbox/setupCompleted")).toMatchObject([{ success: false }]);
});

test("every client hears that a thread is loaded again, and its summary is found by its path", async () => {
  const { client, connect, threadId } = await threadOf("first");
  await client.call("thread/unsubscribe", { threadId });
  await client.next("thread/closed");
  const other = await connect().initialize();
  const { thread } = await client.call("thread/resume", { threadId });
  expect(other.heard("thread/status/changed")).toEqual([{ threadId, status: { type: "idle" } }]);
  const { summary } = await other.call("getConversationSummary", { rolloutPath: thread.path });
  expect(summary).toMatchObject({ conversationId: threadId, preview: "first" });
});
