// The `match` and `not_match` examples of a rule, which are its unit tests.
import { shellJoin } from "../../base/text.ts";
import { fail } from "../starlark/errors.ts";
import { checkWords } from "./check.ts";
import { type HostExecutable, NO_RULES, type PrefixRule } from "./rule-set.ts";

export interface Example {
  readonly rule: PrefixRule;
  /** A line to split into words, or the words. */
  readonly command: string | readonly string[];
  readonly shouldMatch: boolean;
  /** Where the rule stands in its file. */
  readonly at: number;
}

export function checkExample(example: Example, hostExecutables: readonly HostExecutable[]): void {
  const { rule, command, shouldMatch, at } = example;
  const words = typeof command === "string" ? splitWords(command) : command;
  if (!words) fail(`the example ${JSON.stringify(command)} ends inside a quote or an escape`, at);
  if (words.length === 0) fail("an example cannot be empty", at);

  const rules = { ...NO_RULES, prefixRules: [rule], hostExecutables };
  const matches = checkWords(rules, words, { resolveHostExecutables: true }).matchedRules.length > 0;
  if (matches === shouldMatch) return;
  const fault = shouldMatch ? "is under `match` but does not match" : "is under `not_match` but matches";
  fail(`the example ${JSON.stringify(shellJoin(words))} ${fault} the rule`, at);
}

/** Knows quotes, escapes and comments, and no operators. */
function splitWords(line: string): string[] | undefined {
  const token = /[ \t\n]+|#[^\n]*|((?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^ \t\n'"\\])+)/gsy;
  const tokens = [...line.matchAll(token)];
  if (tokens.map(([text]) => text).join("") !== line) return undefined;
  return tokens.flatMap(([, word]) => (word === undefined ? [] : [unquoted(word)]));
}

function unquoted(word: string): string {
  return word.replace(
    /'([^']*)'|"((?:\\.|[^"\\])*)"|\\\n|\\(.)/gs,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\\n|\\(["$\\`])/g, "$1") ?? escaped ?? "",
  );
}
