import type { FoundCommand } from "./find-commands.ts";
import { leadingOptions } from "./options.ts";
import { shellScriptFile } from "./posix-shells.ts";
import { isKnown } from "./words.ts";

const INTERPRETER =
  /^(python|pypy|py|node|nodejs|deno|bun|tsx|ts-node|ruby|perl|php|lua|luajit|rscript|julia|java|osascript|tclsh|fish|nu|csh|tcsh|[gmn]?awk)[\d.]*w?$/;

/** Tools that start a script or another program after a subcommand, as in `uv run x.py`. */
const RUNNER = /^(uv|uvx|poetry|pipenv|pipx|pdm|conda|npx|bunx|go|bundle)$/;

export function isInterpreter(name: string): boolean {
  return INTERPRETER.test(name);
}

/** The literal words of a command that may name a script that it runs. */
export function programsOf({ name, words }: FoundCommand): string[] {
  const [program = "", ...args] = words;
  return [program, ...scriptOperands(name, args)].filter((word) => word !== "" && isKnown(word));
}

function scriptOperands(name: string, args: readonly string[]): string[] {
  if (RUNNER.test(name)) return args.filter((word) => !word.startsWith("-") && /[./]/.test(word));
  if (isInterpreter(name)) return interpreterOperands(args[0] === "run" ? args.slice(1) : args);
  const file = shellScriptFile(name, args);
  return file === undefined ? [] : [file];
}

/** Interpreters differ in which options take a value, so each word that follows an option may be the script. */
function interpreterOperands(args: readonly string[]): string[] {
  const firstCertain = args.findIndex(
    (word, index) => !word.startsWith("-") && !args[index - 1]?.startsWith("-"),
  );
  const candidates = firstCertain < 0 ? args : args.slice(0, firstCertain + 1);
  const { options } = leadingOptions(candidates, {});
  const inlineCode = options.find((option) => option.name === "-c" || option.name === "-e")?.end;
  return candidates.filter(
    (word, index) => !word.startsWith("-") && (index !== inlineCode || !/[\s(]/.test(word)),
  );
}
