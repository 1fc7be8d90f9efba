import { isInterpreter } from "../shell/programs.ts";
import { programName } from "../shell/words.ts";
import { isWrapper } from "../shell/wrappers.ts";
import { ruleAllowing, type ShellCommand, segmentsOf } from "./allowing.ts";
import { assessCommand } from "./assess-command.ts";
import { mergeRules, NO_RULES, type PrefixRule, type RuleSet } from "./rule-set.ts";

/** Whatever follows one of these, more words can be added that destroy anything. */
const NEVER_OFFERED = /^(rm|dd|shred|mkfs(\..+)?)$/;

/** Tools that can run any program, so that a rule for one has to say what it is to do. */
const NEEDS_SUBCOMMAND =
  /^(git|gh|npm|npx|pnpm|yarn|bunx|uv|uvx|pip[\d.]*|pipx|poetry|conda|bundle|cargo|go|make|docker|podman|kubectl|ssh)$/;
const RUNS_WHAT_FOLLOWS = ["run", "run-script", "exec", "x", "dlx"];

/** The prefix to offer for saving as an allow rule, if one would let this very command run unasked. */
export function proposePrefix(
  command: ShellCommand,
  rules: RuleSet,
  suggestion: readonly string[] | undefined,
): readonly string[] | undefined {
  const segments = segmentsOf(command) ?? [];
  const unmatched = segments.filter((words) => !ruleAllowing(words, rules));
  const [firstUnmatched] = unmatched;
  if (!firstUnmatched) return undefined;

  const noRuleMatched = unmatched.length === segments.length;
  const candidates = suggestion?.length && noRuleMatched ? [suggestion, firstUnmatched] : [firstUnmatched];
  return candidates.find((prefix) => !isTooBroad(prefix) && wouldAllow(prefix, command, rules));
}

function wouldAllow(prefix: readonly string[], command: ShellCommand, rules: RuleSet): boolean {
  const rule: PrefixRule = { pattern: prefix.map((word) => [word]), decision: "allow", source: "" };
  const assessment = assessCommand(command, mergeRules(rules, { ...NO_RULES, prefixRules: [rule] }));
  return assessment.allowedBy !== undefined && !assessment.danger && !assessment.dangerOutsideSandbox;
}

function isTooBroad([program = "", ...args]: readonly string[]): boolean {
  const name = programName(program);
  // A saved rule holds in every folder, where a relative path is another program each time.
  const isRelativePath = program.includes("/") && !program.startsWith("/");
  if (isRelativePath || isWrapper(name) || NEVER_OFFERED.test(name)) return true;
  if (isInterpreter(name)) return !(name.startsWith("python") && args[0] === "-m" && args.length > 1);
  if (!NEEDS_SUBCOMMAND.test(name)) return false;

  // A word after an option may be that option's value, as in `git -C app`.
  const operands = args.filter(
    (word, index) => !word.startsWith("-") && !/^-[^=]*$/.test(args[index - 1] ?? ""),
  );
  const last = operands.at(-1);
  return last === undefined || RUNS_WHAT_FOLLOWS.includes(last);
}
