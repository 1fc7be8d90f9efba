import { describeError, TiroError } from "../../base/errors.ts";
import { readLimitedOrPiped } from "../../base/read-limited.ts";
import { decodeUserText } from "../../base/text.ts";
import { NO_RULES, type RuleSet } from "./rule-set.ts";

export const MAX_RULES_MIB = 4;

/** The rules of these files, in their order. A fault throws a TiroError that names its file, line and column. */
export async function loadRules(files: readonly string[]): Promise<RuleSet> {
  if (files.length === 0) return NO_RULES;
  const { evaluateRules } = await import("./evaluate-rules.ts");
  return files.reduce((earlier, file) => evaluateRules(file, readRulesFile(file), earlier), NO_RULES);
}

function readRulesFile(file: string): string {
  try {
    return decodeUserText(readLimitedOrPiped(file, MAX_RULES_MIB));
  } catch (error) {
    throw new TiroError(
      `Cannot read the rules file ${file}: ${describeError(error)}. Fix it, or move it away.`,
    );
  }
}
