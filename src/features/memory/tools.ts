// The `memories` tools.
import * as v from "valibot";
import { describeError } from "../../base/errors.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import { functionTool, optional } from "../../tools/function-tool.ts";
import { type Tool, ToolError } from "../../tools/tool.ts";
import { list, read, search } from "./browse.ts";
import type { MemoryFolder } from "./folder.ts";
import { type Memory, redactorOf } from "./memory.ts";
import { readTree, type Tree } from "./tree.ts";

const NAMESPACE = { name: "memories", description: "What earlier threads left behind." };

const atLeast = (least: number) => v.pipe(v.number(), v.integer(), v.minValue(least));
const paging = {
  path: optional(v.string(), "Relative to the memory folder. Codex's memories are under codex/."),
  cursor: v.optional(v.string()),
  max_results: v.optional(atLeast(1)),
};
const ReadInput = v.object({
  path: v.string(),
  line_offset: optional(atLeast(1), "The first line, from 1."),
  max_lines: v.optional(atLeast(1)),
});
const SearchInput = v.object({
  queries: v.array(v.string()),
  match_mode: v.optional(
    v.object({
      type: v.picklist(["any", "all_on_same_line", "all_within_lines"]),
      line_count: v.optional(atLeast(1)),
    }),
  ),
  context_lines: v.optional(atLeast(0)),
  case_sensitive: v.optional(v.boolean()),
  normalized: optional(v.boolean(), "Compare letters and digits only."),
  ...paging,
});
const NoteInput = v.object({
  filename: v.pipe(v.string(), v.description("Such as 2026-01-31T09-30-00-short-topic.md")),
  note: v.pipe(v.string(), v.description("Markdown.")),
});

export function readTools(folder: MemoryFolder): Tool[] {
  const files = (): Tree => {
    const ofCodex = [...readTree(folder.codexPath).files].map(
      ([path, text]) => [`codex/${path}`, text] as const,
    );
    return new Map([...folder.files(), ...ofCodex]);
  };
  return [
    memoryTool("list", "Lists memory files.", v.object(paging), (input) => list(files(), input)),
    memoryTool("read", "Reads a memory file.", ReadInput, (input) => read(files(), input)),
    memoryTool("search", "Finds plain text in memory files.", SearchInput, (input) => search(files(), input)),
  ];
}

export function noteTool(context: FeatureContext, memory: Memory, taint: () => string | undefined): Tool {
  const description =
    "Saves a note for later threads. Use it only when the user asks you to remember something.";
  return memoryTool("add_ad_hoc_note", description, NoteInput, async ({ filename, note }) => {
    if (taint()) throw new Error(`After ${taint()}, only the user can save a note here, with /memory note.`);
    await memory.addNote(filename, note, redactorOf(context.config));
    const reason = "the model saved a note";
    context.report.decide({ kind: "memory", by: "model", outcome: "noted", subject: filename, reason });
    return {};
  });
}

function memoryTool<Schema extends v.GenericSchema>(
  name: string,
  description: string,
  input: Schema,
  answer: (input: v.InferOutput<Schema>) => object | Promise<object>,
): Tool {
  const tool = functionTool({
    name,
    description,
    input,
    isExclusive: () => false,
    plan: (given) => ({
      async run() {
        try {
          const value = await answer(given);
          return { output: JSON.stringify(value), value };
        } catch (error) {
          throw new ToolError(describeError(error));
        }
      },
    }),
  });
  return {
    ...tool,
    namespace: NAMESPACE.name,
    spec: (model) => ({ ...tool.spec(model), namespace: NAMESPACE }),
  };
}
