import { parseArgs } from "node:util";
import { ROOT_COMMAND } from "../tui/commands.ts";
import { Arguments, UsageError } from "./arguments.ts";
import { isPassedOver, takesFlag } from "./codex-flags.ts";
import type { Command } from "./command.ts";
import { COMMAND_ALIASES, COMMANDS } from "./commands.ts";
import type { Flag } from "./flag.ts";
import { FLAGS } from "./flags.ts";
import { whyNoCommand, whyNoFlag } from "./not-offered.ts";

const ALL_FLAGS: ReadonlyMap<string, Flag> = new Map(Object.entries(FLAGS));
const IMAGE_NAME = /^\S+\.(png|jpe?g|gif|webp)$/i;

type Token = NonNullable<ReturnType<typeof parseArgs>["tokens"]>[number];

export interface CommandLine {
  readonly command: Command;
  readonly args: Arguments;
  readonly warnings: readonly string[];
}

/** Flags may stand before or after the words that name the command. */
export function parseCommandLine(argv: readonly string[]): CommandLine {
  const line = new LineBuilder();
  for (const token of tokenise(argv)) {
    if (token.kind === "option") {
      line.addFlag(...readFlag(token));
    } else if (token.kind === "positional" && line.command?.operands !== "program") {
      line.addWord(token.value);
    } else {
      line.operands.push(...argv.slice(token.kind === "positional" ? token.index : token.index + 1));
      break;
    }
  }

  const { command = ROOT_COMMAND, flags, operands } = line;
  if (command === ROOT_COMMAND && !argv.includes("--")) checkNotMistyped(operands);
  const idle = [...line.leadingFlags].filter((flag) => isPassedOver(command, flag));
  for (const flag of idle) flags.delete(flag);
  checkFlags(command, [...flags.keys()]);
  checkOperands(command, operands);
  const warnings = idle.map((flag) => `--${flag} has no effect on ${nameOf(command)}.`);
  return { command, args: new Arguments(command.path, flags, operands), warnings };
}

class LineBuilder {
  readonly flags = new Map<string, string[]>();
  /** Those that stand before the command's first word. */
  readonly leadingFlags = new Set<string>();
  readonly operands: string[] = [];
  command: Command | undefined;
  /** -i takes several files. */
  #isInImageList = false;
  /** The flag just before, if the next word may be its optional value. */
  #openFlag: string | undefined;

  addFlag(name: string, value: string): void {
    this.flags.set(name, [...(this.flags.get(name) ?? []), value]);
    if (!this.command) this.leadingFlags.add(name);
    this.#isInImageList = name === "image";
    this.#openFlag = value === "" ? name : undefined;
  }

  addWord(word: string): void {
    const openFlag = this.#openFlag;
    this.#openFlag = undefined;
    if (openFlag && ALL_FLAGS.get(openFlag)?.valueLooksLike?.test(word)) {
      this.addFlag(openFlag, word);
      return;
    }
    this.#isInImageList &&= IMAGE_NAME.test(word);
    const selected = this.operands.length === 0 ? subcommand(this.command, word) : undefined;
    if (this.#isInImageList) this.addFlag("image", word);
    else if (word === "help" && this.operands.length === 0) this.addFlag("help", "");
    else if (selected) this.command = selected;
    else this.operands.push(word);
  }
}

function tokenise(argv: readonly string[]): Token[] {
  const options = [...ALL_FLAGS].map(([name, { short, value, valueLooksLike }]) => [
    name,
    { type: value && !valueLooksLike ? "string" : "boolean", ...(short && { short }) },
  ]);
  return parseArgs({ args: [...argv], options: Object.fromEntries(options), strict: false, tokens: true })
    .tokens;
}

function readFlag({
  name,
  rawName,
  value,
  inlineValue,
}: Extract<Token, { kind: "option" }>): [string, string] {
  const flag = flagNamed(name, rawName);
  if (!flag.value && value !== undefined) throw new UsageError(`${rawName} takes no value.`);
  if (flag.valueLooksLike) return [name, value ?? ""];
  if (flag.value && (value === undefined || (!inlineValue && /^-./.test(value)))) {
    throw new UsageError(`${rawName} needs a value.`);
  }
  // `-m=x` means x, as in Codex.
  const given = inlineValue && !rawName.startsWith("--") ? (value ?? "").replace(/^=/, "") : (value ?? "");
  if (typeof flag.value === "object") checkChoice(rawName, flag.value, given);
  return [flag.aliasOf ?? name, given];
}

function flagNamed(name: string, rawName: string): Flag {
  const flag = ALL_FLAGS.get(name);
  if (flag) return flag;
  const advice = whyNoFlag(name) ?? "If that is text, put -- before it.";
  throw new UsageError(`There is no flag ${rawName}. ${advice}`);
}

function checkChoice(rawName: string, choices: readonly string[], given: string): void {
  if (choices.includes(given)) return;
  throw new UsageError(`${rawName} must be one of ${choices.join(", ")}; "${given}" is not.`);
}

function subcommand(parent: Command | undefined, word: string): Command | undefined {
  const wanted = [...(parent?.path ?? []), COMMAND_ALIASES.get(word) ?? word];
  const why = whyNoCommand(wanted);
  if (why) throw new UsageError(`There is no command "${wanted.join(" ")}". ${why}`);
  return COMMANDS.find(
    ({ path }) => path.length === wanted.length && path.every((name, i) => name === wanted[i]),
  );
}

/** A slip of one letter in a command's name must not be sent to a model as a prompt. */
function checkNotMistyped([word, next]: readonly string[]): void {
  if (word === undefined || /\s/.test(word)) return;
  const variants = (text: string): string[] => [
    text,
    ...[...text].map((_, i) => text.slice(0, i) + text.slice(i + 1)),
  ];
  const typed = variants(word);
  const meant = COMMANDS.find(
    ({ path: [name = ""] }) => name.length > 3 && variants(name).some((each) => typed.includes(each)),
  );
  if (!meant && next === undefined) return;
  const advice = meant
    ? `Did you mean tiro ${meant.path[0]}? To send it as a prompt, put -- before it.`
    : "Put quotes around a prompt with spaces.";
  throw new UsageError(`There is no command "${word}". ${advice}`);
}

function nameOf({ path }: Command): string {
  return ["tiro", ...path].join(" ");
}

function checkFlags(command: Command, flagNames: readonly string[]): void {
  const foreign = flagNames.find((flag) => !takesFlag(command, flag));
  if (foreign === undefined) return;
  const advice = whyNoFlag(foreign, command.path) ?? "";
  throw new UsageError(`${nameOf(command)} has no flag --${foreign}. ${advice}`.trimEnd());
}

function checkOperands(command: Command, operands: readonly string[]): void {
  const name = nameOf(command);
  if (command.path[0] === "login" && operands.length > 0) {
    // It may be a key, which no message repeats.
    throw new UsageError(`${name} takes no such word. Pipe a key to: tiro login --with-api-key`);
  }
  if (command.operands !== "program" && operands.length > command.operands) {
    throw new UsageError(
      `${name} did not expect "${operands[command.operands]}". Put quotes around text with spaces.`,
    );
  }
}
