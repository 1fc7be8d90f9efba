// The parts that schemas of settings are made of, and how a value that breaks one is reported.
import * as v from "valibot";
import { TiroError } from "../base/errors.ts";
import { describeSetting, type Layer, mergeLayers } from "./layer.ts";
import { isTable } from "./toml.ts";

// A message completes "KEY must be ...". Only `oneOf` quotes the value, because any other may be a token.
export const text = v.string("a string");
export const filledText = v.pipe(text, v.nonEmpty("a string that is not empty"));
export const texts = v.array(v.string("a list of strings"), "a list of strings");
export const flag = v.boolean("true or false");
export const anyTable = v.custom<Record<string, unknown>>(isTable, "a table");

export function wholeNumber(least: number) {
  const message = `a whole number, ${least} or more`;
  return v.lazy(() => {
    const numeric = v.union([v.number(), v.bigint()], message);
    return v.pipe(numeric, v.transform(Number), v.integer(message), v.minValue(least, message));
  });
}

export function oneOf<const Options extends readonly string[]>(options: Options, alternative = "") {
  return v.picklist(options, ({ input }) => {
    const allowed = options.map((option) => `"${option}"`).join(", ");
    const found = typeof input === "string" ? `, not ${JSON.stringify(input)}` : "";
    return `one of ${allowed}${alternative}${found}`;
  });
}

/** For a key that a release has accepted with any value, so that a wrong one must not stop a config from loading. */
export function orIgnored<Output>(
  schema: v.GenericSchema<unknown, Output>,
): v.GenericSchema<unknown, Output | undefined> {
  return v.fallback(v.optional(schema), undefined);
}

/** Every key is optional. Most are never set, so a schema is put together only for those that are. */
export function table<const Entries extends v.ObjectEntries>(entries: () => Entries) {
  const schema = v.lazy((input) => {
    if (!isTable(input)) return anyTable;
    const present = Object.entries(entries()).filter(([key]) => key in input);
    return v.object(Object.fromEntries(present));
  });
  return schema as v.GenericSchema<unknown, Partial<v.InferOutput<v.ObjectSchema<Entries, undefined>>>>;
}

export function mapOf<const Value extends v.GenericSchema>(
  value: Value,
  key: v.GenericSchema<string> = text,
) {
  // `v.record` would silently drop an entry with a name such as "prototype".
  return v.lazy(() =>
    v.pipe(
      anyTable,
      v.transform((entries) => new Map<string, unknown>(Object.entries(entries))),
      v.map(key, value),
      v.transform((map): Record<string, v.InferOutput<Value>> => Object.fromEntries(map)),
    ),
  );
}

export function listOf<const Item extends v.GenericSchema>(item: Item) {
  const message = "a list that is not empty";
  return v.pipe(v.array(item, message), v.nonEmpty(message));
}

/** Only the merged value is judged, so a higher layer can replace one that Tiro does not accept. */
export function readSettings<Schema extends v.GenericSchema>(
  schema: Schema,
  layers: readonly Layer[],
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, mergeLayers(layers), { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const path = (issue.path ?? []).flatMap(({ key }) => (typeof key === "string" ? [key] : []));
  throw new TiroError(`${describeSetting(layers, path)} must be ${issue.message}.`);
}

/** A feature is a switch, or else a table with its switch and its options. */
export function featureTable<const Entries extends v.ObjectEntries>(entries: () => Entries) {
  const options = table(() => ({ enabled: flag, ...entries() }));
  const fromSwitch = v.pipe(
    flag,
    v.transform((enabled) => ({ enabled })),
  );
  return v.lazy((input) => (isTable(input) ? options : fromSwitch)) as typeof options;
}
