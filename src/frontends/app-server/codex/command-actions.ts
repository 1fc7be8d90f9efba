// What a command plainly does, by which clients group reads and searches. It shapes a display and permits nothing.
import { basename, resolve } from "node:path";
import { scriptOf } from "../../common/command-words.ts";

const WORD = /'([^']*)'|"([^"$`\\]*)"|([\w@%+=:,./-]+)/g;
/** Flags that only change how much is shown. One that takes a value would pass that off as an operand. */
const PLAIN_FLAG = /^-[ailnrvwEFHR1]+$|^--(files|hidden|line-number|ignore-case)$/;

export function commandActions(line: string, cwd: string): object[] {
  const command = scriptOf(line);
  const action = actionOf(plainWords(command), cwd);
  return [action ? { ...action, command } : unknownAction(line)];
}

export function unknownAction(command: string): object {
  return { type: "unknown", command };
}

/** None unless the script is a single command with nothing for a shell to expand. */
function plainWords(script: string): string[] {
  if (!/^w(?: +w)*$/.test(script.replace(WORD, "w"))) return [];
  return Array.from(script.matchAll(WORD), ([, single, double, bare]) => single ?? double ?? bare ?? "");
}

function actionOf([program, ...words]: readonly string[], cwd: string): object | undefined {
  const flags = words.filter((word) => word.startsWith("-"));
  const operands = words.filter((word) => !word.startsWith("-"));
  if (!flags.every((flag) => PLAIN_FLAG.test(flag))) return undefined;
  const [first = null, second = null] = operands;
  if (program === "ls" || (program === "rg" && flags.includes("--files")))
    return { type: "listFiles", path: first };
  if (program === "rg" || program === "grep") return { type: "search", query: first, path: second };
  const file = fileRead(program, flags.join(" "), operands);
  return file === undefined ? undefined : { type: "read", name: basename(file), path: resolve(cwd, file) };
}

function fileRead(
  program: string | undefined,
  flags: string,
  operands: readonly string[],
): string | undefined {
  const [first = "", second] = operands;
  if (operands.length === 1) return ["cat", "head", "tail", "nl"].includes(program ?? "") ? first : undefined;
  if (operands.length !== 2 || flags !== "-n") return undefined;
  if (program === "sed") return /^\d+(,\d+)?p$/.test(first) ? second : undefined;
  return (program === "head" || program === "tail") && /^\d+$/.test(first) ? second : undefined;
}
