import { readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { TiroError } from "../../src/base/errors.ts";
import { checkWords } from "../../src/permissions/rules/check.ts";
import { loadRules } from "../../src/permissions/rules/load-rules.ts";
import { rulesFile, rulesFrom } from "./support.ts";

// What `codex execpolicy check` 0.177.3 printed; null where it refused the file.
const ANSWERS = readFileSync(new URL("codex-answers.jsonl", import.meta.url), "utf8")
  .trimEnd()
  .split("\n")
  .map((line) => JSON.parse(line));

async function printedFor({ rules, words, resolve: resolveHostExecutables }, file) {
  writeFileSync(file, rules);
  try {
    return JSON.stringify(checkWords(await loadRules([file]), words, { resolveHostExecutables }));
  } catch (error) {
    if (error instanceof TiroError) return null;
    throw error;
  }
}

test("the answers are Codex's, byte for byte, and the same files are refused", async () => {
  const file = rulesFile("");
  expect(ANSWERS.length).toBeGreaterThan(400);
  for (const answer of ANSWERS)
    expect({ ...answer, printed: await printedFor(answer, file) }).toEqual(answer);
});

test.each([
  ["./bin/git", resolve("bin/git")],
  ["~/git", join(homedir(), "git")],
])("%s resolves to a full path", (program, resolvedProgram) => {
  const result = checkWords(rulesFrom('prefix_rule(["git"])'), [program], { resolveHostExecutables: true });
  expect(result.matchedRules).toEqual([
    { prefixRuleMatch: { matchedPrefix: ["git"], decision: "allow", resolvedProgram } },
  ]);
});
