import fs from "node:fs";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { load, trust, trustEntry } from "./load.ts";

const RULE = 'prefix_rule(pattern = ["make"])\n';
const writeRules = (w, paths) => paths.map((path) => w.write(`${path}.rules`, RULE));

test("lists rule files by layer and name, and --ignore-rules leaves the machine's", ({ w }) => {
  w.write("~/.codex/config.toml", trustEntry(w.cwd));
  w.write("~/.codex/rules/notes.txt", "");
  const system = writeRules(w, ["../etc/codex/rules/z", "../etc/tiro/rules/y"]);
  const own = ["~/.codex/rules/a", "~/.codex/rules/b", "~/.tiro/rules/a", ".codex/rules/a", ".tiro/rules/a"];
  const all = [...system, ...writeRules(w, own)];

  expect(load(w)).toMatchObject({ permissions: { ruleFiles: all, restrictOnlyRuleFiles: [] }, warnings: [] });
  expect(load(w).sourceFiles).toEqual(expect.arrayContaining(all));
  expect(load(w, { ignoreRules: true }).permissions.ruleFiles).toEqual(system);
});

test("a project's rules need its trust", ({ w }) => {
  writeRules(w, [".codex/rules/a"]);
  expect(load(w)).toMatchObject({
    permissions: { ruleFiles: [], restrictOnlyRuleFiles: [] },
    warnings: [expect.stringMatching(/rules is not loaded.*--trust/)],
  });
});

test("below the root they only restrict until confirmed, and again once they change", async ({ w }) => {
  w.write("~/.codex/config.toml", trustEntry(w.cwd));
  const files = writeRules(w, ["app/.codex/rules/a"]);
  const inApp = { cwd: w.path("app") };
  const waiting = {
    permissions: { ruleFiles: [], restrictOnlyRuleFiles: files },
    sourceFiles: expect.arrayContaining(files),
    warnings: [expect.stringContaining("--trust")],
  };
  expect(load(w, inApp)).toMatchObject(waiting);

  await trust(w, inApp);
  expect(load(w, inApp)).toMatchObject({
    permissions: { ruleFiles: files, restrictOnlyRuleFiles: [] },
    warnings: [],
  });

  w.write("app/.codex/rules/a.rules", RULE.replace("make", "sh"));
  expect(load(w, inApp)).toMatchObject(waiting);
});

test("a linked folder of rules is protected, and a broken link is named", ({ w }) => {
  writeRules(w, ["dotfiles/a"]);
  fs.symlinkSync(w.path("dotfiles"), w.path("~/.codex/rules"));
  fs.symlinkSync("gone", w.path("dotfiles/b.rules"));
  expect(load(w)).toMatchObject({
    permissions: { ruleFiles: [w.path("~/.codex/rules/a.rules")] },
    sourceFiles: expect.arrayContaining([w.path("~/.codex/rules")]),
    warnings: [expect.stringContaining("b.rules is not loaded")],
  });
});
