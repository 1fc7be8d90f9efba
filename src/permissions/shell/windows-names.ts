import { programName } from "./words.ts";

/** PowerShell's built-in aliases. The commands of cmd go by the same names. */
const ALIASES: Readonly<Record<string, string>> = {
  "remove-item": "rm ri del erase rd rmdir",
  "copy-item": "cp cpi copy",
  "move-item": "mv mi move",
  "rename-item": "ren rni",
  "new-item": "ni",
  "invoke-item": "ii",
  "get-childitem": "ls dir gci",
  "get-content": "cat gc type",
  "add-content": "ac",
  "clear-content": "clc",
  "set-location": "cd chdir sl",
  "write-output": "echo write",
  "invoke-expression": "iex",
  "invoke-command": "icm",
  "invoke-webrequest": "iwr curl wget",
  "invoke-restmethod": "irm",
  "get-process": "ps gps",
  "start-process": "start saps",
  "stop-process": "kill spps",
};

const CMDLETS: ReadonlyMap<string, string> = new Map(
  Object.entries(ALIASES).flatMap(([cmdlet, aliases]) => aliases.split(" ").map((alias) => [alias, cmdlet])),
);

/** One name for every spelling of a Windows command: `rm`, `DEL` and `Remove-Item` give `remove-item`. */
export function windowsName(word: string): string {
  const name = programName(word);
  return CMDLETS.get(name) ?? name;
}
