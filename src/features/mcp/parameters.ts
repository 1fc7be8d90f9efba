// A server's input schema in the form that providers accept. The server still checks its own.
import { isTable, type Table } from "../../config/toml.ts";
import type { FunctionSpec, JsonSchema } from "../../model/model.ts";
import { withoutTopChoice } from "../../model/schemas.ts";
import type { ListedTool } from "./listing.ts";

const SCHEMA_MAPS = new Set(["properties", "patternProperties", "$defs", "definitions"]);
const SUBSCHEMAS = new Set([
  "items",
  "prefixItems",
  "additionalProperties",
  "anyOf",
  "oneOf",
  "allOf",
  "not",
]);

export function declarationOf({
  description,
  inputSchema,
}: ListedTool): Pick<FunctionSpec, "description" | "parameters"> {
  const schema = fitted(inputSchema ?? {});
  return withoutTopChoice(description ?? "", { ...schema, properties: schema.properties ?? {} });
}

function fitted(schema: Table): JsonSchema {
  const entries = Object.entries(schema).flatMap(([keyword, value]) => {
    // Older drafts put `required: true` on the property itself.
    if (keyword === "$schema" || (keyword === "required" && !Array.isArray(value))) return [];
    if (SUBSCHEMAS.has(keyword)) return [[keyword, fittedEach(value)]];
    if (!SCHEMA_MAPS.has(keyword) || !isTable(value)) return [[keyword, value]];
    const members = Object.entries(value).map(([name, inner]) => [name, isTable(inner) ? fitted(inner) : {}]);
    return [[keyword, Object.fromEntries(members)]];
  });
  const lacksItems = [schema.type].flat().includes("array") && !schema.items;
  return { ...Object.fromEntries(entries), ...(lacksItems && { items: {} }) };
}

function fittedEach(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(fittedEach);
  return isTable(value) ? fitted(value) : value;
}
