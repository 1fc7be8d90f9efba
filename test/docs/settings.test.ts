import { readdirSync, readFileSync } from "node:fs";
import Ajv from "ajv";
import { parse, stringify } from "smol-toml";
import { expect } from "vitest";
import { FEATURE_DEFAULTS, OLDER_FEATURE_NAMES } from "../../src/config/features.ts";
import { tableWith } from "../../src/config/toml.ts";
import { load } from "../config/load.ts";
import { test } from "../support/fixtures.ts";
import { configShape, SET_ASIDE } from "./settings/config-shape.ts";
import { ROW_AT, ROWS } from "./settings/descriptions.ts";
import { jsonSchema, knownNames } from "./settings/json-schema.ts";
import { page } from "./settings/page.ts";
import { findReadings } from "./settings/product-schemas.ts";
import { settingsIn } from "./settings/shape.ts";

const DOCS = new URL("../../docs/", import.meta.url);
const NOT_CONFIGS = /^# \S+\/agents\/|^allowed_/;

const shape = await configShape();
const paths = settingsIn(shape).map(([path]) => path);
const schemaText = `${JSON.stringify(jsonSchema(shape), undefined, 2)}\n`;
const validate = new Ajv({ strict: true, code: { optimize: false } }).compile(JSON.parse(schemaText));

function faultsOf(config) {
  return validate(config)
    ? []
    : validate.errors.map(({ instancePath, message }) => `${instancePath} ${message}`);
}

test("docs/settings.md is up to date", async () => {
  await expect(page(shape)).toMatchFileSnapshot("../../docs/settings.md");
});

test("docs/config.schema.json is up to date", async () => {
  await expect(schemaText).toMatchFileSnapshot("../../docs/config.schema.json");
});

test("every key has a description in descriptions/, and every description a key", () => {
  const isFeatureSwitch = (path) => /^features\.\w+\.enabled$/.test(path);
  const described = ROWS.flatMap((row) => row.paths);
  expect(described.sort()).toEqual(paths.filter((path) => !isFeatureSwitch(path)).sort());
});

test("`tiro features` knows every feature that has an effect, with its default", () => {
  const names = [...Object.keys(FEATURE_DEFAULTS), ...OLDER_FEATURE_NAMES.values()];
  expect(names.sort()).toEqual(Object.keys(shape.keys.features.keys).sort());
  const stated = ROWS.filter(({ key, fallback }) => /^features\.\w+$/.test(key) && fallback !== undefined);
  expect(FEATURE_DEFAULTS).toMatchObject(
    Object.fromEntries(stated.map(({ key, fallback }) => [key.replace("features.", ""), fallback])),
  );
});

test("no reading is set aside that the source no longer has", () => {
  expect(findReadings()).toEqual(expect.arrayContaining(SET_ASIDE));
});

test("no key that has an effect is reported as unknown", () => {
  const unknown = paths.filter((path) => {
    const names = path.replaceAll("[]", ".[]").split(".");
    return names.some(
      (name, depth) => name !== "*" && knownNames(names.slice(0, depth).join("."))?.includes(name) === false,
    );
  });
  expect(unknown).toEqual([]);
});

test("a key at its stated default is valid, and leaves the config as it is", ({ w }) => {
  const comparable = ({ layers, options, warnings, ...config }) => JSON.stringify(config);
  const base = { model: "m", model_provider: "x", model_providers: { x: { base_url: "http://x.invalid" } } };
  w.write("~/.codex/config.toml", stringify(base));
  w.write("~/.tiro/config.toml", "");
  const usual = comparable(load(w));

  // A table with a name, or of a kind, means something by just being there.
  const standsAlone = (path) => !/\*|\[\]|\.auth\.|granular/.test(path.replace("model_providers.*", ""));
  for (const [path, { fallback }] of ROW_AT) {
    if (fallback === undefined || path.includes("[]")) continue;
    const config = tableWith(path.replaceAll("*", "x").split("."), fallback);
    expect(faultsOf(config), path).toEqual([]);
    if (!standsAlone(path)) continue;
    w.write("~/.tiro/config.toml", stringify(config));
    expect(comparable(load(w)), path).toBe(usual);
  }
});

test("every config in the manual passes the schema", () => {
  const examples = readdirSync(DOCS)
    .filter((name) => name.endsWith(".md"))
    .flatMap((name) => [...readFileSync(new URL(name, DOCS), "utf8").matchAll(/^```toml\n(.*?)^```/gms)])
    .map(([, text]) => text)
    .filter((text) => !NOT_CONFIGS.test(text));
  expect(examples.length).toBeGreaterThan(10);
  for (const text of examples) expect(faultsOf(parse(text)), text).toEqual([]);
});

test.for([
  'file_opener = "cursor"',
  "features.unified_exec = true",
  "features.code_mode = { enabled = true }",
  'tui.theme = "dark"',
  'profiles.work.model = "m"',
  "approval_policy = { granular = { rules = true } }",
  'mcp_servers.a.env_vars = ["A", { name = "B", source = "local" }]',
  'agents = { max_depth = 2, scout = { description = "Finds code" } }',
  'hooks.Stop = [{ hooks = [{ type = "command", command = "true" }] }]',
])("the schema accepts %s", (text) => {
  expect(faultsOf(parse(text))).toEqual([]);
});

test.for([
  'modle = "m"',
  'model = ""',
  'sandbox_mode = "workspace_write"',
  "features.goal = true",
  'features.goals = "yes"',
  "budget.max_steps = 1.5",
  "model_post_turn_compact_threshold_percent = 101",
  'mcp_servers.a.comand = "a"',
  'model_providers.a.wire_api = "grpc"',
  'profiles.work.modle = "m"',
  'permissions.dev.filesystem."/srv" = "rw"',
  "approval_policy = { granular = { rule = true } }",
])("the schema refuses %s", (text) => {
  expect(faultsOf(parse(text))).not.toEqual([]);
});
