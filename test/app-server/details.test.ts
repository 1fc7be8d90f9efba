import fs from "node:fs";
import { expect, test } from "vitest";
import { shellJoin } from "../../src/base/text.ts";
import { commandActions } from "../../src/frontends/app-server/codex/command-actions.ts";
import { storeThread } from "../store/rollouts.mjs";
import { openServer } from "./support.ts";

const PULL_REQUEST = { attachmentType: "pr", identityKey: "../7" };

async function serverWithThreads(count) {
  const opened = await openServer();
  const ids = Array.from({ length: count }, (_, number) => storeThread(opened.w, number).id);
  const listed = async (params) => (await opened.client.call("thread/list", params)).data.map(({ id }) => id);
  return { ...opened, ids, listed };
}

const detailFiles = (w) =>
  fs.readdirSync(w.path("~/.tiro/details"), { recursive: true }).filter((name) => name.endsWith(".json"));

test("a new thread names its instructions and its commit, and leaves nothing if nothing is said", async () => {
  const { w, client } = await openServer();
  const files = ["~/.codex/AGENTS.md", "AGENTS.md", "app/AGENTS.override.md"].map((name) =>
    w.write(name, "Hi"),
  );
  w.write("app/AGENTS.md", "Overridden");
  w.commit();
  w.git("checkout", "-qb", "topic");
  w.git("remote", "add", "origin", "https://me:secret@example.invalid/a.git");
  const gitInfo = {
    sha: w.git("rev-parse", "HEAD").trim(),
    branch: "topic",
    originUrl: "https://example.invalid/a.git",
  };

  const { thread, instructionSources } = await client.call("thread/start", { cwd: w.path("app") });
  expect(instructionSources).toEqual(files);
  w.commit();
  expect((await client.call("thread/read", { threadId: thread.id })).thread.gitInfo).toEqual(gitInfo);
  await client.call("thread/unsubscribe", { threadId: thread.id });
  await client.next("thread/closed");
  expect(detailFiles(w)).toEqual([]);
});

test("an update changes only the Git details that it names, and not Codex's own file", async () => {
  const { w, client } = await openServer();
  const git = { commit_hash: "abc", branch: "main", repository_url: "git@example.invalid:a.git" };
  const { id: threadId, path } = storeThread(w, 1, { home: ".codex", meta: { git } });
  const before = w.read(path);
  const update = async (gitInfo) =>
    (await client.call("thread/metadata/update", { threadId, gitInfo })).thread;

  const changed = { sha: null, branch: "next", originUrl: git.repository_url };
  expect((await update({ sha: null, branch: "next" })).gitInfo).toEqual(changed);
  expect((await client.call("thread/list")).data[0].gitInfo).toEqual(changed);
  expect((await update({ branch: null, originUrl: null })).gitInfo).toBeNull();
  await expect(update(undefined)).rejects.toThrow("at least one field");
  expect(w.read(path)).toBe(before);
});

test("sections group and order the list", async () => {
  const { client, ids, listed } = await serverWithThreads(4);
  const { section } = await client.call("threadSection/create", {
    name: " Later ",
    appearance: { icon: "a" },
  });
  const sectionId = section.id;
  await client.call("thread/section/move", { threadId: ids[0], sectionId });
  await client.call("thread/section/move", { threadId: ids[1], sectionId });
  await client.call("thread/section/move", { threadId: ids[2], sectionId, beforeThreadId: ids[1] });
  expect(client.heard("thread/section/changed")[0]).toEqual({ threadId: ids[0], sectionId });

  const ordered = { sectionId, sortKey: "section_position", limit: 2 };
  expect(await listed(ordered)).toEqual([ids[0], ids[2]]);
  expect(
    await listed({ ...ordered, cursor: (await client.call("thread/list", ordered)).nextCursor }),
  ).toEqual([ids[1]]);
  expect(await listed({ sectionId: null })).toEqual([ids[3]]);

  await client.call("threadSection/update", { sectionId, name: "Now" });
  const { thread } = await client.call("thread/read", { threadId: ids[0] });
  expect(thread.section).toEqual({ id: sectionId, name: "Now", appearance: { icon: "a", color: null } });
  await client.call("threadSection/delete", { sectionId });
  expect(await listed({ sectionId: null })).toHaveLength(4);
  await expect(client.call("thread/section/move", { threadId: ids[0], sectionId })).rejects.toThrow(
    "does not exist",
  );

  const [pinned] = (await client.call("threadSection/list")).data;
  await expect(client.call("threadSection/delete", { sectionId: pinned.id })).rejects.toThrow("built in");
  await expect(client.call("threadSection/create", { name: " " })).rejects.toThrow("`name`");
});

test("the list is narrowed by ids and by ancestry", async () => {
  const { w, ids, listed } = await serverWithThreads(3);
  const spawn = (number, parent_thread_id) =>
    storeThread(w, number, { meta: { source: { subagent: { thread_spawn: { parent_thread_id } } } } }).id;
  const child = spawn(3, ids[0]);
  const grandchild = spawn(4, child);
  expect(await listed({ includedThreadIds: ids.slice(1), excludedThreadIds: [ids[2]] })).toEqual([ids[1]]);
  expect(await listed({ includedThreadIds: [] })).toEqual([]);
  expect(await listed({ parentThreadId: ids[0] })).toEqual([child]);
  expect(await listed({ ancestorThreadId: ids[0] })).toEqual([grandchild, child]);
  expect(await listed({ projectId: "mine" })).toEqual([]);
});

test("an attachment is added once, follows a fork, and goes with its thread", async () => {
  const { w, client, ids } = await serverWithThreads(1);
  const [threadId] = ids;
  const add = (payload, more) =>
    client.call("thread/attachment/add", { threadId, ...PULL_REQUEST, payload, ...more });
  const owners = async (more) =>
    (await client.call("thread/attachmentOwner/list", { ...PULL_REQUEST, ...more })).data;
  const [first, second] = await Promise.all([add({ open: true }), add("other")]);
  expect(first).toMatchObject({
    outcome: "created",
    attachment: { ...PULL_REQUEST, payload: { open: true } },
  });
  expect(second).toEqual({ ...first, outcome: "existing" });
  await expect(add("x".repeat(65_536), { identityKey: "8" })).rejects.toThrow("at most 65536 bytes");

  const forkId = (await client.call("thread/fork", { threadId })).thread.id;
  await client.call("thread/archive", { threadId });
  expect(await owners()).toContainEqual({ threadId, archived: true });
  expect(await owners({ archived: false })).toEqual([{ threadId: forkId, archived: false }]);

  await client.call("thread/attachment/remove", { threadId, ...PULL_REQUEST });
  expect((await client.call("thread/attachment/list", { threadId })).data).toEqual([]);
  expect(client.heard("thread/attachment/updated").map(({ operation }) => operation)).toEqual([
    "created",
    "deleted",
  ]);
  await client.call("thread/delete", { threadId: forkId });
  expect(detailFiles(w)).toEqual([]);
  await expect(add(1, { threadId: await client.startThread({ ephemeral: true }) })).rejects.toThrow(
    "ephemeral",
  );
});

test.for([
  ["cat a.txt", { type: "read", name: "a.txt", path: "/app/a.txt" }],
  ["sed -n '1,20p' 'src/a b.ts'", { type: "read", path: "/app/src/a b.ts" }],
  ['rg -n "two words" src', { type: "search", query: "two words", path: "src" }],
  ["ls -la", { type: "listFiles", path: null }],
  ["cat a.txt > b.txt", { type: "unknown" }],
  ["cat a.txt\nrm a.txt", { type: "unknown" }],
  ['ls "$(rm a.txt)"', { type: "unknown" }],
  ["sed -i 1d a.txt", { type: "unknown" }],
  ["rg --pre ./run x", { type: "unknown" }],
])("the action of %s", ([script, action]) => {
  expect(commandActions(shellJoin(["/bin/bash", "-lc", script]), "/app")).toMatchObject([action]);
});

test("a resumed thread says that it has no goal, and the features show their switches", async () => {
  const { w, client, ids } = await serverWithThreads(1);
  await client.call("thread/resume", { threadId: ids[0] });
  expect((await client.next("thread/goal/cleared")).params).toEqual({ threadId: ids[0] });
  w.write("~/.tiro/config.toml", "[features]\ngoals = false");
  const { data } = await client.call("experimentalFeature/list");
  expect(data.find(({ name }) => name === "goals")).toMatchObject({ enabled: false, defaultEnabled: true });
});
