import { type Findings, findCommands } from "../shell/find-commands.ts";
import { plainCommands } from "../shell/plain-script.ts";
import { isPosixShell } from "../shell/posix-shells.ts";
import { programsOf } from "../shell/programs.ts";
import { programName } from "../shell/words.ts";
import { languageOf } from "../shell/wrappers.ts";
import { ruleAllowing, type ShellCommand, segmentsOf } from "./allowing.ts";
import { dangerOf, dangerOutsideSandboxOf } from "./dangers.ts";
import { strictest } from "./matching.ts";
import { hasRestrictions, restricts } from "./restricting.ts";
import type { PrefixRule, RuleSet } from "./rule-set.ts";

export interface Assessment {
  /** The strictest forbidden or prompt rule that holds for any command in the script. */
  readonly restriction: PrefixRule | undefined;
  /** The rules that between them allow every segment. Never set together with `restriction`. */
  readonly allowedBy: readonly PrefixRule[] | undefined;
  /** False if some part of the script could not be parsed. */
  readonly isUnderstood: boolean;
  /** A reason such as "it removes files by force (rm -f)". */
  readonly danger: string | undefined;
  readonly dangerOutsideSandbox: string | undefined;
  /** The words that may name a script being run, as written: relative, or with a leading `~`. */
  readonly programs: readonly string[];
}

export function assessCommand(command: ShellCommand, rules: RuleSet): Assessment {
  const findings = findCommands(command.script, languageOf(command.shell));
  const isUnderstood = !findings.hasErrors && !findings.isTooDeep;
  const restriction = strictestRestriction(
    rules,
    (rule) => restrictsAny(rule, findings) || restrictsShellCall(rule, command),
  );
  return {
    restriction,
    allowedBy: isUnderstood && !restriction ? rulesAllowing(command, rules) : undefined,
    isUnderstood,
    danger: dangerOf(findings),
    dangerOutsideSandbox: dangerOutsideSandboxOf(findings),
    programs: [...new Set(findings.commands.flatMap(programsOf))],
  };
}

/** Any program may be reading the text, so that it does not parse as a script is no concern. */
export function restrictionOnTyped(
  shell: string,
  scripts: readonly string[],
  rules: RuleSet,
): PrefixRule | undefined {
  if (!hasRestrictions(rules)) return undefined;
  const findings = scripts.map((script) => findCommands(script, languageOf(shell)));
  return strictestRestriction(rules, (rule) => findings.some((found) => restrictsAny(rule, found)));
}

function strictestRestriction(rules: RuleSet, holds: (rule: PrefixRule) => boolean): PrefixRule | undefined {
  return strictest(rules.prefixRules.filter((rule) => rule.decision !== "allow" && holds(rule)));
}

function restrictsAny(rule: PrefixRule, { isTooDeep, commands }: Findings): boolean {
  return isTooDeep || commands.some((found) => restricts(rule, found));
}

/**
 * A rule on the shell itself would stop everything, so it spares plain scripts unless it names the script too. The
 * model can name any program as the shell, and no other is spared.
 */
function restrictsShellCall(rule: PrefixRule, { shell, script }: ShellCommand): boolean {
  const isWindows = languageOf(shell) !== "bash";
  const flags = isWindows ? ["-Command", "/c"] : ["-lc", "-c"];
  const name = programName(shell);
  if (!flags.some((flag) => restricts(rule, { name, words: [shell, flag, script], isWindows }))) return false;
  return rule.pattern.length === 3 || !isPosixShell(name) || plainCommands(script) === undefined;
}

function rulesAllowing(command: ShellCommand, rules: RuleSet): PrefixRule[] | undefined {
  if (!rules.prefixRules.some((rule) => rule.decision === "allow")) return undefined;
  const allowing = segmentsOf(command)?.map((words) => ruleAllowing(words, rules));
  if (!allowing?.length || !allowing.every((rule) => rule !== undefined)) return undefined;
  return [...new Set(allowing)];
}
