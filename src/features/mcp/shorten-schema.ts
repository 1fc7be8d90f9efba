// Fits a tool's parameters into `tool_input_schema_max_bytes`. The server still checks them against the whole.
import type { Table } from "../../config/toml.ts";
import { mapSubschemas } from "./schema-walk.ts";

const REMARKS = ["description", "title", "examples"];
const REFERENCES = ["$ref", "$defs", "definitions"];

/** Each gives up more than the one before. The last keeps only the parameters' names and types. */
const PASSES = [
  { dropped: REMARKS, depth: Number.POSITIVE_INFINITY },
  ...[Number.POSITIVE_INFINITY, 3, 2, 1].map((depth) => ({ dropped: [...REMARKS, ...REFERENCES], depth })),
];

/** The same object if it fits. */
export function shortenSchema(schema: Table, maxBytes: number): Table {
  let shortened = schema;
  for (const { dropped, depth } of PASSES) {
    if (Buffer.byteLength(JSON.stringify(shortened)) <= maxBytes) break;
    shortened = pruned(schema, dropped, depth);
  }
  return shortened;
}

function pruned(schema: Table, dropped: readonly string[], depth: number): Table {
  if (depth === 0) return schema.type === undefined ? {} : { type: schema.type };
  const kept = Object.entries(schema).filter(([keyword]) => !dropped.includes(keyword));
  return mapSubschemas(Object.fromEntries(kept), (inner) => pruned(inner, dropped, depth - 1));
}
