// Where a POSIX shell takes its script from: an argument, a file or its input.
import { UNKNOWN } from "./words.ts";
import { command, script, type Unwrap, type Wrapped } from "./wrapped.ts";

const POSIX_SHELLS = ["sh", "bash", "dash", "zsh", "ksh", "mksh", "ash", "rbash"];
const STANDARD_INPUT = ["/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"];

export const SHELL_WRAPPERS: readonly [string, Unwrap][] = [
  ...POSIX_SHELLS.map((name): [string, Unwrap] => [name, posixShell]),
  [".", scriptFile],
  ["source", scriptFile],
];

export function isPosixShell(name: string): boolean {
  return POSIX_SHELLS.includes(name);
}

/** The file that a shell is told to run, as in `bash -e build.sh`. */
export function shellScriptFile(name: string, args: readonly string[]): string | undefined {
  if (name === "." || name === "source") return args[0];
  if (!isPosixShell(name)) return undefined;
  const { letters, operands } = shellArguments(args);
  return /[cs]/.test(letters) ? undefined : operands[0];
}

function posixShell(args: readonly string[]): Wrapped[] {
  const { letters, operands } = shellArguments(args);
  if (letters.includes("c")) {
    const [text = "", , ...parameters] = operands;
    return /\$\{?[@*]/.test(text) ? [script(text), command(parameters)] : [script(text)];
  }
  const readsInput = letters.includes("s") || operands.length === 0;
  return readsInput ? [{ type: "input", language: "bash" }] : scriptFile(operands);
}

/** Shells differ from getopt: `+` also starts an option, and `-o` takes the next word even from mid-cluster. */
function shellArguments(args: readonly string[]): { letters: string; operands: readonly string[] } {
  let letters = "";
  let index = 0;
  for (let word = args[0]; word !== undefined && /^[-+]/.test(word); word = args[index]) {
    index++;
    if (word === "-" || word === "--") break;
    if (word === "--rcfile" || word === "--init-file") index++;
    if (word.startsWith("--")) continue;
    letters += word;
    index += word.match(/o/gi)?.length ?? 0;
  }
  return { letters, operands: args.slice(index) };
}

function scriptFile([file = ""]: readonly string[]): Wrapped[] {
  if (file === UNKNOWN) return [script(UNKNOWN)];
  return STANDARD_INPUT.includes(file) ? [{ type: "input", language: "bash" }] : [];
}
