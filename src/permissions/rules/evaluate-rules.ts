import { TiroError } from "../../base/errors.ts";
import { StarlarkError } from "../starlark/errors.ts";
import { runStarlark } from "../starlark/evaluate.ts";
import { checkExample } from "./examples.ts";
import { type Declarations, ruleFunctions } from "./rule-functions.ts";
import { mergeRules, type RuleSet } from "./rule-set.ts";

/** The `earlier` rules followed by those of one file. */
export function evaluateRules(file: string, text: string, earlier: RuleSet): RuleSet {
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const declared: Declarations = { prefixRules: [], networkRules: [], hostExecutables: [], examples: [] };
  try {
    runStarlark(
      text,
      ruleFunctions(declared, (at) => `${file}:${lineAt(lineStarts, at)}`),
    );
    const rules = mergeRules(earlier, declared);
    for (const example of declared.examples) checkExample(example, rules.hostExecutables);
    return rules;
  } catch (error) {
    if (!(error instanceof StarlarkError)) throw error;
    const { at = 0, message } = error;
    const line = lineAt(lineStarts, at);
    const column = at - (lineStarts[line - 1] ?? 0) + 1;
    // A message can quote the file, which is not to send control codes to a terminal.
    const cause = message.replace(/\p{Cc}/gu, " ");
    throw new TiroError(`${file}:${line}:${column}: ${cause}. Fix the rules file, or move it away.`);
  }
}

/** Counts from 1. */
function lineAt(lineStarts: readonly number[], at: number): number {
  let low = 0;
  let high = lineStarts.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((lineStarts[middle] ?? 0) <= at) low = middle + 1;
    else high = middle;
  }
  return low;
}
