// A call as hooks see it: under the names that Codex and Claude Code give it.
import { isTable } from "../../config/toml.ts";
import type { Action } from "../../protocol/approvals.ts";
import type { CallEntry } from "../../protocol/history.ts";

type Fields = Readonly<Record<string, unknown>>;

export interface ToolView {
  /** The first is the `tool_name`. A matcher may name any. */
  readonly names: readonly string[];
  readonly input: Fields;
  /** The call with another input. */
  rewritten(input: Fields): CallEntry;
}

const PATCH_NAMES = ["apply_patch", "Edit", "Write"];
const FILE_TOOLS: ReadonlyMap<string, readonly string[]> = new Map([
  ["edit_file", ["Edit", "edit_file", "apply_patch"]],
  ["write_file", ["Write", "write_file", "apply_patch"]],
  ["read_file", ["Read", "read_file"]],
]);

/** `checked` is the input as the tool has understood it, whatever names the model used. */
export function viewOf(call: CallEntry, checked: unknown): ToolView {
  const args = isTable(checked) ? checked : { input: checked };
  const withArguments = (fields: Fields): CallEntry =>
    call.type === "function_call"
      ? { ...call, arguments: JSON.stringify(fields) }
      : { ...call, input: String(fields.input) };
  const isOwn = !call.namespace?.startsWith("mcp__");
  const asCommand = (names: readonly string[], key: string): ToolView => ({
    names,
    input: { command: args[key] },
    rewritten: ({ command }) => withArguments({ ...args, [key]: command ?? args[key] }),
  });

  if (isOwn && call.name === "exec_command") return asCommand(["Bash", ...patchNames(args.cmd)], "cmd");
  // What is typed into a shell is a command too.
  if (isOwn && call.name === "write_stdin" && args.chars) {
    return {
      names: [call.name, "Bash", ...patchNames(args.chars)],
      input: { ...args, command: args.chars },
      rewritten: (fields) => withArguments({ ...args, ...fields }),
    };
  }
  if (isOwn && call.name === "apply_patch") return asCommand(PATCH_NAMES, "input");
  const fileNames = isOwn ? FILE_TOOLS.get(call.name) : undefined;
  if (!fileNames)
    return {
      names: [isOwn ? call.name : `${call.namespace}__${call.name}`],
      input: args,
      rewritten: withArguments,
    };
  const { path, ...rest } = args;
  return { names: fileNames, input: { file_path: path, ...rest }, rewritten: withArguments };
}

function patchNames(script: unknown): readonly string[] {
  const isPatch =
    typeof script === "string" && /apply_?patch/.test(script) && script.includes("*** Begin Patch");
  return isPatch ? PATCH_NAMES : [];
}

/** `script` is a command without the shell that runs it. */
export function viewOfAction(
  action: Action,
  summary: string,
  script: string,
): Pick<ToolView, "names" | "input"> {
  switch (action.type) {
    case "command":
      return { names: ["Bash"], input: { command: script } };
    case "tool": {
      const name = action.server === null ? action.tool : `mcp__${action.server}__${action.tool}`;
      return {
        names: [name.replace(/\W/g, "_"), name],
        input: isTable(action.arguments) ? action.arguments : {},
      };
    }
    case "patch":
      return { names: PATCH_NAMES, input: { command: summary, paths: action.paths } };
    case "stdin":
      return { names: ["write_stdin"], input: { command: action.command, chars: action.chars } };
    case "host":
      return { names: ["network"], input: { command: summary, host: action.host, port: action.port } };
    case "permissions":
      return { names: ["request_permissions"], input: { command: summary, ...action.permissions } };
  }
}
