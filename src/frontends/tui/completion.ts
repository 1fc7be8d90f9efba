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
  ["powershell", powershell],
  ["elvish", elvish],
]);

export function completionScript(commands: Commands, shell = "bash"): string {
  const write = SHELLS.get(shell);
  if (!write)
    throw new UsageError(
      `There are no completions for "${shell}". Name one of ${[...SHELLS.keys()].join(", ")}.`,
    );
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

function nameOf({ path }: Command): string {
  return ["tiro", ...path].join(" ");
}

function wordsOf(command: Command, commands: Commands): string[] {
  return [
    ...childrenOf(command, commands).flatMap(({ path }) => path.slice(-1)),
    ...flagsOf(command).map(([name]) => `--${name}`),
  ];
}

/** Each spelling of a flag that takes a value, with its choices. */
function valueFlags(): [string, readonly string[]][] {
  return Object.entries<Flag>(FLAGS).flatMap(([name, { short, value, valueLooksLike }]) => {
    if (!value || valueLooksLike) return [];
    const spellings = short ? [`--${name}`, `-${short}`] : [`--${name}`];
    return spellings.map((flag): [string, readonly string[]] => [
      flag,
      typeof value === "object" ? value : [],
    ]);
  });
}

/** The words to offer, by the name of a command or by the flag before. None needs quoting. */
function offerTable(commands: Commands): [string, readonly string[]][] {
  return [
    ...commands.map((each): [string, string[]] => [nameOf(each), wordsOf(each, commands)]),
    ...valueFlags(),
  ];
}

/** Shell code, good in bash and zsh, that sets `offers` from `$typed` (the words so far) and `$previous`. */
function offering(commands: Commands): string[] {
  const names = commands.map((command) => `"${nameOf(command)}"`);
  return [
    '  local named=tiro offers="" word',
    '  for word in "${typed[@]}"; do',
    `    case "$named $word" in ${names.join("|")}) named="$named $word" ;; esac`,
    "  done",
    '  case "$named" in',
    ...commands.map(
      (command) => `    "${nameOf(command)}") offers="${wordsOf(command, commands).join(" ")}" ;;`,
    ),
    "  esac",
    '  case "$previous" in',
    ...valueFlags().map(([flag, choices]) => `    ${flag}) offers="${choices.join(" ")}" ;;`),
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

function powershell(commands: Commands): string[] {
  return [
    "Register-ArgumentCompleter -Native -CommandName tiro -ScriptBlock {",
    "  param($word, $line, $cursor)",
    // A literal table would take -p and -P for one key.
    "  $offers = [System.Collections.Hashtable]::new([System.StringComparer]::Ordinal)",
    ...offerTable(commands).map(([key, words]) => `  $offers['${key}'] = '${words.join(" ")}'`),
    "  $named = 'tiro'",
    "  $previous = ''",
    "  foreach ($typed in $line.CommandElements | Select-Object -Skip 1) {",
    "    if ($typed.Extent.EndOffset -ge $cursor) { break }",
    "    $previous = $typed.Extent.Text",
    '    if ($offers.ContainsKey("$named $previous")) { $named = "$named $previous" }',
    "  }",
    "  if ($previous.StartsWith('-') -and $offers.ContainsKey($previous)) { $named = $previous }",
    "  -split $offers[$named] | Where-Object { $_.StartsWith($word) }",
    "}",
  ];
}

function elvish(commands: Commands): string[] {
  return [
    "set edit:completion:arg-completer[tiro] = {|@words|",
    "  var offers = [",
    ...offerTable(commands).map(([key, words]) => `    &'${key}'=[${words.join(" ")}]`),
    "  ]",
    "  var named = tiro",
    "  for word $words[1..-1] {",
    "    if (has-key $offers $named' '$word) { set named = $named' '$word }",
    "  }",
    "  if (and (!=s $words[-2] tiro) (has-key $offers $words[-2])) { set named = $words[-2] }",
    "  all $offers[$named]",
    "  edit:complete-filename $words[-1]",
    "}",
  ];
}
