// When an allow rule covers a command. It takes the command out of the sandbox, so every doubt says no.
import { posix } from "node:path";
import { plainCommands } from "../shell/plain-script.ts";
import { listedPaths, matchesPrefix } from "./matching.ts";
import type { PrefixRule, RuleSet } from "./rule-set.ts";

const STANDARD_SHELLS = ["bash", "sh", "dash", "zsh"];
const SYSTEM_FOLDERS = [
  "/bin",
  "/sbin",
  "/usr/bin",
  "/usr/sbin",
  "/usr/local/bin",
  "/opt/homebrew/bin",
  "/run/current-system/sw/bin",
];

export interface ShellCommand {
  /** The path of the shell that will run the script. */
  readonly shell: string;
  readonly script: string;
}

/** The words of each segment, if both the shell and the whole script are understood. */
export function segmentsOf({ shell, script }: ShellCommand): string[][] | undefined {
  const isStandardShell = STANDARD_SHELLS.includes(posix.basename(shell)) && isInSystemFolder(shell);
  return isStandardShell ? plainCommands(script) : undefined;
}

export function ruleAllowing(words: readonly string[], rules: RuleSet): PrefixRule | undefined {
  const [program = "", ...args] = words;
  const name = posix.basename(program);
  const byName = program.startsWith("/") && !program.endsWith("/") ? [name, ...args] : undefined;
  const isKnownPath = (rule: PrefixRule): boolean =>
    listedPaths(rules, rule, name)?.includes(program) ?? isInSystemFolder(program);
  return rules.prefixRules.find(
    (rule) =>
      rule.decision === "allow" &&
      (matchesPrefix(rule, words) || (byName && matchesPrefix(rule, byName) && isKnownPath(rule))),
  );
}

function isInSystemFolder(path: string): boolean {
  return SYSTEM_FOLDERS.includes(posix.dirname(path));
}
