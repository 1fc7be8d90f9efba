// The shape of all of config.toml that has an effect.
import * as v from "valibot";
import { network } from "../../../src/config/permission-settings.ts";
import { featureTable, flag, mapOf, text } from "../../../src/config/schema.ts";
import { HOOK_EVENTS } from "../../../src/protocol/hook-runs.ts";
import { findReadings, loadPrivate } from "./product-schemas.ts";
import { EVERY_KEY, mergeShapes, shapeOf } from "./shape.ts";

/** The readings whose schema is not one of config.toml as a whole. Any other is taken as it is. */
export const SET_ASIDE = [
  // These read requirements.toml.
  "config/requirements.ts#requirementsSchema",
  "features/plugins/allowed-sources.ts#RequirementsSchema",
  "features/web-search/choose-search.ts#Required",
  // This is each of two schemas that are read elsewhere too.
  "config/write-settings.ts#schema",
  // `otherSchemas` puts these in their places.
  "config/network.ts#schema",
  "features/agents/roles.ts#roleSchema",
  "features/agents/roles.ts#schema",
];

const PARTS = [
  "features/agents/roles.ts#roleSchema",
  "features/hooks/hook.ts#Group",
  "features/hooks/hook.ts#Handler",
  "frontends/tui/preferences.ts#Schema",
  "frontends/tui/voice/talk.ts#Devices",
  "frontends/tui/keys/read-keymap.ts#Keys",
  "frontends/tui/slash/presets.ts#Preset",
];

/** The keys that are read in another way than through `readSettings`. */
function otherSchemas([role, hookGroup, hookHandler, preferences, devices, keys, preset]) {
  const hookGroups = v.array(v.object({ ...hookGroup.entries, hooks: v.array(hookHandler) }));
  const hookState = v.object({
    enabled: flag,
    trusted_hash: text,
    trusted_contents: text,
    trusted_scripts: mapOf(text),
  });
  const others = v.object({
    // A role in the config is named by its table.
    agents: mapOf(v.omit(role.getter(EVERY_KEY), ["name"])),
    audio: devices,
    tui: v.object({ keymap: mapOf(mapOf(keys)), presets: mapOf(preset), vim_mode_default: flag }),
    hooks: v.object({
      ...Object.fromEntries(HOOK_EVENTS.map((event) => [event, hookGroups])),
      state: mapOf(hookState),
    }),
    permissions: mapOf(v.object({ description: text })),
    features: v.object({
      network_proxy: v.union([flag, network]),
      hooks: flag,
      codex_hooks: flag,
      plugins: featureTable(() => ({})),
      recommended_plugins: featureTable(() => ({})),
    }),
  });
  return [preferences, others];
}

export async function configShape() {
  const readings = findReadings().filter((reading) => !SET_ASIDE.includes(reading));
  const loaded = await loadPrivate([...PARTS, ...readings]);
  return [...loaded.slice(PARTS.length), ...otherSchemas(loaded)].map(shapeOf).reduce(mergeShapes);
}
