import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { openServer } from "../app-server/support.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { openUi } from "../tui/support.ts";
import { allKept, found, holdRuns, MEMORIES, plant, STATE, withMemory } from "./support.ts";

const SAMPLE_ID = "01a2ad8e-cc36-75d9-9b7a-f79b80aa848e";

sandboxTest(
  "exec does not wait for its run, which makes a memory that the next thread is shown",
  async ({ w }) => {
    let tellOfExit = () => {};
    const hasExited = new Promise((resolve) => {
      tellOfExit = resolve;
    });
    const { thread, seen } = await withMemory(w, { extract: () => hasExited.then(() => found("Use pnpm.")) });
    const id = await thread("install it");
    fs.rmSync(w.path(`${STATE}/last-run.json`));

    expect((await w.run(["exec", "-c", 'memories.extract_model="small"', "hi"])).code).toBe(0);
    tellOfExit();
    const lastRun = `${STATE}/last-run.json`;
    await until(() => w.exists(lastRun) && !w.read(lastRun).includes("unfinished"));
    await until(() => fs.readdirSync(w.path(`${STATE}/locks`)).length === 0);
    await thread("again");

    expect(
      w
        .decisions()
        .filter(({ kind }) => kind === "memory")
        .map(({ outcome }) => outcome),
    ).toContain("started");
    expect(seen.extract.map(({ body }) => body.model)).toEqual(["small"]);
    expect(seen.turn.at(-1).said("developer")).toContain("Use pnpm.");
    expect((await w.run(["memory", "show"])).stdout).toContain(`${id}  a-title (uses: 0)`);
  },
);

sandboxTest(
  "forget leaves nothing of a thread, its fork or a note, and the rest is rebuilt",
  async ({ w }) => {
    const { thread, run, engine, show } = await withMemory(w);
    const id = await thread("apples");
    await thread("forked", { request: { start: { type: "fork", query: { type: "named", idOrName: id } } } });
    await thread("pears");
    w.write(`${MEMORIES}/notes/a.md`, "plums");
    await run({ all: true });
    expect((await show()).summary).toMatch(/apples.*apples.*pears.*plums/s);

    expect((await w.run(["memory", "forget", id])).stdout).toContain("The next run rebuilds them.");
    expect(allKept(w)).not.toContain("apples");
    await run({ all: true });
    expect((await show()).summary).toMatch(/pears.*plums/s);
    await engine.request("forgetMemory", { name: "a.md" });
    expect(allKept(w)).not.toMatch(/apples|plums/);
  },
);

test("a thread that is forgotten while the model reads it is not kept", async ({ w }) => {
  const { thread, run, plays, engine } = await withMemory(w);
  const name = await thread("a");
  plays.extract = () => engine.request("forgetMemory", { name }).then(() => found("apples"));
  await run();
  expect(allKept(w)).not.toContain("apples");
});

test("clear needs --force, and the threads so far are not read again", async ({ w }) => {
  const { thread, run } = await withMemory(w, { extract: () => found("", "") });
  plant(w, await thread("a"));
  await thread("unread");
  w.write(`${MEMORIES}/MEMORY.md`, "planted");

  expect(await w.run(["memory", "clear"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--force"),
  });
  expect(w.exists(`${MEMORIES}/MEMORY.md`)).toBe(true);
  await w.run(["memory", "clear", "--force"]);
  expect(allKept(w)).not.toContain("planted");
  const later = await thread("later");
  expect((await run({ all: true })).subjects("empty")).toEqual([later]);
});

test("bad names and settings say what is wrong", async ({ w }) => {
  const { engine, run, configure } = await withMemory(w);
  await expect(engine.request("forgetMemory", { name: "../x.md" })).rejects.toThrow("There is no note named");
  await expect(engine.request("forgetMemory", { name: "nobody" })).rejects.toThrow(
    "No thread has the id or name",
  );
  configure('max_unused_days = "many"');
  await expect(run()).rejects.toThrow(/config.toml:\d+: `memories.max_unused_days` must be a whole number/);
});

test("the first format is read, a damaged file is passed over, and a newer one is refused", async ({ w }) => {
  const { show, run, seen } = await withMemory(w, { extract: () => say("{}") });
  fs.cpSync(fileURLToPath(new URL("samples/format-1", import.meta.url)), w.path("~/.tiro"), {
    recursive: true,
  });
  w.write(`${STATE}/threads/${SAMPLE_ID.replace("848e", "0000")}.json`, '{"version":1,"thr');
  expect(await show()).toMatchObject({
    summary: "v1\nUse pnpm.",
    threads: [{ id: SAMPLE_ID, title: "use-pnpm", uses: 2, isConsolidated: true }],
    notes: [{ name: "tabs.md" }],
    lastRun: { status: "completed", steps: [{ outcome: "extracted" }] },
  });

  // Of its three threads, one was cleared and one forgotten.
  const now = new Date();
  for (const path of w.rollouts()) fs.utimesSync(path, now, now);
  await run({ all: true });
  expect(seen.extract.map((request) => request.said("user"))).toEqual([expect.stringContaining("kept")]);

  w.write(`${STATE}/threads/${SAMPLE_ID}.json`, '{"version":2}');
  await expect(show()).rejects.toThrow("was written by a newer Tiro");
});

test("the app server reads, turns off and resets memory", async () => {
  const tables = '[features]\nmemories = true\n[memories]\nversion = "v2"';
  const { w, client } = await openServer([], { tables });
  holdRuns(w);
  w.write(`${MEMORIES}/memory_summary.md`, "v1\nUse pnpm.");
  const threadId = (await client.call("thread/start")).thread.id;
  await client.turn(threadId);
  expect(await client.call("thread/memory/read", { threadId })).toEqual({ summary: "v1\nUse pnpm." });

  plant(w, threadId);
  const sources = { [`rollout_summaries/${threadId}.md`]: "" };
  w.write(
    `${MEMORIES}/.manifest.json`,
    JSON.stringify({ version: 1, layout: "v2", sources, formerSources: [] }),
  );
  expect(await client.call("memory/status")).toEqual({ v2ConsolidatedThreads: 1, v2Ready: false });
  expect((await client.call("memory/status", { minConsolidatedThreads: 1 })).v2Ready).toBe(true);

  await client.call("thread/memoryMode/set", { threadId, mode: "disabled" });
  expect(await client.call("thread/memory/read", { threadId })).toEqual({ summary: null });
  await client.call("thread/memoryMode/set", { threadId, mode: "enabled" });
  expect(w.exists(`${STATE}/excluded/${threadId}.json`)).toBe(false);
  w.write(`${MEMORIES}/notes/a.md`, "a");
  expect(await client.call("memory/reset")).toEqual({});
  expect(w.exists(MEMORIES)).toBe(false);
});

test("/memory takes a note and shows it in the terminal UI", async ({ w }) => {
  await withMemory(w);
  const ui = await openUi(w);
  await ui.enter("/memory note I like tabs");
  await ui.sees("The next run takes it");
  await ui.enter("/memory show");
  await ui.sees("Memory is on", /Notes:\s+\S+\.md +I like tabs/);
  expect(allKept(w)).toContain("I like tabs");
});

test("/memory on says so when the thread stays out all the same", async ({ w }) => {
  const { engine, open, thread } = await withMemory(w);
  const turnOn = async (type, idOrName) => {
    const client = await open({}, { start: { type, query: { type: "named", idOrName } } });
    const { text } = await client.thread.request("runCommand", { name: "memory", argument: "on" });
    await client.close();
    return text;
  };
  const unmarked = await thread("a", { config: { flags: { features: { memories: false } } } });
  const forgotten = await thread("b");
  await engine.request("forgetMemory", { name: forgotten });

  expect(await turnOn("resume", unmarked)).toContain("while no memories were made");
  expect(await turnOn("fork", forgotten)).toContain("a fork of a forgotten thread");
  expect(await turnOn("resume", forgotten)).toContain("no longer ruled out");
});
