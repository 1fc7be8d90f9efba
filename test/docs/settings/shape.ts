// What a valibot schema accepts, as plain data. A shape has one or more of:
//   scalar   a JSON Schema for what is neither a table nor a list
//   items    the shape of a list's items, with `minItems` if it has one
//   keys     the shape of each named key of a table, with `rest` for the keys that the user names
import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";

/** A table's schema is built for the keys that its input has. This input has them all. */
export const EVERY_KEY = new Proxy({}, { has: () => true });

export function shapeOf(schema) {
  if (schema.pipe) return shapeOfPipe(stepsOf(schema));
  switch (schema.type) {
    case "lazy":
      return shapeOfLazy(schema);
    case "optional":
    case "nullish":
      return shapeOf(schema.wrapped);
    case "union":
      return schema.options.map(shapeOf).reduce(mergeShapes);
    case "array":
      return { items: shapeOf(schema.item) };
    case "object":
      return { keys: mapValues(schema.entries, shapeOf) };
    case "object_with_rest":
      return { keys: mapValues(schema.entries, shapeOf), rest: shapeOf(schema.rest) };
    case "map":
      return { keys: {}, rest: shapeOf(schema.value) };
    // The only custom schema is that of any table.
    case "custom":
      return { keys: {} };
    // TOML has one kind of integer, however it is held.
    case "bigint":
      return {};
    default:
      return { scalar: jsonSchemaOf(schema) };
  }
}

/** A lazy schema depends at most on whether its input is a table. */
function shapeOfLazy({ getter }) {
  const { keys, rest } = shapeOf(getter(EVERY_KEY));
  return { ...shapeOf(getter(true)), keys, rest };
}

function stepsOf(schema) {
  return schema.pipe ? schema.pipe.flatMap(stepsOf) : [schema];
}

/** The last schema of a pipe is its narrowest. */
function shapeOfPipe(steps) {
  const shape = shapeOf(steps.findLast(({ kind }) => kind === "schema"));
  const checks = steps.filter(({ kind }) => kind === "validation");
  if (shape.items) return { ...shape, minItems: jsonSchemaOf(v.pipe(v.array(v.any()), ...checks)).minItems };
  if (!shape.scalar || checks.length === 0) return shape;
  const base = shape.scalar.type === "string" ? v.string() : v.number();
  const { type, ...limits } = jsonSchemaOf(v.pipe(base, ...checks));
  return { scalar: { ...shape.scalar, ...(type === "integer" && { type }), ...limits } };
}

/** A check that is code, such as that of a URL, is left to Tiro. */
function jsonSchemaOf(schema) {
  const { $schema, ...json } = toJsonSchema(schema, { errorMode: "ignore" });
  // Taplo's regular expressions have no \0.
  return json.pattern ? { ...json, pattern: json.pattern.replaceAll("\\0", "\\x00") } : json;
}

/** What either accepts. Several features may each read some keys of one table. */
export function mergeShapes(first, second) {
  if (!first || !second) return first ?? second;
  const names = { ...first.keys, ...second.keys };
  return {
    scalar: first.scalar ?? second.scalar,
    items: mergeShapes(first.items, second.items),
    minItems: first.minItems ?? second.minItems,
    keys:
      (first.keys || second.keys) &&
      mapValues(names, (_, name) => mergeShapes(first.keys?.[name], second.keys?.[name])),
    rest: mergeShapes(first.rest, second.rest),
  };
}

export function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]));
}

export function hasNamedKeys(shape) {
  return shape !== undefined && Object.keys(shape.keys ?? {}).length > 0;
}

export function below(path, name) {
  return path ? `${path}.${name}` : name;
}

/** Each path that takes a value, with its shape. In a path, `*` is a name of the user's and `[]` an item. */
export function settingsIn(shape, path = "") {
  const holdsTables = hasNamedKeys(shape) || hasNamedKeys(shape.rest);
  const hasOwnValue =
    shape.scalar || shape.items || !holdsTables || (shape.rest && !hasNamedKeys(shape.rest));
  return [
    ...(hasOwnValue ? [[path, shape]] : []),
    ...Object.entries(shape.keys ?? {}).flatMap(([name, inner]) => settingsIn(inner, below(path, name))),
    ...(hasNamedKeys(shape.rest) ? settingsIn(shape.rest, below(path, "*")) : []),
    ...(hasNamedKeys(shape.items) && !shape.items.scalar ? settingsIn(shape.items, `${path}[]`) : []),
  ];
}
