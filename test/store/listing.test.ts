import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, expect, vi } from "vitest";
import { RolloutWriter } from "../../src/store/rollout-writer.ts";
import { lockThread } from "../../src/store/thread-lock.ts";
import { engineOf, openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { until } from "../support/world.mjs";
import { line, said, storeThread } from "./rollouts.mjs";

const INDEX = "~/.tiro/thread-index.jsonl";
const named = (idOrName) => ({ query: { type: "named", idOrName } });
const list = (w, filter = {}) => engineOf(w).request("listThreads", filter);
const ids = async (w, filter) => (await list(w, filter)).threads.map(({ id }) => id);
const newestFirst = (threads) => threads.map(({ id }) => id).reverse();
const fill = (w, count) =>
  Array.from({ length: count }, (_, number) =>
    storeThread(w, number, { home: number % 2 ? ".codex" : ".tiro" }),
  );

afterEach(() => vi.restoreAllMocks());

/** The index distrusts the last two seconds. A clock that runs nearly that far ahead spares the wait. */
async function withIndex(w) {
  const threads = fill(w, 60);
  const { now } = Date;
  if (!vi.isMockFunction(now)) vi.spyOn(Date, "now").mockImplementation(() => now() + 1950);
  await sleep(60);
  await list(w);
  expect(w.exists(INDEX)).toBe(true);
  return threads;
}

test("pages follow each other in every order, without sub-agents and blank threads", async ({ w }) => {
  const threads = await withIndex(w);
  storeThread(w, 70, { body: "" });
  storeThread(w, 71, { meta: { source: { subagent: "review" } } });
  w.write("~/.codex/sessions/2024/01/02/rollout-x-01900000-0000-7000-8000-000000000001.jsonl", "\0\0");
  for (const order of [{}, { sortBy: "createdAt" }, { oldestFirst: true }]) {
    const seen = [];
    for (let cursor: unknown; cursor !== null; ) {
      const page = await list(w, { ...order, cursor });
      seen.push(...page.threads.map(({ id }) => id));
      cursor = page.nextCursor;
    }
    expect(order.oldestFirst ? seen.reverse() : seen).toEqual(newestFirst(threads));
  }
  await expect(list(w, { cursor: "next" })).rejects.toThrow(/is not a cursor/);
});

test("a list is served from the index, which opens no rollout", async ({ w }) => {
  const threads = await withIndex(w);
  const { path } = threads.at(-1);
  fs.writeFileSync(path, w.read(path).replace("task 59", "edited!"));
  expect((await list(w)).threads[0].preview).toBe("task 59");

  const tomorrow = Date.now() + 2 * 86_400_000;
  vi.spyOn(Date, "now").mockReturnValue(tomorrow);
  expect((await list(w)).threads[0].preview).toBe("edited!");
});

test("an old thread is newest once it goes on, also if it was open when the index was taken", async ({
  w,
}) => {
  const threads = await withIndex(w);
  const { id, path } = threads[0];
  const lock = await lockThread(w.path("~/.tiro"), id);
  const writer = new RolloutWriter(path);
  await sleep(60);
  fs.rmSync(w.path(INDEX));
  await list(w);
  writer.append({ type: "response_item", payload: {} });
  writer.close();
  lock.release();
  expect((await ids(w))[0]).toBe(id);

  await sleep(20);
  fs.appendFileSync(threads[1].path, said("user", "more"));
  w.write("~/.codex/state_5.sqlite-wal", "");
  const latest = await engineOf(w).request("describeThread", { query: { type: "latest", cwd: w.cwd } });
  expect(latest.id).toBe(threads[1].id);
});

test("threads that other processes resume, and are killed in, are listed as they stand", async ({ w }) => {
  const resumed = (await withIndex(w)).slice(0, 2);
  const { requests } = await w.model([() => new Promise(() => {}), () => new Promise(() => {})]);
  const runs = resumed.map(({ id }) => w.start(["exec", "resume", id, "go"]));
  await until(() => requests.length === 2);
  const statusOf = async ({ id }) => (await engineOf(w).request("readThread", named(id))).turns.at(-1).status;
  expect(await statusOf(resumed[0])).toBe("inProgress");
  for (const { child } of runs) child.kill("SIGKILL");
  await Promise.all(runs.map(({ done }) => done));

  const { threads } = await list(w, { limit: 99 });
  expect(new Set(threads.slice(0, 2).map(({ id }) => id))).toEqual(new Set(newestFirst(resumed)));
  expect([threads.length, await statusOf(resumed[0])]).toEqual([60, "interrupted"]);
});

test.for([
  ["empty", () => ""],
  ["cut short", (text) => text.slice(0, text.length / 2)],
  ["edited", (text) => text.replaceAll("task", "tusk")],
  ["of a newer format", (text) => text.replace('"format":1', '"format":2')],
  ["rotten with no sign", (text) => text.replace('"task 50"', "\0".repeat(9)), true],
])("an index that is %s is rebuilt", async ([, damage, keepsTime], { w }) => {
  await withIndex(w);
  const before = await list(w);
  const { mtime } = fs.statSync(w.path(INDEX));
  w.write(INDEX, damage(w.read(INDEX)));
  if (keepsTime) fs.utimesSync(w.path(INDEX), mtime, mtime);
  expect(await list(w)).toEqual(before);
  expect(w.read(INDEX)).toContain('"task 50"');
});

test("the index has the fields of format 1", async ({ w }) => {
  await withIndex(w);
  const sample = fs.readFileSync(`${import.meta.dirname}/samples/index-1.jsonl`, "utf8");
  const keysOf = (text) => text.split("\n", 2).map((row) => Object.keys(JSON.parse(row)));
  expect(keysOf(w.read(INDEX))).toEqual(keysOf(sample));
});

test("after any changes, the index lists what a scan of the files lists", async ({ w }) => {
  const threads = await withIndex(w);
  const engine = engineOf(w);
  const attempt = (name, { id }) =>
    engine.request(name, named(id)).catch((error) => expect(error.message).toMatch(/archived|No thread/));
  const changes = {
    add: () =>
      threads.push(storeThread(w, threads.length, { home: threads.length % 3 ? ".tiro" : ".codex" })),
    remove: ({ path }) => fs.rmSync(path, { force: true }),
    goOn({ path }) {
      if (!fs.existsSync(path)) return;
      const writer = new RolloutWriter(path);
      writer.append({ type: "response_item", payload: {} });
      writer.close();
    },
    copy({ path }) {
      const isCopied = w.rollouts().includes(path.replace(".codex", ".tiro"));
      const isArchived = w.exists(`~/.tiro/archived_sessions/${path.split("/").at(-1)}`);
      if (w.exists(path) && !isCopied && !isArchived) w.write(path.replace(".codex", ".tiro"), w.read(path));
    },
    archive: (thread) => attempt("archiveThread", thread),
    unarchive: (thread) => attempt("unarchiveThread", thread),
    delete: (thread) => attempt("deleteThread", thread),
  };
  const both = async () => [await list(w, { limit: 999 }), await list(w, { archived: true, cwds: [w.cwd] })];
  const steps = fc.array(fc.tuple(fc.constantFrom(...Object.keys(changes)), fc.nat(11)), { minLength: 4 });
  const property = fc.asyncProperty(steps, async (chosen) => {
    for (const [name, number] of chosen) await changes[name](threads[number]);
    const indexed = await both();
    await sleep(60);
    fs.rmSync(w.path(INDEX), { force: true });
    expect(indexed).toEqual(await both());
  });
  await fc.assert(property, { seed: 5, numRuns: 12, endOnFailure: true });
});

test("a search looks in names and first requests, and on demand in what was said", async ({ w }) => {
  const output = line("response_item", { type: "function_call_output", call_id: "c", output: "otter" });
  const context = said("user", "<environment_context>otter</environment_context>");
  const first = storeThread(w, 1, {
    body: context + said("user", "Fix the CAFÉ") + output + said("assistant", "A heron"),
  });
  const second = storeThread(w, 2, { home: ".codex", meta: { cwd: "/elsewhere", model_provider: "other" } });
  const names = ["stale", "grey heron"].map(
    (thread_name) => `${JSON.stringify({ id: second.id, thread_name })}\n`,
  );
  w.write("~/.codex/session_index.jsonl", `${names.join("")}{"id":"torn`);

  expect(await ids(w, { search: "café fix" })).toEqual([first.id]);
  expect(await ids(w, { search: "heron" })).toEqual([second.id]);
  expect(await ids(w, { search: "heron", searchesContent: true })).toEqual([second.id, first.id]);
  for (const search of ["otter", "stale"])
    expect(await ids(w, { search, searchesContent: true })).toEqual([]);
  expect(await ids(w, { modelProviders: ["other"] })).toEqual([second.id]);
  fs.symlinkSync(w.cwd, w.path("~/link"));
  expect(await ids(w, { cwds: [w.path("~/link")] })).toEqual([first.id]);
});

test("a rollout that is a link to itself hides no other thread", async ({ w }) => {
  const [{ id }, { path }] = [storeThread(w, 1), storeThread(w, 2)];
  fs.rmSync(path);
  fs.symlinkSync(path, path);
  expect((await engineOf(w).request("listThreads", {})).threads).toMatchObject([{ id }]);
});

test("after a rewind the latest thread is the rewound one, however coarse the file times are", async ({
  w,
}) => {
  await w.model([]);
  const { engine, thread, run, seen } = await openClient(w);
  await run("one");
  await run("two");
  const before = fs.statSync(thread.info.path).mtime;
  const beforeTurnId = seen.findLast(({ type }) => type === "turnStarted").turnId;
  const { branchThreadId } = await thread.request("rewind", {
    beforeTurnId,
    conversation: true,
    files: false,
  });
  fs.utimesSync(thread.info.path, before, before);
  const { threads } = await engine.request("listThreads", {});
  expect(threads.map(({ id }) => id)).toEqual([thread.info.id, branchThreadId]);
});
