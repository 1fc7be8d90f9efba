// docs/config.schema.json
import { KNOWN_KEYS } from "../../../src/config/known-keys.ts";
import { ROW_AT } from "./descriptions.ts";
import { below, mapValues } from "./shape.ts";

const IGNORED = { $ref: "#/definitions/ignored" };

export function knownNames(path) {
  return KNOWN_KEYS[path]?.trim().split(/\s+/);
}

/** The names in a table that Tiro accepts and does not read. */
export function ignoredNames(shape, path) {
  return (knownNames(path) ?? []).filter((name) => !(name in shape.keys));
}

export function jsonSchema(shape) {
  const root = schemaAt(shape, "");
  const profiles = {
    description: "Sets of settings, of which `profile` or `-p` chooses one.",
    type: "object",
    additionalProperties: { $ref: "#" },
  };
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "Tiro's config.toml",
    ...root,
    properties: { ...root.properties, profiles },
    definitions: { ignored: { description: "A setting of Codex's that has no effect in Tiro." } },
  };
}

function schemaAt(shape, path) {
  const { scalar, items, minItems, keys } = shape;
  const choices = [
    scalar,
    items && { type: "array", items: schemaAt(items, `${path}[]`), minItems },
    keys && tableAt(shape, path),
  ].filter(Boolean);
  const row = ROW_AT.get(path);
  return {
    description: row && `${row.sentence}.`,
    default: row?.fallback,
    ...(choices.length === 1 ? choices[0] : { anyOf: choices }),
  };
}

/** A table is closed just where Tiro warns of a key that it does not know. */
function tableAt(shape, path) {
  const properties = {
    ...mapValues(shape.keys, (inner, name) => schemaAt(inner, below(path, name))),
    ...Object.fromEntries(ignoredNames(shape, path).map((name) => [name, IGNORED])),
  };
  const others = knownNames(path) ? false : undefined;
  return {
    type: "object",
    properties: Object.keys(properties).length > 0 ? properties : undefined,
    additionalProperties: shape.rest ? schemaAt(shape.rest, below(path, "*")) : others,
  };
}
