import { expect, test } from "vitest";
import { said, storeThread } from "../store/rollouts.mjs";
import { say, shell } from "../support/scripted-model.mjs";
import { text } from "./client.mjs";
import { COMMAND_APPROVAL, ESCALATED, heldStep, openServer } from "./support.ts";

test("a sample sees the thread with its cached prompt, and leaves no trace in it", async () => {
  const { w, client, model } = await openServer([
    say("one"),
    say("A title"),
    shell("touch made"),
    say("other"),
  ]);
  const threadId = await client.startThread({ sandbox: "danger-full-access" });
  const { id: expectedTurnId } = await client.turn(threadId);
  const sample = (more) =>
    client.call("thread/sample", { threadId, expectedTurnId, prompt: "Name it", ...more });
  expect(await sample({ stream: true })).toMatchObject({
    sourceTurnId: expectedTurnId,
    text: "A title",
    inputTokens: 100,
  });
  expect(client.heard("thread/sample/textDelta")).toEqual([
    { requestId: client.methods.size, delta: "A title" },
  ]);
  const [step, asked] = model.requests.map(({ body }) => body);
  expect(asked.tools).toEqual(step.tools);
  expect(asked.input.slice(0, step.input.length)).toEqual(step.input);

  expect((await sample()).text).toBeNull();
  await sample({ model: "small" });
  expect(model.requests[3].body.model).toBe("small");
  await client.turn(threadId);
  expect(model.requests[4].text).not.toContain("Name it");
  expect(w.exists("made")).toBe(false);
  await expect(sample()).rejects.toThrow("latest finished turn");
});

test("a sample of a running turn gives each call a result, and can be cancelled", async () => {
  const held = heldStep(say("late"));
  const { client, model } = await openServer([shell("true", ESCALATED), held.step]);
  const threadId = await client.startThread({ sandbox: "read-only" });
  const params = { threadId, expectedTurnId: await client.startTurn(threadId), prompt: "How far?" };
  await client.next(COMMAND_APPROVAL);
  await expect(client.call("thread/sample", params)).rejects.toThrow("allowInProgressTurn");
  const answer = client.ask("thread/sample", { ...params, allowInProgressTurn: true });
  const requestId = client.methods.size;
  await held.reached;
  expect(model.requests[1].outputs).toHaveLength(1);
  await client.call("thread/sample/cancel", { requestId });
  expect((await answer).error.message).toBe("thread/sample was cancelled.");
});

test("a streamed search tells each thread as it is found, and can be cancelled", async () => {
  const { w, client } = await openServer();
  const body = (words) => said("user", "task") + said("assistant", words);
  const ids = [`${"😀".repeat(200)}!needle`, "hay", "needle too"].map(
    (words, number) => storeThread(w, number, { body: body(words) }).id,
  );
  const found = ({ data }) => data.map(({ thread }) => thread.id);
  expect(found(await client.call("thread/search/stream", { searchTerm: "needle" }))).toEqual([
    ids[2],
    ids[0],
  ]);
  expect(client.heard("thread/search/partial").flatMap(found)).toEqual([ids[2], ids[0]]);

  const { data } = await client.call("thread/search", { searchTerm: "NEEDLE" });
  expect(data.map(({ snippet }) => snippet)).toEqual(["needle too", `${"😀".repeat(24)}!needle`]);

  for (const method of ["thread/search", "thread/search/stream"]) {
    const answer = client.ask(method, { searchTerm: "needle" });
    await client.call(`${method}/cancel`, { requestId: client.methods.size });
    expect((await answer).error.message).toBe(`${method} was cancelled.`);
  }
});

test("occurrences are literal, in any case, and have their ranges in their snippets", async () => {
  const { client } = await openServer([
    [say("a.b", { phase: "commentary" }), say(`${"😀".repeat(40)}İ A.B axb`)],
  ]);
  const threadId = await client.startThread();
  const { id } = await client.turn(threadId, "find a.b");
  const page = (cursor) =>
    client.call("thread/searchOccurrences", { threadId, searchTerm: "a.B", limit: 1, cursor });
  const first = await page();
  const second = await page(first.nextCursor);
  const all = [...first.data, ...second.data];
  expect(all.map(({ snippet, snippetMatchRange: at }) => snippet.slice(at.start, at.end))).toEqual([
    "a.b",
    "A.B",
  ]);
  expect(second).toMatchObject({ nextCursor: null, data: [{ turnCursor: id }] });
  expect(all[1].snippet.isWellFormed()).toBe(true);
});

test("the timeline pages back from its end, and a turn's facts are its steers and searches", async () => {
  const action = { type: "search", query: "docs" };
  const search = { type: "web_search_call", id: "ws_1", status: "completed", action };
  const held = heldStep(say("cut"));
  const { client } = await openServer([held.step, [search, say("done")]]);
  const threadId = await client.startThread();
  const turnId = await client.startTurn(threadId);
  await held.reached;
  await client.call("turn/steer", { threadId, expectedTurnId: turnId, input: text("also") });
  await client.ended(turnId);

  const kinds = ({ data }) => data.map(({ position, type, item }) => `${position} ${item?.type ?? type}`);
  const end = await client.call("thread/timeline/list", { threadId, limit: 3 });
  expect(kinds(end)).toEqual(["3 webSearch", "4 agentMessage", "5 turnCompleted"]);
  const start = await client.call("thread/timeline/list", { threadId, cursor: end.nextCursor });
  expect(kinds(start)).toEqual(["0 turnStarted", "1 userMessage", "2 userMessage"]);
  expect(
    (await client.call("thread/metadata/list", { threadId })).data.map(({ record }) => record),
  ).toMatchObject([
    { type: "steer", input: { text: "also" } },
    { type: "webSearch", query: "docs", viewedUrl: null },
  ]);
});
