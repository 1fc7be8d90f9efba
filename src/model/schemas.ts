// Tool and output schemas in the forms that servers accept.
import * as v from "valibot";
import type { Lessons } from "./learning-encoder.ts";
import type { CallableSpec, JsonSchema } from "./model.ts";
import { asFunction } from "./portable.ts";

type ObjectSchema = { readonly type: "object" } & JsonSchema;

interface FunctionTool {
  readonly name: string;
  readonly description: string;
  readonly parameters: ObjectSchema;
}

const Branches = v.fallback(v.array(v.record(v.string(), v.unknown())), []);
const Shape = v.object({
  properties: v.fallback(v.record(v.string(), v.unknown()), {}),
  required: v.fallback(v.array(v.string()), []),
  allOf: Branches,
  anyOf: Branches,
  oneOf: Branches,
});

export function functionTool(tool: CallableSpec, { refusedSchemas }: Lessons): FunctionTool {
  const { name, description, parameters: schema } = asFunction(tool);
  if (!refusedSchemas.has(name)) return { name, ...withoutTopChoice(description, schema) };
  return { name, description: withRule(description, schema), parameters: { type: "object", properties: {} } };
}

export function withoutTopChoice(description: string, schema: JsonSchema): Omit<FunctionTool, "name"> {
  const { oneOf, anyOf, allOf, ...rest } = schema;
  if (!oneOf && !anyOf && !allOf) return { description, parameters: { ...schema, type: "object" } };

  // Servers refuse a choice at the top. The flat form allows more, so the description keeps the exact rule.
  const { properties, required } = flatten(schema);
  const parameters = {
    ...rest,
    type: "object",
    properties: Object.fromEntries(properties),
    required,
  } as const;
  return { description: withRule(description, { oneOf, anyOf, allOf }), parameters };
}

function withRule(description: string, schema: JsonSchema): string {
  return `${description}\n\nIts arguments must follow this JSON Schema: ${JSON.stringify(schema)}`;
}

/** Has the properties of every branch, and requires those that no valid input can lack. */
function flatten(schema: JsonSchema): { properties: Map<string, unknown>; required: string[] } {
  const shape = v.parse(Shape, schema);
  const properties = new Map(Object.entries(shape.properties));
  const required = new Set(shape.required);
  for (const keyword of ["allOf", "anyOf", "oneOf"] as const) {
    const branches = shape[keyword].map(flatten);
    for (const name of new Set(branches.flatMap((branch) => [...branch.properties.keys()]))) {
      const forms = branches.flatMap((branch) => branch.properties.get(name) ?? []);
      if (!properties.has(name)) properties.set(name, eitherOf(forms));
    }
    for (const name of branches.flatMap((branch) => branch.required)) {
      if (keyword === "allOf" || branches.every((branch) => branch.required.includes(name)))
        required.add(name);
    }
  }
  return { properties, required: [...required] };
}

function eitherOf(schemas: readonly unknown[]): unknown {
  const distinct = [...new Map(schemas.map((schema) => [JSON.stringify(schema), schema])).values()];
  return distinct.length === 1 ? distinct[0] : { anyOf: distinct };
}

/** For a server that does not hold the model to an output schema. */
export function askForSchema(systemText: string, schema: JsonSchema | undefined): string {
  if (!schema) return systemText;
  const request = `Your final message must be only JSON that follows this schema: ${JSON.stringify(schema)}`;
  return [systemText, request].filter(Boolean).join("\n\n");
}
