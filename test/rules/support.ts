import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { assessCommand } from "../../src/permissions/rules/assess-command.ts";
import { evaluateRules } from "../../src/permissions/rules/evaluate-rules.ts";
import { NO_RULES } from "../../src/permissions/rules/rule-set.ts";

export const rulesFrom = (text) => evaluateRules("test.rules", text, NO_RULES);

/** One rule for each line of words, all with one decision. */
export const ruleLines = (decision, ...lines) =>
  lines.map((line) => `prefix_rule(${JSON.stringify(line.split(" "))}, "${decision}")\n`).join("");

export const assess = (script, rules = NO_RULES, shell = "/bin/bash") =>
  assessCommand({ shell, script }, rules);

export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "tiro-rules-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function rulesFile(content, name = "a.rules") {
  const file = join(scratchFolder(), name);
  writeFileSync(file, content);
  return file;
}
