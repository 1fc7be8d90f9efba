// Recognises the scripts whose every effect stands in their words. Only those can be allowed by a rule.
import type { AndOr, Assignment, Command, PipelineNode, Redirection, Word, WordPart } from "unbash";
import { unlessTooDeep } from "../../base/nesting.ts";
import { parseScript } from "./parse-script.ts";

/** Variables that change how a program prints or reports, never what it loads or starts. */
const HARMLESS_VARIABLES = new Set([
  "CI",
  "CLICOLOR",
  "COLUMNS",
  "FORCE_COLOR",
  "LANG",
  "LC_ALL",
  "NODE_ENV",
  "NO_COLOR",
  "PYTHONDONTWRITEBYTECODE",
  "PYTHONUNBUFFERED",
  "RUST_BACKTRACE",
  "RUST_LOG",
  "TERM",
  "TZ",
]);

/** Built-ins that set variables or redefine commands, whatever the quoting of their operands. */
const CHANGES_THE_SHELL =
  /^(alias|declare|export|getopts|hash|let|local|mapfile|read|readarray|readonly|typeset|unset)$/;
/** With `-v` these take a variable's name, in which the shell runs any substitution. */
const TAKES_A_VARIABLE = /^(printf|print|test|\[)$/;

/** The words of each command, if the script is nothing but literal commands joined by `&&`, `||`, `;` or `|`. */
export function plainCommands(script: string): string[][] | undefined {
  // Shells disagree with one another, and with the parser, about control characters.
  if (/[^\P{Cc}\t\n]/u.test(script)) return undefined;
  return unlessTooDeep(() => parsePlain(script));
}

function parsePlain(script: string): string[][] | undefined {
  const parsed = parseScript(script);
  if (!parsed) return undefined;
  const { commands: statements, errors } = parsed;
  if (errors?.length || statements.some((statement) => statement.background)) return undefined;
  const segments = statements.flatMap((statement) => segmentsOf(statement.command));
  if (!segments.every((node) => node.type === "Command") || !isAllAccountedFor(script, segments))
    return undefined;
  const commands = segments.map(plainWords);
  return commands.every((words) => words !== undefined) ? commands : undefined;
}

/** The parser can skip text and report no error, so all that lies between the words is checked again. */
function isAllAccountedFor(script: string, commands: readonly Command[]): boolean {
  const items = commands.flatMap(({ prefix, name, suffix }) => [
    ...prefix,
    ...(name ? [name] : []),
    ...suffix,
  ]);
  const gaps = [...items, undefined].map((item, index) =>
    script.slice(items[index - 1]?.end ?? 0, item?.pos),
  );
  return gaps.every((gap) => gap.replace(/#[^\n]*|\\\n|&&|[ \t\n;|]/g, "") === "");
}

function segmentsOf(node: PipelineNode | AndOr): readonly PipelineNode[] {
  if (node.type === "AndOr") return node.commands.flatMap(segmentsOf);
  const isPlainPipe =
    node.type === "Pipeline" && node.prefixes.length === 0 && !node.operators.includes("|&");
  return isPlainPipe ? node.commands : [node];
}

function plainWords(node: Command): string[] | undefined {
  if (!node.name) return undefined;
  const words = [node.name, ...node.args];
  if (!words.every(isLiteral) || !hasHarmlessSetting(node)) return undefined;

  const values = words.map((word) => word.value);
  const program = node.name.value;
  const namesVariable = TAKES_A_VARIABLE.test(program) && values.some((value) => value.startsWith("-v"));
  return namesVariable || CHANGES_THE_SHELL.test(program) ? undefined : values;
}

function hasHarmlessSetting({ prefix, redirects, name, args }: Command): boolean {
  const lastWordEnd = (args.at(-1) ?? name)?.end ?? 0;
  // To dash, `&>` ends the command, and any word after it starts another.
  const splitsInDash = redirects.some(({ operator, pos }) => operator.startsWith("&") && pos < lastWordEnd);
  const assignments = prefix.filter((item) => item.type === "Assignment");
  return !splitsInDash && assignments.every(isHarmlessAssignment) && redirects.every(touchesNoFile);
}

function isHarmlessAssignment({ name, value, index, append }: Assignment): boolean {
  if (!HARMLESS_VARIABLES.has(name) || index || append || value.type !== "Word") return false;
  return isLiteral(value) && /^[\w.,:=+-]*$/.test(value.value);
}

function touchesNoFile(redirection: Redirection): boolean {
  if (redirection.type !== "Redirect") return false;
  const { descriptor, operator, target } = redirection;
  const isStandardStream = !descriptor || (descriptor.type === "FileDescriptor" && descriptor.value <= 2);
  if (!isStandardStream || !target || !isLiteral(target)) return false;
  return operator.endsWith("&") ? /^[012]$/.test(target.text) : target.value === "/dev/null";
}

function isLiteral(word: Word | Assignment): word is Word {
  if (word.type !== "Word") return false;
  const unquoted = (word.parts ?? [word]).map((part) => (part.type.endsWith("Quoted") ? "x" : part.text));
  // Left over are `~` at a path's start, zsh's `=name`, and a `$` that some shell may expand, such as zsh's `$=x`.
  const mayExpand = /^=|(^|[=:])~|\$./s.test(unquoted.join("").replace(/\\./gs, "x"));
  return !mayExpand && (word.parts ?? []).every(isLiteralPart);
}

/** Not `$'…'`, which ends at another quote in dash than in bash. */
function isLiteralPart(part: WordPart): boolean {
  if (part.type !== "DoubleQuoted") return part.type === "Literal" || part.type === "SingleQuoted";
  return part.parts.every(isLiteralPart) && !/\$[=~^+]/.test(part.text);
}
