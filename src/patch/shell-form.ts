import { type Command, type PipelineNode, parse, type Word, type WordPart } from "unbash";
import { unlessTooDeep } from "../base/nesting.ts";
import { BEGIN_PATCH } from "./patch-reader.ts";

export type ShellPatch =
  | { readonly type: "patch"; readonly patch: string; readonly folder: string | undefined }
  /** A patch with no command in front of it. */
  | { readonly type: "bare" };

const COMMAND_NAMES = ["apply_patch", "applypatch"];

/** Recognises a script that does nothing but apply one patch, perhaps after a `cd`. Any other is for the shell. */
export function patchInShellCommand(script: string): ShellPatch | undefined {
  if (script.trimStart().startsWith(BEGIN_PATCH)) return { type: "bare" };
  return unlessTooDeep(() => patchInScript(script));
}

function patchInScript(script: string): ShellPatch | undefined {
  const { commands, errors } = parse(script);
  const [statement] = commands;
  if (!statement || commands.length > 1 || statement.background || errors?.length) return undefined;

  const { command } = statement;
  if (command.type !== "AndOr") {
    const patch = patchGivenTo(command);
    return patch === undefined ? undefined : { type: "patch", patch, folder: undefined };
  }
  if (command.operators.length !== 1 || command.operators[0] !== "&&") return undefined;
  const folder = folderEnteredBy(command.commands[0]);
  const patch = patchGivenTo(command.commands[1]);
  return folder === undefined || patch === undefined ? undefined : { type: "patch", patch, folder };
}

function folderEnteredBy(node: PipelineNode | undefined): string | undefined {
  const operand = soleOperand(node, ["cd"]);
  const folder = operand?.type === "Word" ? literalValue(operand) : undefined;
  return folder && !folder.startsWith("-") ? folder : undefined;
}

function patchGivenTo(node: PipelineNode | undefined): string | undefined {
  const operand = soleOperand(node, COMMAND_NAMES);
  if (operand?.type === "Word") return literalValue(operand);
  if (operand?.type !== "HereDoc" || operand.descriptor) return undefined;
  // Even under an unquoted delimiter, a `$` or a backtick is meant for the file and not for the shell.
  const { text } = operand.body;
  return operand.operator === "<<-" ? text.replace(/(^|\n)\t+/g, "$1") : text;
}

/** The argument or redirection of a plain command that has one of these names and nothing else. */
function soleOperand(
  node: PipelineNode | undefined,
  names: readonly string[],
): Command["suffix"][number] | undefined {
  if (node?.type !== "Command" || !node.name || node.prefix.length > 0 || node.suffix.length > 1)
    return undefined;
  return names.includes(literalValue(node.name) ?? "") ? node.suffix[0] : undefined;
}

function literalValue(word: Word): string | undefined {
  const isLiteral = !word.text.startsWith("~") && (word.parts ?? []).every(isLiteralPart);
  return isLiteral ? word.value : undefined;
}

function isLiteralPart(part: WordPart): boolean {
  if (part.type === "DoubleQuoted") return part.parts.every(isLiteralPart);
  return part.type === "Literal" || part.type === "SingleQuoted" || part.type === "AnsiCQuoted";
}
