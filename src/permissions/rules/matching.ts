import type { PrefixRule, RuleSet } from "./rule-set.ts";

/** Whether `words` begin with the rule's pattern. */
export function matchesPrefix(rule: PrefixRule, words: readonly string[]): boolean {
  return rule.pattern.every((choices, index) => {
    const word = words[index];
    return word !== undefined && choices.some((choice) => isSameWord(rule, choice, word));
  });
}

export function isSameWord(rule: PrefixRule, left: string, right: string): boolean {
  return left === right || (rule.ignoresCase === true && foldCase(left) === foldCase(right));
}

/** The way through upper case also folds letters such as ß, but would make an i of the dotless ı. */
function foldCase(word: string): string {
  return word
    .toLowerCase()
    .replace(/[^ı]+/g, (part) => part.toUpperCase())
    .normalize("NFD");
}

/** The paths that `host_executable` gives for a name in this rule, if it gives any. */
export function listedPaths(rules: RuleSet, rule: PrefixRule, name: string): readonly string[] | undefined {
  return rules.hostExecutables.findLast((entry) => isSameWord(rule, entry.name, name))?.paths;
}

/** The first of the rules that restrict the most. */
export function strictest(rules: readonly PrefixRule[]): PrefixRule | undefined {
  return (
    rules.find((rule) => rule.decision === "forbidden") ??
    rules.find((rule) => rule.decision === "prompt") ??
    rules[0]
  );
}
