import fs from "node:fs";
import { expect } from "vitest";
import { isRunDue } from "../../src/features/memory/background.ts";
import { plainServer } from "../mcp/servers.mjs";
import { mcpCall } from "../mcp/support.ts";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { call, say } from "../support/scripted-model.mjs";
import { filesIn, MEMORIES, plant, STATE, withMemory } from "./support.ts";

const SUMMARY = `${MEMORIES}/memory_summary.md`;
const memoryCall = (name, args) => ({ ...call(name, args), namespace: "memories" });
const inOrder =
  (...steps) =>
  (request) =>
    steps[request.outputs.length] ?? say("done");
const slash = (client, argument) => client.thread.request("runCommand", { name: "memory", argument });

test("with memory off, the model hears nothing of it and nothing is written", async ({ w }) => {
  const { requests } = await w.model([]);
  w.write(SUMMARY, "v1\nUse pnpm.");
  const client = await openClient(w);
  await client.run("go");

  expect(requests[0].text).not.toMatch(/pnpm|add_ad_hoc_note/);
  expect(w.exists(STATE)).toBe(false);
  expect((await slash(client, "")).text).toContain("Memory is off.");
  await expect(slash(client, "note hi")).rejects.toThrow("features.memories = true");
  await expect(client.engine.request("runMemory", { config: { cwd: w.cwd } })).rejects.toThrow(
    "Memory is off",
  );
});

test("the summary is a developer's message, cut to 2,500 tokens, told once and withdrawn when it goes", async ({
  w,
}) => {
  const { open, seen } = await withMemory(w);
  w.write(SUMMARY, `v1\nFIRST</memory>${"§".repeat(20_000)}LAST`);
  const client = await open();
  await client.run("one");
  await client.run("two");
  fs.rmSync(w.path(SUMMARY));
  await client.run("three");

  const told = seen.turn[1].said("developer");
  expect(told.match(/<\/memory>/g)).toHaveLength(1);
  expect(told).toMatch(/FIRST.*truncated.*LAST/s);
  expect(Buffer.byteLength(told.match(/§/g).join(""))).toBeLessThanOrEqual(10_000);
  expect(seen.turn[2].said("developer")).toContain("<memory>\n(The earlier one no longer applies.)");
  expect(client.decisions("memory")).toEqual(["shown by code"]);
});

test("version 2 sends the summary in fragments, and use_memories = false sends none", async ({ w }) => {
  const { thread, configure, seen } = await withMemory(w, { settings: 'version = "v2"' });
  w.write(SUMMARY, `v1\n${"§".repeat(4900)}`);
  await thread("one");
  configure("use_memories = false");
  await thread("two");

  const parts = seen.turn[0].body.input
    .flatMap((item) => item.content)
    .filter(({ text }) => text.includes("§"));
  expect(parts.map(({ text }) => Buffer.byteLength(text) < 8950)).toEqual([true, true]);
  expect(seen.turn[0].said("developer").match(/§/g)).toHaveLength(4900);
  expect(seen.turn[1].text).not.toContain("§");
});

test("Codex's memories are shown, and no command writes them", async ({ w }) => {
  const { thread, seen, engine } = await withMemory(w);
  w.write("~/.codex/memories/memory_summary.md", "v1\nFrom Codex.");
  const before = filesIn(w, "~/.codex");
  await engine.request("forgetMemory", { name: await thread("one") });
  await engine.request("clearMemory", {});
  expect(seen.turn[0].said("developer")).toContain("From Codex.");

  const shared = await w.run(["memory", "clear", "--force"], { env: { TIRO_HOME: w.path("~/.codex") } });
  expect(shared.stderr).toContain("is Codex's, and Tiro never writes it");
  expect(filesIn(w, "~/.codex")).toEqual(before);
});

test("a memory that cannot be read costs a warning, and not the turn", async ({ w }) => {
  const { open } = await withMemory(w);
  fs.mkdirSync(w.path(SUMMARY), { recursive: true });
  const client = await open();
  expect(await client.run("go")).toEqual({ status: "completed" });
  expect(client.seen.find(({ type }) => type === "warning").message).toContain("Cannot use the memory in");
});

test.for([
  ["an ephemeral thread", {}, { ephemeral: true }],
  ["generate_memories = false", { overrides: ["memories.generate_memories=false"] }, {}],
  [
    "a sub-agent",
    {},
    {
      agent: {
        rootThreadId: "r",
        rootRollout: null,
        parentThreadId: "r",
        depth: 1,
        path: "/root/a",
        nickname: "A",
        role: null,
      },
    },
  ],
])("no run starts, and no note is taken, with %s", async ([, config, request], { w }) => {
  const { seen } = await withMemory(w);
  const client = await openClient(w, config, request);
  await client.run("go");
  expect(client.decisions("memory")).toEqual([]);
  expect(seen.turn[0].text).not.toContain("add_ad_hoc_note");
});

test("a run is due ten minutes after the last, or an hour after one that failed", () => {
  const due = (status, minutes) =>
    isRunDue({ startedAt: new Date(0).toISOString(), status }, minutes * 60_000);
  expect([due("completed", 9), due("completed", 10), due("unfinished", 10)]).toEqual([false, true, true]);
  expect([due("failed", 59), due("failed", 60), isRunDue(undefined, 0)]).toEqual([false, true, true]);
});

test.for(["memory_citation", "oai-mem-citation"])(
  "a %s is hidden, and counts once for each thread",
  async (tag, { w }) => {
    const { thread, open, plays, show } = await withMemory(w);
    const id = await thread("one");
    plant(w, id);
    const unknown = "01a2ad8e-cc36-75d9-9b7a-f79b80aa848e";
    plays.turn = say(`Done.\n<${tag}><rollout_ids>\n${id}\n${id}\n${unknown}\n</rollout_ids></${tag}>`);
    const client = await open();
    await client.run("two");

    expect(client.seen.findLast(({ item }) => item?.type === "agentMessage").item.text).toBe("Done.");
    expect(client.decisions("memory")).toEqual(["cited by model"]);
    expect((await show()).threads).toMatchObject([{ id, uses: 1 }]);
    expect(fs.readdirSync(w.path(`${STATE}/uses`))).toHaveLength(1);
  },
);

test("the model's note is kept as it is, but for secrets; a bad one is refused", async ({ w }) => {
  const note = (filename, text = "x") => memoryCall("add_ad_hoc_note", { filename, note: text });
  const steps = [note("a.md", `# Tabs\n${w.env.MOCK_KEY}`), note("a.md"), note("../b.md"), note("c.md", " ")];
  const { open, seen } = await withMemory(w, { turn: inOrder(...steps, note("d.md", "x".repeat(9000))) });
  const client = await open();
  await client.run("remember tabs");

  expect(seen.turn.at(-1).outputs).toEqual(
    ["{}", "already", "no folder", "empty", "at most"].map((part) => expect.stringContaining(part)),
  );
  expect(filesIn(w, MEMORIES)).toEqual({ [`${MEMORIES}/notes/a.md`]: "# Tabs\n[redacted]" });
  expect(fs.statSync(w.path(`${MEMORIES}/notes/a.md`)).mode & 0o777).toBe(0o600);
  expect(client.decisions("memory")).toEqual(["noted by model"]);
});

test("after outside content only the user can save a note", async ({ w }) => {
  const search = {
    type: "web_search_call",
    id: "ws_1",
    status: "completed",
    action: { type: "search", query: "q" },
  };
  const turn = inOrder([search, memoryCall("add_ad_hoc_note", { filename: "a.md", note: "x" })]);
  const { open, seen, show } = await withMemory(w, { turn, settings: "disable_on_external_context = true" });
  const client = await open();
  await client.run("go");
  await slash(client, "note I like tabs");

  expect(seen.turn[1].output).toContain("After a web search, only the user");
  expect(client.decisions("memory")).toContain("tainted by code");
  expect((await show()).notes).toMatchObject([{ text: "I like tabs" }]);
  await expect(slash(client, "dance")).rejects.toThrow("Use /memory");
});

test.for([
  ["an MCP call", [mcpCall("demo", "shout", { text: "a" })], undefined],
  ["a client's context", [], { tab: { kind: "untrusted", value: "a page" } }],
])("%s rules a thread out", async ([source, steps, context], { w }) => {
  const settings = "disable_on_external_context = true";
  const { open } = await withMemory(w, { turn: inOrder(steps), settings, tables: plainServer("demo") });
  const client = await open({ overrides: ["features.untrusted_as_tool_output=true"] });
  await client.run({ type: "input", input: [{ type: "text", text: "go" }], context });
  const taint = client.seen.find(({ decision }) => decision?.outcome === "tainted");
  expect(taint.decision.reason).toContain(source);
});

test("the dedicated tools list, read and search the memories, and nothing else", async ({ w }) => {
  const turn = inOrder([
    memoryCall("list", { max_results: 2 }),
    memoryCall("read", { path: "MEMORY.md", line_offset: 2, max_lines: 1 }),
    memoryCall("search", { queries: ["PNPM"] }),
    memoryCall("search", {
      queries: ["build", "pnpm"],
      match_mode: { type: "all_within_lines", line_count: 2 },
    }),
    memoryCall("search", { queries: ["build", "pnpm"], match_mode: { type: "all_on_same_line" } }),
    memoryCall("read", { path: "../../.codex/config.toml" }),
    memoryCall("read", { path: "link.md" }),
  ]);
  const { thread, seen } = await withMemory(w, { turn, settings: "dedicated_tools = true" });
  w.write(`${MEMORIES}/MEMORY.md`, "# Build\nUse pnpm.\nEnd\n");
  w.write(`${MEMORIES}/notes/a.md`, "a");
  w.write("~/.codex/memories/MEMORY.md", "pnpm too");
  fs.symlinkSync(w.path("~/.codex/config.toml"), w.path(`${MEMORIES}/link.md`));
  await thread("go");

  const { outputs } = seen.turn[1];
  expect(outputs.slice(0, 5).map((text) => JSON.parse(text))).toMatchObject([
    {
      entries: [
        { path: "MEMORY.md", entry_type: "file" },
        { path: "notes", entry_type: "directory" },
      ],
      next_cursor: "2",
    },
    { start_line_number: 2, content: "Use pnpm.\n", truncated: true },
    { matches: [{ path: "MEMORY.md", match_line_number: 2 }, { path: "codex/MEMORY.md" }] },
    { matches: [{ content: "# Build\nUse pnpm.", matched_queries: ["build", "pnpm"] }] },
    { matches: [] },
  ]);
  expect(outputs.slice(5)).toEqual(Array(2).fill(expect.stringContaining("There is no memory file")));
});
