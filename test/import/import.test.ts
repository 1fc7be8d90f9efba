import fs from "node:fs";
import { parse, stringify } from "smol-toml";
import { expect } from "vitest";
import { openClient, resuming } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";
import { importerOf, writeClaudeSetup } from "./support.ts";

const names = ({ entries }) =>
  entries.map(({ kind, name }) => (kind === "conversation" ? kind : `${kind} ${name}`));
const variable = (name) => `\${${name}}`;
const writeServers = (w, file, mcpServers) => w.write(file, JSON.stringify({ mcpServers }));

test("a plan writes nothing, and what is imported works without trust or a permission", async ({ w }) => {
  const { requests } = await w.model([say("It was plum.")]);
  writeClaudeSetup(w);
  const { engine, plan, run } = importerOf(w);
  const planned = await plan();
  expect(names(planned)).toEqual([
    "instructions CLAUDE.md",
    "settings EDITOR_MODE",
    "hook UserPromptSubmit",
    "command git-fix",
    "agent scout",
    "conversation",
  ]);
  expect(planned.notes.join("\n")).toMatch(/DEPLOY_TOKEN.*not a plain command.*no such event.*permissions/s);
  expect(w.exists("~/.tiro")).toBe(false);

  const outcomes = await run(planned.entries);
  expect(outcomes.filter(({ error }) => error)).toEqual([]);
  expect(parse(w.read("~/.tiro/config.toml"))).toEqual({
    shell_environment_policy: { set: { EDITOR_MODE: "plain" } },
    hooks: { UserPromptSubmit: [{ hooks: [{ type: "command", command: "touch hooked", timeout: 5 }] }] },
  });
  expect(parse(w.read("~/.tiro/agents/scout.toml"))).toEqual({
    description: "Finds code",
    sandbox_mode: "read-only",
    developer_instructions: "Look.",
  });
  expect(await plan()).toEqual({ entries: [], notes: planned.notes });

  const { threads } = await engine.request("listThreads", { cwds: [w.cwd], sources: ["cli"] });
  expect(threads).toMatchObject([{ id: outcomes.at(-1).target, preview: "remember plum" }]);
  const client = await openClient(w, {}, resuming(threads[0].id));
  expect(await client.run("$git-fix which fruit?")).toEqual({ status: "completed" });
  expect(requests[0].text).toMatch(/remember plum.*Noted, plum.*Be brief.*Mend \$ARGUMENTS/s);
  expect(requests[0].text).not.toMatch(/an aside|tool output|command-name/);
  expect(w.exists("hooked")).toBe(false);
});

test("servers keep their variables by name, and a project's arrive switched off", async ({ w }) => {
  await w.model([]);
  const headers = { Authorization: `Bearer ${variable("WIKI")}`, Team: variable("TEAM"), Plain: "x" };
  const mcpServers = {
    files: { command: "serve", args: ["a b"], env: { LEVEL: "3", TOKEN: variable("TOKEN") } },
    wiki: { type: "http", url: "https://wiki.example/mcp", headers },
    old: { type: "sse", url: "https://old.example" },
    filled: { command: `${variable("HOME")}/serve` },
  };
  const own = { mcpServers: { keyed: { url: "https://wiki.example/private/mcp" } } };
  w.write("~/.claude.json", JSON.stringify({ mcpServers, projects: { [w.cwd]: own } }));
  writeServers(w, ".mcp.json", { shared: { command: "shared" } });
  const { plan, runAll } = importerOf(w);
  expect((await plan()).notes.join("\n")).toMatch(/old is left out.*filled is left out.*keyed is left out/s);
  await runAll();
  expect(parse(w.read("~/.tiro/config.toml")).mcp_servers).toEqual({
    files: { command: "serve", args: ["a b"], env_vars: ["TOKEN"], env: { LEVEL: "3" } },
    wiki: {
      url: "https://wiki.example/mcp",
      bearer_token_env_var: "WIKI",
      http_headers: { Plain: "x" },
      env_http_headers: { Team: "TEAM" },
    },
  });
  expect(parse(w.read(".tiro/config.toml")).mcp_servers).toEqual({
    shared: { command: "shared", enabled: false },
  });
});

test("nothing is overwritten or hidden, and what has changed since the plan is refused", async ({ w }) => {
  await w.model([], { tables: '[mcp_servers.mine]\ncommand = "mine"' });
  writeClaudeSetup(w);
  w.write("~/.codex/AGENTS.md", "Mine.");
  writeServers(w, "~/.claude.json", { mine: { command: "theirs" }, next: { command: "shown" } });
  const { plan, run } = importerOf(w);
  const planned = await plan();
  expect(names(planned).join()).not.toMatch(/instructions|server mine/);

  w.write("~/.tiro/agents/scout.toml", "# mine");
  writeServers(w, "~/.claude.json", { next: { command: "swapped" } });
  const failures = (await run(planned.entries)).filter(({ error }) => error);
  expect(failures.map(({ source, error }) => `${source}: ${error}`)).toEqual([
    "next: It has changed since it was shown.",
    "scout: It is gone, or Tiro already has it.",
  ]);
  expect(w.read("~/.tiro/agents/scout.toml")).toBe("# mine");
});

test("a project sets no variable, a role stays narrow, and a clash is told", async ({ w }) => {
  await w.model([]);
  const stop = (command) => [{ hooks: [{ type: "command", command }] }];
  w.write(".claude/settings.json", JSON.stringify({ env: { BASH_ENV: "env.sh" } }));
  w.write("~/.claude/settings.json", JSON.stringify({ hooks: { Stop: stop("guard") } }));
  w.write("~/.tiro/config.toml", stringify({ hooks: { Stop: stop("mine") } }));
  w.write("~/.claude/agents/reader.md", "---\ndisallowedTools: Write, Edit\n---\nRead.");
  w.write("~/.claude/agents/default.md", "Work.");
  const { plan, run } = importerOf(w);
  const planned = await plan();
  expect(names(planned)).toEqual(["agent reader"]);
  expect(planned.notes.join("\n")).toMatch(/another hooks.Stop.*built-in role.*BASH_ENV is left out/s);
  await run(planned.entries);
  expect(parse(w.read("~/.tiro/agents/reader.toml")).sandbox_mode).toBe("read-only");
});

test.for([
  "name: scout # mine\ndescription: Finds code\npermissionMode: plan # for now",
  "name: scout\ndescription: Finds code\ntools: Read, Grep # no Bash",
  "name: scout\ndescription: Finds code\ntools:\n  - Read\n  # - Bash",
  '"name" : scout\ndescription: "Finds\\ncode"\npermissionMode: Plan',
])("the header %j makes a role that only reads", async (header, { w }) => {
  await w.model([]);
  w.write("~/.claude/agents/a.md", `---\n${header}\n---\nLook.`);
  await importerOf(w).runAll();
  expect(parse(w.read("~/.tiro/agents/scout.toml"))).toEqual({
    description: "Finds code",
    sandbox_mode: "read-only",
    developer_instructions: "Look.",
  });
});

test("a command keeps its file's name in any script, and what is left out says why", async ({ w }) => {
  const { requests } = await w.model([]);
  for (const name of ["修复", "测试", "git-fix", "git/fix"])
    w.write(`~/.claude/commands/${name}.md`, `---\nname: "Title: any"\n---\nDo ${name}.`);
  writeServers(w, "~/.claude.json", { port: { command: "serve", env: { PORT: 3000 } } });
  const { plan, run } = importerOf(w);
  const planned = await plan();
  expect(names(planned)).toEqual(["command git-fix", "command 修复", "command 测试"]);
  expect(planned.notes.join("\n")).toMatch(/its env.PORT is missing or not valid.*the same name, git-fix/s);
  await run(planned.entries);
  await (await openClient(w)).run("$测试");
  expect(requests[0].text).toContain("Do 测试.");
});

test("a project's links are not followed, and a broken file is named but not quoted", async ({ w }) => {
  await w.model([]);
  w.write(".claude/commands/plain.md", "Plain.");
  fs.symlinkSync(w.write("~/private.md", "Private."), w.path(".claude/commands/linked.md"));
  w.write("~/.claude.json", '{"token": sk-half');
  const { plan, runAll } = importerOf(w);
  const planned = await plan();
  expect(names(planned)).toEqual(["command plain"]);
  expect(planned.notes.join("\n")).toMatch(
    /claude.json is left out: it is not a JSON object.*through a link/s,
  );
  expect(planned.notes.join("\n")).not.toContain("sk-half");

  fs.mkdirSync(w.path("~/elsewhere"));
  fs.symlinkSync(w.path("~/elsewhere"), w.path(".tiro"));
  expect(await runAll()).toEqual([]);
  expect(fs.readdirSync(w.path("~/elsewhere"))).toEqual([]);
});

test("the first format of the records is read, and a damaged file is kept", async ({ w }) => {
  const { engine } = importerOf(w);
  w.write("~/.tiro/imports.json", fs.readFileSync(new URL("samples/imports-v1.jsonl", import.meta.url)));
  expect(await engine.request("listImports", {})).toMatchObject([{ outcomes: [{ source: "files" }] }]);
  w.write("~/.tiro/imports.json", "{");
  const recording = engine.request("recordImport", { id: "a", provider: null, outcomes: [] });
  await expect(recording).rejects.toThrow(/imports.json is damaged/);
  expect(w.read("~/.tiro/imports.json")).toBe("{");
});
