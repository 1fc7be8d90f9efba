// The settings that have one plain value, described by the schema that is installed with the manual.
import { join } from "node:path";
import * as v from "valibot";
import { describeError, TiroError } from "../base/errors.ts";
import { MAX_SETTINGS_MIB, readLimited } from "../base/read-limited.ts";
import type { SettingInfo } from "../protocol/setup.ts";
import type { Layer } from "./config.ts";
import { withoutSecrets } from "./describe-setup.ts";
import { FEATURE_DEFAULTS, isFeatureOn } from "./features.ts";
import { locateKey, mergeLayers, originOf } from "./layer.ts";
import { isTable, type KeyPath, valueAt } from "./toml.ts";

const Form = v.object({
  type: v.optional(v.string()),
  enum: v.optional(v.array(v.string())),
  items: v.optional(v.object({ type: v.optional(v.string()) })),
  minimum: v.optional(v.number()),
  maximum: v.optional(v.number()),
});
const Described = v.object({
  ...Form.entries,
  description: v.optional(v.string()),
  default: v.optional(v.unknown()),
  anyOf: v.optional(v.array(Form)),
  properties: v.optional(v.record(v.string(), v.unknown())),
});

type Setting = Omit<SettingInfo, "value" | "source">;

export function listSettings(layers: readonly Layer[], distFolder: string): SettingInfo[] {
  const merged = withoutSecrets(mergeLayers(layers));
  const settings = settingsIn(readSchema(distFolder), []).sort((a, b) => (a.key < b.key ? -1 : 1));
  return settings.flatMap((setting) => {
    const { path } = setting;
    const value = valueAt(merged, path) ?? null;
    const origin = originOf(layers, path);
    const source = origin ? locateKey(origin, path) : null;
    const [table, name = ""] = path;
    if (table !== "features") return { ...setting, value, source };

    const fallback = FEATURE_DEFAULTS[name];
    // A plain switch would replace a table of the feature's options.
    const switchPath = isTable(value) ? [...path, "enabled"] : path;
    const feature = { ...setting, path: switchPath, value: isFeatureOn(name, layers), fallback, source };
    return fallback === undefined ? [] : feature;
  });
}

function readSchema(distFolder: string): unknown {
  const file = join(distFolder, "../docs/config.schema.json");
  try {
    return JSON.parse(readLimited(file, MAX_SETTINGS_MIB).toString());
  } catch (error) {
    throw new TiroError(`Cannot read ${file}: ${describeError(error)}. Install Tiro again.`);
  }
}

/** Of a key that is a plain value or a table, only the plain value counts. */
function settingsIn(schema: unknown, path: KeyPath): Setting[] {
  const { success, output: node } = v.safeParse(Described, schema);
  if (!success) return [];
  if (node.properties)
    return Object.entries(node.properties).flatMap(([name, inner]) => settingsIn(inner, [...path, name]));
  const form = node.anyOf?.[0] ?? node;
  const choices = form.type === "boolean" ? [true, false] : (form.enum ?? []);
  const type = choices.length > 0 ? "choice" : typeOf(form);
  if (!type || !node.description) return [];
  const range = { least: form.minimum ?? null, most: form.maximum ?? null };
  const words = { key: path.join("."), summary: node.description };
  return [{ ...words, path, type, choices, ...range, fallback: node.default ?? null }];
}

function typeOf({ type, items }: v.InferOutput<typeof Form>): SettingInfo["type"] | undefined {
  if (type === "array") return items?.type === "string" ? "list" : undefined;
  return type === "string" || type === "integer" || type === "number" ? type : undefined;
}
