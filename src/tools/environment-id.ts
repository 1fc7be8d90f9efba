// How a call names the environment that it is for.
import type { ModelInfo, ToolSpec } from "../model/model.ts";
import type { CallEntry } from "../protocol/history.ts";
import { type Tool, ToolError } from "./tool.ts";

const PARAMETER = "environment_id";
const PATCH_LINE = /^(\s*\*\*\* Begin Patch[ \t\r]*\n)\*\*\* Environment ID:(.*)\n/;

/** The tools that act on a machine. Any other may have a parameter of that name for its own ends. */
const ON_A_MACHINE: ReadonlySet<string> = new Set([
  "exec_command",
  "apply_patch",
  "permissions.request_permissions",
  "read_file",
  "edit_file",
  "write_file",
  "view_image",
]);

/** An MCP server's tool of the same name has that server's namespace. */
function actsOnMachine({ name, namespace }: Tool): boolean {
  return ON_A_MACHINE.has(namespace === undefined ? name : `${namespace}.${name}`);
}

/** The id among a call's arguments, which its tool has already found to be JSON. */
export function environmentIdIn(call: CallEntry, tool: Tool): string | undefined {
  if (call.type !== "function_call" || !call.arguments.includes(PARAMETER) || !actsOnMachine(tool))
    return undefined;
  const id: unknown = JSON.parse(call.arguments)[PARAMETER] ?? "";
  if (typeof id !== "string")
    throw new ToolError(`failed to parse function arguments: \`${PARAMETER}\`: expected string`);
  return id || undefined;
}

/** A free-form patch has no arguments, so it names its environment in a line of its own. */
export function splitEnvironmentLine(patch: string): { text: string; environmentId: string | undefined } {
  const match = PATCH_LINE.exec(patch);
  if (!match) return { text: patch, environmentId: undefined };
  // The blank line keeps the line numbers in errors right.
  return { text: patch.replace(PATCH_LINE, "$1\n"), environmentId: match[2]?.trim() };
}

/** The tool, declared with a choice among `ids` if it acts on a machine. */
export function withEnvironmentChoice(tool: Tool, ids: readonly string[]): Tool {
  if (!actsOnMachine(tool)) return tool;
  return { ...tool, spec: (model: ModelInfo) => specWithChoice(tool.spec(model), ids) };
}

function specWithChoice(spec: ToolSpec, ids: readonly string[]): ToolSpec {
  if (spec.kind === "function") {
    const choice = { type: "string", enum: ids, description: `Where to act. Default: ${ids[0]}.` };
    const properties = Object.assign({}, spec.parameters.properties, { [PARAMETER]: choice });
    return { ...spec, parameters: { ...spec.parameters, properties } };
  }
  if (spec.kind !== "freeform") return spec;
  const begin = String.raw`"*** Begin Patch\n"`;
  const line = String.raw`("*** Environment ID: " /[^\n]+\n/)?`;
  return {
    ...spec,
    description: `${spec.description}\nIt applies in the environment ${ids[0]}, unless the line after \`*** Begin Patch\` is \`*** Environment ID: NAME\`.`,
    grammar: spec.grammar.replace(begin, `${begin} ${line}`),
  };
}
