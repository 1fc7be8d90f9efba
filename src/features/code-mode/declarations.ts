// Tools as TypeScript declarations, for the description of `exec`.
import type { CallableSpec } from "../../model/model.ts";

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

export function declarationOf(name: string, spec: CallableSpec, valueType = "unknown"): string {
  const parameter = spec.kind === "freeform" ? "input: string" : `args: ${typeOf(spec.parameters, "")}`;
  return `/** ${spec.description.replaceAll("*/", "* /")} */\n${name}(${parameter}): Promise<${valueType}>;`;
}

function typeOf(schema: unknown, indent: string): string {
  if (!isRecord(schema)) return "unknown";
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if ("const" in schema) return JSON.stringify(schema.const);
  const options = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(options)) return options.map((option) => typeOf(option, indent)).join(" | ");
  if (Array.isArray(schema.type))
    return schema.type.map((type) => typeOf({ ...schema, type: String(type) }, indent)).join(" | ");

  switch (schema.type) {
    case "string":
    case "number":
    case "boolean":
    case "null":
      return schema.type;
    case "integer":
      return "number";
    case "array":
      return `Array<${typeOf(schema.items, indent)}>`;
    case "object":
      return objectType(schema, indent);
    default:
      return "unknown";
  }
}

function objectType({ properties, required }: Record<string, unknown>, indent: string): string {
  if (!isRecord(properties)) return "object";
  const fields = Object.entries(properties).map(([key, schema]) => {
    const name = IDENTIFIER.test(key) ? key : JSON.stringify(key);
    const mark = Array.isArray(required) && required.includes(key) ? "" : "?";
    const description = isRecord(schema) && typeof schema.description === "string" && schema.description;
    const comment = description ? ` // ${description.replace(/\s+/g, " ")}` : "";
    return `${indent}  ${name}${mark}: ${typeOf(schema, `${indent}  `)};${comment}\n`;
  });
  return `{\n${fields.join("")}${indent}}`;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
