// Reading and writing settings. Only config.toml in Tiro's home is ever written.
import { join } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { realPath } from "../../../base/paths.ts";
import { CONFIG_FILE } from "../../../config/homes.ts";
import { originOf } from "../../../config/layer.ts";
import { brokenLimit, profileLimits } from "../../../config/limits.ts";
import { type Requirements, readRequirements } from "../../../config/requirements.ts";
import { isTable, readUserFile, type Table, valueAt } from "../../../config/toml.ts";
import { readUserLayers } from "../../../config/user-layers.ts";
import type { SettingEdit } from "../../../protocol/setup.ts";
import { describeLayers, layerMetadata, versionOf } from "../codex/config-layers.ts";
import { configWith, keyPathOf, leavesOf } from "../codex/overrides.ts";
import { codexRequirements } from "../codex/requirements.ts";
import { CODES, RpcError } from "../rpc-error.ts";
import { type Call, type Methods, maybeFlag, maybeText, method } from "./method.ts";

const BUILT_IN_PROFILES = [":read-only", ":workspace", ":danger-full-access"];

const Edit = v.object({
  keyPath: v.string(),
  value: v.nonOptional(v.unknown()),
  mergeStrategy: v.nullish(v.picklist(["replace", "upsert"])),
});
const Target = v.object({ filePath: maybeText, expectedVersion: maybeText });
const InFolder = v.object({ cwd: maybeText });

export const CONFIG_METHODS: Methods = {
  "config/read": method(v.object({ cwd: maybeText, includeLayers: maybeFlag }), async (params, call) => {
    const config = configWith(call.config, { cwd: params.cwd });
    const { settings } = await call.engine.request("readSetup", { config });
    const { origins, layers } = await describeLayers(call.engine.readConfig(config).layers, settings);
    return { config: settings, origins, layers: params.includeLayers ? layers : undefined };
  }),

  "config/value/write": method(v.object({ ...Edit.entries, ...Target.entries }), (params, call) =>
    write([params], params, call),
  ),

  "config/batchWrite": method(v.object({ edits: v.array(Edit), ...Target.entries }), (params, call) =>
    write(params.edits, params, call),
  ),

  "configRequirements/read": (_params, call) => {
    const files = requirementsOf(call);
    return { requirements: files.length > 0 ? codexRequirements(files) : null };
  },

  "permissionProfile/list": method(InFolder, async ({ cwd }, call) => {
    const profiles = await tableNamed("permissions", cwd, call);
    const limits = profileLimits(requirementsOf(call));
    const data = [...BUILT_IN_PROFILES, ...Object.keys(profiles)].map((id) => ({
      id,
      description: valueAt(profiles, [id, "description"]) ?? null,
      allowed: brokenLimit(id, limits) === undefined,
    }));
    return { data, nextCursor: null };
  }),
};

async function tableNamed(key: string, cwd: string | null | undefined, call: Call): Promise<Table> {
  const { settings } = await call.engine.request("readSetup", { config: configWith(call.config, { cwd }) });
  const table = settings[key];
  return isTable(table) ? table : {};
}

function requirementsOf({ engine, config }: Call): Requirements[] {
  return readRequirements(readUserLayers(engine.readConfig(config).options), () => {});
}

async function write(
  given: readonly v.InferOutput<typeof Edit>[],
  { filePath, expectedVersion }: v.InferOutput<typeof Target>,
  call: Call,
): Promise<object> {
  const file = join(call.homes.tiro, CONFIG_FILE);
  const version = (): Promise<string> => versionOf(readUserFile(file) ?? "");
  if (filePath && realPath(filePath) !== realPath(file))
    throw new TiroError(`Tiro writes settings only to ${file}. Leave filePath out.`);
  if (expectedVersion && expectedVersion !== (await version())) {
    const message = "The settings have changed since they were read. Read them again.";
    throw new RpcError(CODES.invalidRequest, message, { config_write_error_code: "configVersionConflict" });
  }
  const edits = given.flatMap(({ keyPath, value, mergeStrategy }) =>
    mergeStrategy === "upsert" ? leavesOf(keyPathOf(keyPath), value) : { path: keyPathOf(keyPath), value },
  );
  await call.engine.request("writeSettings", { edits });

  const overriddenMetadata = await overriding(edits, file, call).catch(() => null);
  const status = overriddenMetadata ? "okOverridden" : "ok";
  return { status, version: await version(), filePath: file, overriddenMetadata };
}

/** The first edit that has no effect. It rejects while some other fault keeps the config from loading. */
async function overriding(edits: readonly SettingEdit[], file: string, call: Call): Promise<object | null> {
  const { engine, config } = call;
  const { layers } = engine.readConfig(config);
  for (const { path } of edits) {
    const origin = originOf(layers, path);
    if (!origin || origin.source === file) continue;
    const { settings } = await engine.request("readSetup", { config });
    return {
      message: `${origin.source} sets this too, and that is what holds.`,
      overridingLayer: await layerMetadata(origin),
      effectiveValue: valueAt(settings, path) ?? null,
    };
  }
  return null;
}
