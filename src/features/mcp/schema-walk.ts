import { isTable, type Table } from "../../config/toml.ts";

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

/** A JSON Schema with `change` applied to each schema directly inside it. A member that is none becomes `{}`. */
export function mapSubschemas(schema: Table, change: (inner: Table) => Table): Table {
  const changeEach = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(changeEach);
    return isTable(value) ? change(value) : value;
  };
  const entries = Object.entries(schema).map(([keyword, value]) => {
    if (SUBSCHEMAS.has(keyword)) return [keyword, changeEach(value)];
    if (!SCHEMA_MAPS.has(keyword) || !isTable(value)) return [keyword, value];
    const members = Object.entries(value).map(([name, inner]) => [name, isTable(inner) ? change(inner) : {}]);
    return [keyword, Object.fromEntries(members)];
  });
  return Object.fromEntries(entries);
}
