import * as v from "valibot";
import { ToolError } from "../../tools/tool.ts";

const PRAGMA = /^\s*\/\/ @exec:(.*)/;
const Amount = v.optional(v.pipe(v.number(), v.minValue(0)));
const OptionsSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.strictObject({ yield_time_ms: Amount, max_output_tokens: Amount }),
);

/** The options on a cell's first line. To the engine that line is a comment, so line numbers stay true. */
export function optionsOf(source: string): v.InferOutput<typeof OptionsSchema> {
  if (source.trim() === "") throw new ToolError("exec failed: the input is empty. Send JavaScript source.");
  const options = v.safeParse(OptionsSchema, PRAGMA.exec(source)?.[1] ?? "{}");
  if (options.success) return options.output;
  throw new ToolError(
    "exec failed: `// @exec:` takes one JSON object, with the numbers `yield_time_ms` and `max_output_tokens` and nothing else. The code starts on the next line.",
  );
}
