// The `[rules]` of requirements.toml. They can only restrict.
import * as v from "valibot";
import { TiroError } from "../base/errors.ts";
import type { RequiredRule } from "./config.ts";
import { findKeyLine } from "./key-paths.ts";
import type { Layer } from "./layer.ts";
import { filledText, listOf, oneOf } from "./schema.ts";
import type { Table } from "./toml.ts";

const STRING_OR_COMMENT = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*/g;

function ruleSchema() {
  const word = v.union(
    [v.strictObject({ token: filledText }), v.strictObject({ any_of: listOf(filledText) })],
    'a list of { token = "word" } and { any_of = ["word", "other"] }',
  );
  return v.object(
    {
      pattern: listOf(word),
      decision: oneOf(["prompt", "forbidden"]),
      justification: v.optional(filledText),
    },
    "set",
  );
}

export function readRequiredRules(layer: Layer, written: readonly Table[]): RequiredRule[] {
  const lines = patternLines(layer.text ?? "");
  const schema = ruleSchema();
  return written.map((table, index) => {
    const source = `${layer.source}:${lines[index] ?? findKeyLine(layer.text ?? "", ["rules"])}`;
    const result = v.safeParse(schema, table, { abortEarly: true });
    if (!result.success) {
      const [{ path, message }] = result.issues;
      throw new TiroError(
        `${source}: \`${path?.[0].key}\` in rule ${index + 1} of \`rules.prefix_rules\` must be ${message}.`,
      );
    }
    const pattern = result.output.pattern.map((word) => ("token" in word ? [word.token] : word.any_of));
    return { ...result.output, pattern, source };
  });
}

/** The parser keeps no positions, so each rule is found by its `pattern` key. */
function patternLines(text: string): number[] {
  const firstLine = findKeyLine(text, ["rules"]) ?? 1;
  const bare = text.replace(STRING_OR_COMMENT, (skipped) => skipped.replace(/[^\n]/g, " "));
  return bare
    .split("\n")
    .flatMap((line, index) => [...line.matchAll(/\bpattern\s*=/g)].map(() => index + 1))
    .filter((line) => line >= firstLine);
}
