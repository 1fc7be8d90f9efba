// The programs and cmdlets of Windows that run another command.
import { command, joined, script, type Unwrap, type Wrapped } from "./wrapped.ts";

export const WINDOWS_WRAPPERS: ReadonlyMap<string, Unwrap> = new Map([
  ["powershell", powerShell],
  ["pwsh", powerShell],
  ["cmd", cmd],
  ["call", (args) => [command(args)]],
  ["wsl", joined({ short: "du", long: "distribution user cd shell-type" })],
  ["invoke-expression", invokeExpression],
  ["start-process", startProcess],
]);

function powerShell(args: readonly string[]): Wrapped[] {
  const abbreviates = (word: string, name: string): boolean =>
    /^(--?|\/)\w/.test(word) && name.startsWith(word.replace(/^(--?|\/)/, "").toLowerCase());
  for (const [index, word] of args.entries()) {
    const rest = args.slice(index + 1);
    if (abbreviates(word, "file")) return [command(rest)];
    if (abbreviates(word, "encodedcommand") || abbreviates(word, "ec")) {
      return [script(Buffer.from(rest[0] ?? "", "base64").toString("utf16le"), "powershell")];
    }
    if (abbreviates(word, "command") && rest[0] !== "-") return [script(rest.join(" "), "powershell")];
  }
  const valued = /^-(ex|ep|w|inp|o|v|conf)/i;
  const start = args.findIndex((word, index) => !word.startsWith("-") && !valued.test(args[index - 1] ?? ""));
  if (start < 0) return [{ type: "input", language: "powershell" }];
  return [script(args.slice(start).join(" "), "powershell")];
}

function cmd(args: readonly string[]): Wrapped[] {
  const start = args.findIndex((word) => /^\/[ckr]/i.test(word));
  return [
    start < 0 ? { type: "input", language: "cmd" } : script(args.slice(start).join(" ").slice(2), "cmd"),
  ];
}

function invokeExpression(args: readonly string[]): Wrapped[] {
  const text = args.find((word) => !word.startsWith("-"));
  return [text === undefined ? { type: "input", language: "powershell" } : script(text, "powershell")];
}

/** Takes the words that are not its own options, in order, as the program and its arguments. */
function startProcess(args: readonly string[]): Wrapped[] {
  const isOwnSwitch = (word: string): boolean =>
    /^(-(filepath|argumentlist|args|wait|nonewwindow|passthru)|\/\w+|)$/i.test(word);
  const isOwnValued = (word = ""): boolean =>
    /^-(verb|windowstyle|workingdirectory|redirect\w+)$/i.test(word);
  const [program, ...rest] = args.filter(
    (word, index) => !isOwnSwitch(word) && !isOwnValued(word) && !isOwnValued(args[index - 1]),
  );
  return program === undefined ? [] : [command([program, ...rest.flatMap((word) => word.split(/[\s,]+/))])];
}
