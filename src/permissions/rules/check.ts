// The answer of `execpolicy check`: one list of words against the rules, with no shell parsing.
import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import { isSameWord, listedPaths, matchesPrefix, strictest } from "./matching.ts";
import type { PrefixRule, RuleDecision, RuleSet } from "./rule-set.ts";

interface Match {
  readonly rule: PrefixRule;
  readonly matchedPrefix: readonly string[];
  readonly resolvedProgram?: string;
}

/** The keys stand in the order in which they are printed. */
export interface CheckResult {
  readonly matchedRules: readonly {
    readonly prefixRuleMatch: {
      readonly matchedPrefix: readonly string[];
      readonly decision: RuleDecision;
      readonly resolvedProgram?: string;
      readonly justification?: string;
    };
  }[];
  readonly decision?: RuleDecision;
}

export function checkWords(
  rules: RuleSet,
  words: readonly string[],
  options: { readonly resolveHostExecutables: boolean },
): CheckResult {
  const direct = matchesOf(rules, words);
  const matches =
    direct.length === 0 && options.resolveHostExecutables ? matchesByName(rules, words) : direct;
  const decision = strictest(matches.map(({ rule }) => rule))?.decision;
  const matchedRules = matches.map(({ rule, matchedPrefix, resolvedProgram }) => ({
    prefixRuleMatch: {
      matchedPrefix,
      decision: rule.decision,
      ...(resolvedProgram && { resolvedProgram }),
      ...(rule.justification && { justification: rule.justification }),
    },
  }));
  return { matchedRules, ...(decision && { decision }) };
}

/** A rule is listed once for each of its first words that fits; those that fit to the letter come first. */
function matchesOf(rules: RuleSet, words: readonly string[]): Match[] {
  const [program = ""] = words;
  const exact: Match[] = [];
  const folded: Match[] = [];
  for (const rule of rules.prefixRules.filter((rule) => matchesPrefix(rule, words))) {
    const match = { rule, matchedPrefix: words.slice(0, rule.pattern.length) };
    for (const first of rule.pattern[0] ?? []) {
      if (first === program) exact.push(match);
      else if (isSameWord(rule, first, program)) folded.push(match);
    }
  }
  return [...exact, ...folded];
}

function matchesByName(rules: RuleSet, [program = "", ...args]: readonly string[]): Match[] {
  const resolvedProgram = resolve(program.replace(/^~(?=\/|$)/, () => homedir()));
  const name = basename(resolvedProgram);
  return matchesOf(rules, [name, ...args])
    .filter(({ rule }) => listedPaths(rules, rule, name)?.includes(resolvedProgram) ?? true)
    .map((match) => ({ ...match, resolvedProgram }));
}
