// `tiro completion`: scripts made from the command table.
import { UsageError } from "../cli/arguments.ts";
import type { Command } from "../cli/command.ts";
import type { Flag } from "../cli/flag.ts";
import { FLAGS } from "../cli/flags.ts";

type Commands = readonly Command[];

const SHELLS = new Map([
  ["bash", bash],
  ["zsh", zsh],
  ["fish", fish],
]);

export function completionScript(commands: Commands, shell = "bash"): string {
  const write = SHELLS.get(shell);
  if (!write) throw new UsageError(`There are completions for bash, zsh and fish, but not for "${shell}".`);
  return `${write(commands).join("\n")}\n`;
}

function flagsOf({ flags }: Command): [string, Flag][] {
  return [...flags, "help" as const]
    .map((name): [string, Flag] => [name, FLAGS[name]])
    .filter(([, { help }]) => help);
}

function childrenOf({ path }: Command, commands: Commands): Commands {
  return commands.filter((other) => other.path.length > 0 && other.path.slice(0, -1).join() === path.join());
}

/** Shell code, good in bash and zsh, that sets `offers` from `$typed` (the words so far) and `$previous`. */
function offering(commands: Commands): string[] {
  const nameOf = ({ path }: Command): string => `"${["tiro", ...path].join(" ")}"`;
  const wordsOf = (command: Command): string[] => [
    ...childrenOf(command, commands).flatMap(({ path }) => path.slice(-1)),
    ...flagsOf(command).map(([name]) => `--${name}`),
  ];
  const valueCases = Object.entries<Flag>(FLAGS).flatMap(([name, { short, value, valueLooksLike }]) => {
    if (!value || valueLooksLike) return [];
    const choices = typeof value === "object" ? value.join(" ") : "";
    return [`    --${name}${short ? `|-${short}` : ""}) offers="${choices}" ;;`];
  });
  return [
    '  local named=tiro offers="" word',
    '  for word in "${typed[@]}"; do',
    `    case "$named $word" in ${commands.map(nameOf).join("|")}) named="$named $word" ;; esac`,
    "  done",
    '  case "$named" in',
    ...commands.map((command) => `    ${nameOf(command)}) offers="${wordsOf(command).join(" ")}" ;;`),
    "  esac",
    '  case "$previous" in',
    ...valueCases,
    "  esac",
  ];
}

function bash(commands: Commands): string[] {
  return [
    "_tiro() {",
    '  local typed=("${COMP_WORDS[@]:1:COMP_CWORD-1}") previous="${COMP_WORDS[COMP_CWORD-1]}"',
    ...offering(commands),
    '  COMPREPLY=($(compgen -W "$offers" -- "${COMP_WORDS[COMP_CWORD]}"))',
    "}",
    "complete -o default -F _tiro tiro",
  ];
}

function zsh(commands: Commands): string[] {
  return [
    "#compdef tiro",
    "_tiro() {",
    '  local typed=("${(@)words[2,CURRENT-1]}") previous="${words[CURRENT-1]}"',
    ...offering(commands),
    "  compadd -- ${=offers} || _files",
    "}",
    'if [ "${funcstack[1]}" = _tiro ]; then _tiro "$@"; else compdef _tiro tiro; fi',
  ];
}

function fish(commands: Commands): string[] {
  const quoted = (text = ""): string => `'${text.replace(/[\\']/g, "\\$&")}'`;
  return commands.flatMap((command) => {
    const children = childrenOf(command, commands);
    const seen = command.path.map((word) => `__fish_seen_subcommand_from ${word}`);
    const below = children.map(({ path }) => path.at(-1)).join(" ");
    const conditions = below ? [...seen, `not __fish_seen_subcommand_from ${below}`] : seen;
    const start = `complete -c tiro -n ${quoted(conditions.join("; and "))}`;
    const flags = flagsOf(command).map(([name, { short, value, help }]) => {
      const values = typeof value === "object" ? ` -x -a ${quoted(value.join(" "))}` : value && " -r";
      return `${start} -l ${name}${short ? ` -s ${short}` : ""}${values ?? ""} -d ${quoted(help)}`;
    });
    return [
      ...children.map(({ path, summary }) => `${start} -f -a ${path.at(-1)} -d ${quoted(summary)}`),
      ...flags,
    ];
  });
}
