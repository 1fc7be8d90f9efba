// When a prompt or forbidden rule holds for a command. It only holds a command back, so every doubt says yes.
import { posix } from "node:path";
import type { FoundCommand } from "../shell/find-commands.ts";
import { windowsName } from "../shell/windows-names.ts";
import { knownPart } from "../shell/words.ts";
import { isSameWord } from "./matching.ts";
import type { PrefixRule, RuleSet } from "./rule-set.ts";

export function hasRestrictions({ prefixRules }: RuleSet): boolean {
  return prefixRules.some(({ decision }) => decision !== "allow");
}

export function restricts(rule: PrefixRule, command: FoundCommand): boolean {
  return rule.pattern.every((choices, index) => {
    const word = command.words[index];
    if (word === undefined) return false;
    return choices.some((choice) => {
      if (isSameWord(rule, choice, knownPart(word))) return true;
      if (index === 0) return namesProgram(choice, word, command);
      return command.isWindows && choice.toLowerCase() === word.toLowerCase();
    });
  });
}

/** A bare name stands for the program in any folder, and a path for that path alone. */
function namesProgram(choice: string, program: string, { name, isWindows }: FoundCommand): boolean {
  if (/[/\\]/.test(choice)) {
    const tidy = (path: string): string =>
      posix.normalize(isWindows ? path.replaceAll("\\", "/").toLowerCase() : path);
    return /[/\\]/.test(program) && tidy(choice) === tidy(program);
  }
  return (isWindows ? windowsName(choice) : choice.toLowerCase()) === name;
}
