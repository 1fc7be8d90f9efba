import { expect } from "vitest";
import { openServer } from "../app-server/support.ts";
import { test } from "../support/fixtures.ts";
import { openUi } from "../tui/support.ts";
import { KEYS } from "../tui/terminal.mjs";
import { writeClaudeSetup } from "./support.ts";

test("/import shows its plan, and takes only what is ticked", async ({ w }) => {
  await w.model([]);
  writeClaudeSetup(w);
  const ui = await openUi(w, [], { rows: 50 });
  await ui.enter("/import");
  await ui.sees(
    "[x] Instructions CLAUDE.md",
    "touch hooked",
    "enter import",
    "To   ~/.tiro/AGENTS.md",
    "DEPLOY_TOKEN is left out",
  );
  ui.type(" ");
  await ui.sees("[ ] Instructions");
  ui.type(KEYS.enter);
  await ui.sees("Imported 5 of 5", "tiro hooks trust");
  expect(w.exists("~/.tiro/AGENTS.md")).toBe(false);
  await ui.enter("/resume");
  await ui.sees("› remember plum");
  ui.type(KEYS.enter);
  await ui.sees("Resumed", "Noted, plum.");
});

test("the app server detects, imports and remembers in Codex's shapes", async () => {
  const { w, client } = await openServer();
  writeClaudeSetup(w);
  w.write(".claude/commands/a.md", "One.");
  w.write(".claude/commands/b.md", "Two.");
  const call = (name, params) => client.call(`externalAgentConfig/${name}`, params);
  expect((await call("detect", {})).items).toEqual([]);
  const { items } = await call("detect", { includeHome: true, cwds: [w.cwd, w.cwd] });
  const types = ["AGENTS_MD", "CONFIG", "HOOKS", "COMMANDS", "SUBAGENTS", "SESSIONS", "COMMANDS"];
  expect(items.map(({ itemType }) => itemType)).toEqual(types);
  const [sessions, commands] = items.slice(-2);
  expect(sessions.details.sessions).toMatchObject([{ cwd: w.cwd, title: "remember plum" }]);
  expect(commands).toMatchObject({ cwd: w.cwd, details: { commands: [{ name: "a" }, { name: "b" }] } });

  commands.details.commands.pop();
  const migrationItems = [sessions, commands, { itemType: "MEMORY", cwd: null, details: null }];
  const { importId } = await call("import", { migrationItems, providerId: "app" });
  expect((await client.next("externalAgentConfig/import/completed")).params).toMatchObject({
    importId,
    itemTypeResults: [
      { itemType: "SESSIONS", successes: [{ title: "remember plum" }], failures: [] },
      { itemType: "COMMANDS", successes: [{ cwd: w.cwd, source: "a" }], failures: [] },
      { itemType: "MEMORY", successes: [], failures: [{ failureStage: "import" }] },
    ],
  });
  expect(
    [".tiro/skills/a/SKILL.md", ".tiro/skills/b", "~/.tiro/skills"].map((path) => w.exists(path)),
  ).toEqual([true, false, false]);

  const successes = [{ itemType: "SKILLS", cwd: null, source: "pdf", target: "pdf", title: null }];
  const itemTypeResults = [{ itemType: "SKILLS", successes, failures: [] }];
  const recorded = await call("import/recordHistory", { providerId: "other", itemTypeResults });
  expect((await call("import/readHistories")).data).toMatchObject([
    { importId: recorded.importId, providerId: "other", successes },
    { importId, providerId: "app", successes: { length: 2 }, failures: { length: 1 } },
  ]);
});
