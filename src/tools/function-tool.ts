import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { once } from "../base/async.ts";
import { describeError } from "../base/errors.ts";
import type { JsonSchema, ToolSpec } from "../model/model.ts";
import type { CallEntry } from "../protocol/history.ts";
import { type Plan, type Tool, type ToolContext, ToolError } from "./tool.ts";

interface FunctionTool<Schema extends v.GenericSchema> {
  readonly name: string;
  readonly description: string;
  readonly input: Schema;
  /** Other names that models give its parameters, each with the right one. */
  readonly aliases?: Readonly<Record<string, string>>;
  readonly valueType?: string;
  isExclusive(input: v.InferOutput<Schema>): boolean;
  plan(input: v.InferOutput<Schema>, context: ToolContext, callId: string): Plan | Promise<Plan>;
}

/** A tool that takes JSON arguments. One schema both describes and checks them. */
export function functionTool<Schema extends v.GenericSchema>(definition: FunctionTool<Schema>): Tool {
  const { name, description } = definition;
  return {
    name,
    valueType: definition.valueType,
    spec: once(
      (): ToolSpec => ({ kind: "function", name, description, parameters: parametersOf(definition.input) }),
    ),
    parse(call) {
      const input = parseArguments(call, definition.input, { aliases: definition.aliases });
      return {
        input,
        isExclusive: definition.isExclusive(input),
        plan: (context) => definition.plan(input, context, call.call_id),
      };
    },
  };
}

export function parametersOf(schema: v.GenericSchema): JsonSchema {
  const { $schema, ...parameters } = toJsonSchema(schema);
  return { ...parameters, additionalProperties: false };
}

/** The tool, declared without some optional parameters. It still takes them. */
export function withoutParameters(tool: Tool, names: readonly string[]): Tool {
  let short: ToolSpec | undefined;
  return {
    ...tool,
    spec(model) {
      const spec = tool.spec(model);
      if (spec.kind !== "function") return spec;
      const shown = Object.entries(spec.parameters.properties ?? {}).filter(
        ([name]) => !names.includes(name),
      );
      short ??= { ...spec, parameters: { ...spec.parameters, properties: Object.fromEntries(shown) } };
      return short;
    },
  };
}

/** An optional parameter with its description. */
export function optional<Schema extends v.GenericSchema>(
  schema: Schema,
  description: string,
): v.OptionalSchema<v.GenericSchema<v.InferOutput<Schema>>, undefined> {
  return v.optional(v.pipe(schema, v.description(description)));
}

export function parseArguments<Schema extends v.GenericSchema>(
  call: CallEntry,
  schema: Schema,
  {
    keepsNull = false,
    aliases = {},
  }: { keepsNull?: boolean; aliases?: Readonly<Record<string, string>> } = {},
): v.InferOutput<Schema> {
  if (call.type !== "function_call")
    throw new ToolError(`${call.name} takes JSON arguments, not free-form input`);
  const parsed = v.safeParse(schema, renamed(parseJson(call.arguments, keepsNull), aliases));
  if (parsed.success) return parsed.output;

  const problems = parsed.issues.map((issue) => {
    const field = v.getDotPath(issue);
    if (field && issue.input === undefined) return `missing field \`${field}\``;
    return `${field ? `\`${field}\`: ` : ""}expected ${issue.expected}, got ${issue.received.slice(0, 100)}`;
  });
  throw new ToolError(`failed to parse function arguments: ${problems.join("; ")}`);
}

function renamed(given: unknown, aliases: Readonly<Record<string, string>>): unknown {
  if (typeof given !== "object" || given === null) return given;
  const used = Object.entries(aliases).filter(([alias]) => alias in given);
  if (used.length === 0) return given;
  return { ...Object.fromEntries(used.map(([alias, name]) => [name, Reflect.get(given, alias)])), ...given };
}

function parseJson(text: string, keepsNull: boolean): unknown {
  try {
    // Many models send null for a parameter that they mean to leave out.
    return JSON.parse(text.trim() || "{}", (_key, value: unknown) =>
      keepsNull ? value : (value ?? undefined),
    );
  } catch (error) {
    throw new ToolError(
      `failed to parse function arguments: ${describeError(error)}. Send one whole JSON object.`,
    );
  }
}
