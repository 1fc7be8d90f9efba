import { expect } from "vitest";
import { objectionToSending } from "../../src/features/memory/mark.ts";
import { resuming } from "../support/engine.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { call, refuse, say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { allKept, DAY, found, HOUR, withMemory } from "./support.ts";

const nothing = () => found("", "");
const OFF = { disableFeatures: ["memories"] };
const WEB_SEARCH = {
  type: "web_search_call",
  id: "ws_1",
  status: "completed",
  action: { type: "search", query: "q" },
};

test("a run reads a bounded number of idle, recent, closed threads that had memory on", async ({ w }) => {
  const { thread, open, run, seen } = await withMemory(w, { extract: nothing });
  const wanted = [
    await thread("a"),
    await thread("b", { age: 8 * HOUR }),
    await thread("c", { age: 9 * HOUR }),
  ];
  const fresh = await thread("fresh", { age: HOUR });
  const starter = await thread("starter");
  await thread("old", { age: 11 * DAY });
  await thread("on later", { request: resuming(await thread("off first", { config: OFF })) });
  await thread("off later", { config: OFF, request: resuming(await thread("on first")) });
  const running = await open();
  await running.run("open");

  const first = await run({ startedBy: starter });
  expect(first.subjects("empty")).toEqual(wanted.slice(0, 2));
  expect(first.why(wanted[2])).toContain("max_rollouts_per_startup");
  expect(first.why(fresh)).toContain("min_rollout_idle_hours");

  const second = await run({ all: true });
  expect(second.subjects("empty")).toEqual([fresh, starter, wanted[2]]);
  expect(second.why(running.thread.info.id)).toBe("it is open");
  expect([seen.extract.length, seen.consolidate.length]).toEqual([5, 0]);
});

sandboxTest(
  "the model reads what was said and done, without secrets, and its answer is redacted too",
  async ({ w }) => {
    const token = `ghp_${"a1".repeat(18)}`;
    const { thread, run, seen, show } = await withMemory(w, {
      turn: (request) => (request.outputs.length ? say("All green.") : shell("cat .env")),
      extract: () => found(`Tests run with make. ${token}`),
    });
    w.write(".env", `PORT=80\nGH=${token}\n`);
    w.write("AGENTS.md", "House rules.");
    const id = await thread(`my key is ${w.env.MOCK_KEY}`);

    expect((await run()).subjects("extracted")).toEqual([id]);
    const [{ body }] = seen.extract;
    expect(JSON.stringify(body.input)).toMatch(
      /my key is \[redacted\].*PORT=80\\nGH=\[redacted\].*All green/,
    );
    expect(JSON.stringify(body)).not.toContain("House rules");
    expect(body.text.format.schema.required).toEqual(["raw_memory", "rollout_summary", "rollout_slug"]);
    expect((await show()).summary).toContain("Tests run with make. [redacted]");
    expect(allKept(w)).not.toContain(token);
  },
);

test("an answer with no memory or no summary is not kept, and the thread is read again only if it changes", async ({
  w,
}) => {
  const { thread, run, seen, plays, show } = await withMemory(w, { extract: () => found("something", " ") });
  const id = await thread("a");
  await run();
  await run();
  expect(seen.extract).toHaveLength(1);

  plays.extract = () => found("", "a summary");
  await thread("more", { request: resuming(id) });
  expect((await run()).subjects("empty")).toEqual([id]);
  expect((await show()).threads).toEqual([]);
});

test("an answer that is not JSON is tried three times", async ({ w }) => {
  const { thread, run, seen } = await withMemory(w, { extract: () => say("Sure!") });
  const id = await thread("a");
  expect((await run()).why(id)).toContain("not the JSON");
  for (let count = 0; count < 3; count++) await run();
  expect(seen.extract).toHaveLength(3);
});

test("a provider that is short of capacity ends the run at once, and no thread is the worse for it", async ({
  w,
}) => {
  const { thread, run, seen, plays } = await withMemory(w, {
    extract: refuse(429, { message: "slow down" }),
  });
  await thread("a");
  await thread("b");
  w.write("~/.tiro/memories/notes/a.md", "waits too");
  for (let count = 0; count < 3; count++) expect((await run()).status).toBe("failed");
  expect([seen.extract.length, seen.consolidate.length]).toEqual([3, 0]);
  plays.extract = nothing;
  expect((await run()).subjects("empty")).toHaveLength(2);
});

test("another process's claim holds until that process is killed", async ({ w }) => {
  const { thread, run, seen, plays } = await withMemory(w, { extract: () => undefined });
  const id = await thread("a");
  const rival = w.start(["memory", "run"]);
  await until(() => seen.extract.length === 1);
  plays.extract = nothing;
  expect((await run()).why(id)).toBe("another run has claimed it");

  rival.child.kill("SIGKILL");
  await rival.done;
  expect((await run()).subjects("empty")).toEqual([id]);
});

test.for([
  ["a web search", [WEB_SEARCH, say("ok")]],
  ["a tool search", call("tool_search", { query: "q" })],
])("%s keeps a thread from being read, if the config says so", async ([source, step], { w }) => {
  const { thread, run, configure } = await withMemory(w, {
    turn: (request) => (request.outputs.length ? say("ok") : step),
    extract: nothing,
  });
  const id = await thread("a");
  configure("disable_on_external_context = true");
  expect((await run()).why(id)).toBe(`${source} brought in outside content`);
  configure("");
  expect((await run()).subjects("empty")).toEqual([id]);
});

sandboxTest("the memory of a thread that is tainted later, or deleted, is removed", async ({ w }) => {
  const { thread, run, plays, engine } = await withMemory(w, {
    settings: "disable_on_external_context = true",
  });
  const ids = [await thread("apples"), await thread("pears")];
  await run();
  expect(allKept(w)).toMatch(/apples.*pears/s);

  plays.turn = [WEB_SEARCH, say("ok")];
  await thread("look it up", { request: resuming(ids[0]), age: 0 });
  await engine.request("deleteThread", { query: { type: "named", idOrName: ids[1] } });
  expect((await run()).subjects("dropped")).toEqual(ids);
  expect(allKept(w)).not.toMatch(/apples|pears/);
});

test("a thread goes only to the server that it ran on", async ({ w }) => {
  const tables = '[model_providers.other]\nname = "other"\nbase_url = "URL"';
  const { thread, run, seen, configure } = await withMemory(w, { tables, extract: nothing });
  const other = { overrides: ['model_provider="other"'] };
  const id = await thread("a", { config: other });
  configure('extract_model = "small"');
  expect((await run()).why(id)).toContain("it ran on a local model");
  expect(seen.extract).toEqual([]);

  await run({ config: other });
  expect(seen.extract[0].body.model).toBe("small");
});

const PLACES = {
  openai: { provider: "openai", host: "api.openai.com" },
  anthropic: { provider: "anthropic", host: "api.anthropic.com" },
  movedOpenai: { provider: "openai", host: "127.0.0.1" },
  ollama: { provider: "ollama", host: "localhost" },
  remoteOllama: { provider: "ollama", host: "ollama.example" },
  embedded: { provider: "local", host: "local.invalid" },
};

test.each([
  [["openai"], "openai", false, true],
  [["openai"], "anthropic", false, false],
  [["openai"], "anthropic", true, true],
  [["openai", "anthropic"], "openai", false, false],
  [["ollama"], "ollama", false, true],
  [["ollama"], "openai", true, false],
  [["ollama"], "remoteOllama", true, false],
  [["ollama"], "movedOpenai", true, false],
  [["movedOpenai"], "openai", true, false],
  [["ollama", "openai"], "openai", true, false],
  [["embedded"], "ollama", false, false],
  [["embedded"], "ollama", true, true],
])("a thread that ran on %j, for %s (named: %s), may be sent: %s", (ranOn, target, isNamed, mayBeSent) => {
  const places = ranOn.map((name) => PLACES[name]);
  expect(objectionToSending(places, PLACES[target], isNamed) === undefined).toBe(mayBeSent);
});
