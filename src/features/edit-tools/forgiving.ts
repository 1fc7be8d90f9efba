import * as v from "valibot";
import { parseArguments } from "../../tools/function-tool.ts";
import type { Tool } from "../../tools/tool.ts";

/** The names that models have learnt from other agents' tools. */
const ALIASES: Readonly<Record<string, readonly string[]>> = {
  path: ["file_path", "filePath", "filepath", "file", "filename"],
  old_string: ["oldString", "old_str", "old_text", "oldText"],
  new_string: ["newString", "new_str", "new_text", "newText"],
  replace_all: ["replaceAll"],
  content: ["contents", "file_text", "text"],
  offset: ["start_line", "startLine"],
  limit: [],
};
const NOT_TEXT = ["replace_all", "offset", "limit"];

/** The tool, taking its parameters under other common names too, and numbers and booleans in quotes. */
export function forgiving(tool: Tool): Tool {
  return {
    ...tool,
    parse(call) {
      if (call.type !== "function_call") return tool.parse(call);
      const given = parseArguments(call, v.record(v.string(), v.unknown()));
      return tool.parse({ ...call, arguments: JSON.stringify(normalise(given)) });
    },
  };
}

function normalise(given: Readonly<Record<string, unknown>>): Record<string, unknown> {
  const input: Record<string, unknown> = {};
  for (const [name, aliases] of Object.entries(ALIASES)) {
    const value = [name, ...aliases].map((key) => given[key]).find((each) => each !== undefined);
    input[name] = NOT_TEXT.includes(name) ? unquote(value) : value;
  }
  const lastLine = unquote(given.end_line ?? given.endLine);
  if (typeof lastLine === "number" && lastLine > 0) input.limit ??= lastLine - Number(input.offset || 1) + 1;
  return input;
}

function unquote(value: unknown): unknown {
  if (typeof value !== "string") return value;
  if (/^\d+$/.test(value)) return Number(value);
  return /^(true|false)$/i.test(value) ? value.toLowerCase() === "true" : value;
}
