// node-llama-cpp makes its grammars from a dialect of JSON Schema, and takes what it does not know for `null`.
import type { JsonSchema } from "../model.ts";

const ANY_VALUE: JsonSchema = {
  oneOf: [
    { type: ["string", "number", "boolean", "null"] },
    { type: "array" },
    { type: "object", additionalProperties: true },
  ],
};
const KNOWN_FORMATS: readonly unknown[] = ["date", "time", "date-time"];

/** In the dialect every listed property is required. That narrows a schema, so the output still fits it. */
export function inDialect(schema: unknown): JsonSchema {
  if (!isSchema(schema)) return ANY_VALUE;
  const { anyOf, oneOf = anyOf, definitions, $defs = definitions, format, ...rest } = schema;
  const result: Record<string, unknown> = rest;
  if (isSchema($defs)) result.$defs = mapValues($defs, inDialect);
  if (typeof rest.$ref === "string")
    return { ...result, $ref: rest.$ref.replace("#/definitions/", "#/$defs/") };
  if ("const" in rest || "enum" in rest) return result;
  if (Array.isArray(oneOf)) return { ...result, oneOf: oneOf.map(inDialect) };

  const { type = rest.properties ? "object" : undefined } = rest;
  if (type === undefined) return { ...result, ...ANY_VALUE };
  if (Array.isArray(type)) {
    const { description, $defs: shared, type: _types, ...constraints } = result;
    return { description, $defs: shared, oneOf: type.map((one) => inDialect({ ...constraints, type: one })) };
  }
  if (KNOWN_FORMATS.includes(format)) result.format = format;
  return { ...result, type, ...partsInDialect(type, rest) };
}

function partsInDialect(type: unknown, { items, properties, additionalProperties }: JsonSchema): JsonSchema {
  if (type === "array") return items === undefined ? {} : { items: inDialect(items) };
  if (type !== "object") return {};
  return {
    ...(isSchema(properties) ? { properties: mapValues(properties, inDialect) } : {}),
    additionalProperties: isSchema(additionalProperties)
      ? inDialect(additionalProperties)
      : (additionalProperties ?? properties === undefined),
  };
}

/**
 * A tool's arguments: the required ones are enforced, and then as many keys may follow as there are optional
 * ones. The tool checks those itself. To list them would force the model to fill in every one.
 */
export function argumentsSchema(parameters: JsonSchema): JsonSchema {
  const schema = inDialect(parameters);
  const properties = Object.entries(isSchema(schema.properties) ? schema.properties : {});
  const required = properties.filter(([name]) => isRequired(schema, name));
  if (required.length === properties.length) return schema;
  return {
    ...schema,
    properties: Object.fromEntries(required),
    additionalProperties: true,
    maxProperties: properties.length,
  };
}

/** Some prompt formats show parameters as TypeScript, with no mark on those that may be left out. */
export function documentedSchema(parameters: JsonSchema): JsonSchema {
  const schema = inDialect(parameters);
  if (!isSchema(schema.properties)) return schema;
  const properties = mapValues(schema.properties, (property, name) =>
    isRequired(schema, name) || !isSchema(property)
      ? property
      : { ...property, description: `Optional. ${property.description ?? ""}`.trim() },
  );
  return { ...schema, properties };
}

function isRequired({ required }: JsonSchema, name: string): boolean {
  return Array.isArray(required) && required.includes(name);
}

function isSchema(value: unknown): value is JsonSchema {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function mapValues(record: JsonSchema, change: (value: unknown, key: string) => unknown): JsonSchema {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}
