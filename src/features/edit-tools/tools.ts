import * as v from "valibot";
import { functionTool, optional } from "../../tools/function-tool.ts";
import type { Tool } from "../../tools/tool.ts";
import { forgiving } from "./forgiving.ts";

const Path = v.string();
const Count = v.pipe(v.number(), v.integer(), v.minValue(0));

const readFile = functionTool({
  name: "read_file",
  description: "Reads a text file. Each line comes after its number and `| `, which are not in the file.",
  input: v.object({
    path: Path,
    offset: optional(Count, "The first line to read, from 1."),
    limit: optional(Count, "The most lines to read."),
  }),
  isExclusive: () => false,
  plan: (input, context, callId) => ({
    run: async () => (await import("./read-file.ts")).readFile(input, context, callId),
  }),
});

const editFile = functionTool({
  name: "edit_file",
  description:
    "Replaces text in a file. old_string must match one place exactly, indentation included. Read the file first.",
  input: v.object({
    path: Path,
    old_string: v.string(),
    new_string: v.string(),
    replace_all: optional(v.boolean(), "Replace every match."),
  }),
  isExclusive: () => true,
  plan: async (input, context, callId) => (await import("./change-file.ts")).planEdit(input, context, callId),
});

const writeFile = functionTool({
  name: "write_file",
  description: "Creates a file and its folders, or replaces all of a file's content.",
  input: v.object({ path: Path, content: v.string() }),
  isExclusive: () => true,
  plan: async (input, context, callId) =>
    (await import("./change-file.ts")).planWrite(input, context, callId),
});

export const editTools: readonly Tool[] = [readFile, editFile, writeFile].map(forgiving);
