import fs from "node:fs";
import { expect, test } from "vitest";
import { Projects } from "../../src/store/details/projects.ts";
import { MessageQueue } from "../../src/store/details/queue.ts";
import { ReadStates } from "../../src/store/details/read-states.ts";
import { storeThread } from "../store/rollouts.mjs";
import { newWorld, openServer } from "./support.ts";

async function withProjects() {
  const opened = await openServer();
  const { client, w } = opened;
  const create = async (name, more = {}) =>
    (await client.call("project/import", { name, roots: [{ path: w.cwd }], idempotencyKey: name, ...more }))
      .project;
  const names = async (params) => (await client.call("project/list", params)).data.map(({ name }) => name);
  const listed = async (projectId) =>
    (await client.call("thread/list", { projectId })).data.map(({ id }) => id);
  return { ...opened, create, names, listed };
}

test("projects are made once, changed, and ordered by place or by their newest thread", async () => {
  const { w, client, create, names } = await withProjects();
  const [old, recent] = [storeThread(w, 1).id, storeThread(w, 2).id];
  const empty = await create("empty");
  const first = await create("first", { threads: [old] });
  await create("second", { threads: [recent] });
  expect(await create("empty")).toEqual(empty);
  await expect(create("bad", { threads: [empty.id] })).rejects.toThrow("no rollout found");
  await expect(create("bad", { roots: [{ path: "/a" }, { path: "/a/" }] })).rejects.toThrow("repeated");
  await expect(create("bad", { metadata: { a: "x".repeat(70_000) } })).rejects.toThrow("at most");

  await client.call("project/move", { projectId: first.id, beforeProjectId: empty.id });
  expect(await names()).toEqual(["first", "empty", "second"]);
  expect(await names({ sortKey: "recencyAt" })).toEqual(["second", "first", "empty"]);
  expect(await names({ sortKey: "recencyAt", sortDirection: "asc" })).toEqual(["first", "second", "empty"]);
  await client.call("project/update", { projectId: empty.id, metadata: { colour: "red" } });
  const { project } = await client.call("project/read", { projectId: empty.id });
  expect(project).toMatchObject({ name: "empty", roots: [{ path: w.cwd }], metadata: { colour: "red" } });
  await expect(client.call("project/read", { projectId: "../x" })).rejects.toThrow("project not found");
});

test("a thread starts even if its project is unknown", async () => {
  const { client } = await withProjects();
  expect((await client.call("thread/start", { projectId: "of-codex" })).thread.projectId).toBeNull();
  expect(client.heard("warning")).toMatchObject([{ message: expect.stringContaining("in no project") }]);
});

test("a thread is in one project, as is its fork, until the project is deleted", async () => {
  const { w, client, create, listed } = await withProjects();
  const { id: projectId } = await create("work");
  const [moved, loose] = [storeThread(w, 1).id, storeThread(w, 2).id];
  await client.call("thread/metadata/update", { threadId: moved, projectId });
  const { thread: fork } = await client.call("thread/fork", { threadId: moved });
  expect((await client.call("thread/start", { projectId })).thread.projectId).toBe(projectId);
  expect(await listed(projectId)).toEqual([fork.id, moved]);
  expect(await listed(null)).toEqual([loose]);

  await client.call("project/delete", { projectId });
  expect(await listed(null)).toEqual([fork.id, loose, moved]);
  const told = client.heard("thread/project/updated").filter(({ threadId }) => threadId === moved);
  expect(told.map((change) => change.projectId)).toEqual([projectId, null]);
  expect(client.heard("project/changed").map(({ changeType }) => changeType)).toEqual(["created", "deleted"]);
});

test("a thread is unread from its first unseen turn, and only its present state can be marked", async () => {
  const { client } = await openServer();
  const threadId = await client.startThread();
  const mark = (type, { revision }) =>
    client.ask("thread/readState/update", { threadId, operation: { type }, expectedRevision: revision });
  const first = await client.turn(threadId);
  const second = await client.turn(threadId);
  const [stale, present] = client.heard("thread/readState/changed").map(({ readState }) => readState);
  expect(present.firstUnread).toEqual({ type: "turn", turnId: first.id });
  expect((await client.call("thread/list")).readStates).toEqual({ [threadId]: present });
  expect((await mark("read", stale)).error.data).toEqual({ reason: "readStateConflict", readState: present });
  expect((await mark("read", present)).result.readState.firstUnread).toBeNull();

  await client.turn(threadId);
  await client.call("thread/revert", { threadId, beforeTurnId: second.id });
  const { readState } = await client.call("thread/read", { threadId });
  expect(readState.firstUnread).toBeNull();
  expect((await mark("unread", readState)).result.readState.firstUnread).toEqual({ type: "threadStart" });
});

test("queued messages, projects and read states of format 1 are read", () => {
  const threadId = "01a2ad8e-cc36-75d9-9b7a-f79b80aa848e";
  const home = newWorld().path("~/.tiro");
  fs.cpSync(new URL("../store/samples/details-1", import.meta.url), `${home}/details`, { recursive: true });
  expect(new MessageQueue(home, threadId).list()).toMatchObject([
    { input: [{ text: "Then the docs" }], clientId: "c1" },
  ]);
  const projects = new Projects(home);
  expect(projects.named(projects.idOf(threadId))).toMatchObject({ name: "Shop", roots: ["/srv/shop"] });
  expect(new ReadStates(home).of(threadId).firstUnread).toEqual({ type: "threadStart" });
});
