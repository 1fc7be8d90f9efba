// A server's input schema in the form that providers accept. The server still checks its own.
import type { Table } from "../../config/toml.ts";
import type { FunctionSpec, JsonSchema } from "../../model/model.ts";
import { withoutTopChoice } from "../../model/schemas.ts";
import type { ListedTool } from "./listing.ts";
import { mapSubschemas } from "./schema-walk.ts";

export function declarationOf({
  description,
  inputSchema,
}: ListedTool): Pick<FunctionSpec, "description" | "parameters"> {
  const schema = fitted(inputSchema ?? {});
  return withoutTopChoice(description ?? "", { ...schema, properties: schema.properties ?? {} });
}

function fitted(schema: Table): JsonSchema {
  // Older drafts put `required: true` on the property itself.
  const kept = Object.entries(schema).filter(
    ([keyword, value]) => keyword !== "$schema" && (keyword !== "required" || Array.isArray(value)),
  );
  const lacksItems = [schema.type].flat().includes("array") && !schema.items;
  return { ...mapSubschemas(Object.fromEntries(kept), fitted), ...(lacksItems && { items: {} }) };
}
