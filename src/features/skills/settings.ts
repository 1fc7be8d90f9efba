// The `[skills]` table.
import { dirname, isAbsolute } from "node:path";
import * as v from "valibot";
import { realPath } from "../../base/paths.ts";
import type { Config, Layer } from "../../config/config.ts";
import { resolveUserPath } from "../../config/homes.ts";
import { featureTable, filledText, flag, readSettings, table, wholeNumber } from "../../config/schema.ts";
import { valueAt } from "../../config/toml.ts";

export const SWITCHES_KEY = ["skills", "config"];

const SettingsSchema = table(() => ({
  skills: table(() => ({
    include_instructions: flag,
    max_context_tokens: wholeNumber(1),
    bundled: table(() => ({ enabled: flag })),
  })),
  features: table(() => ({ skill_mcp_dependency_install: featureTable(() => ({})) })),
}));

const SwitchSchema = table(() => ({ name: filledText, path: filledText, enabled: flag }));
const SwitchesSchema = table(() => ({
  skills: table(() => ({ config: v.array(SwitchSchema, "a list of tables") })),
}));

type Switch = v.InferOutput<typeof SwitchSchema>;

export interface SkillSettings {
  readonly showsCatalog: boolean;
  readonly maxTokens: number | undefined;
  readonly usesBundled: boolean;
  readonly offersServers: boolean;
  isEnabled(name: string, path: string): boolean;
}

export function readSkillSettings(config: Config): SkillSettings {
  const { skills = {}, features = {} } = readSettings(SettingsSchema, config.layers);
  // Merged as usual, one switch in Tiro's file would discard all those in Codex's.
  const switches = config.layers.flatMap((layer) =>
    switchesIn(layer).map((entry) => ({ ...entry, path: realPathOf(entry, layer, config) })),
  );
  return {
    showsCatalog: skills.include_instructions !== false,
    maxTokens: skills.max_context_tokens,
    usesBundled: skills.bundled?.enabled !== false,
    offersServers: features.skill_mcp_dependency_install?.enabled !== false,
    isEnabled: (name, path) =>
      switches.findLast((entry) => entry.name === name || entry.path === path || entry.path === dirname(path))
        ?.enabled !== false,
  };
}

export function switchesIn(layer: Layer): Switch[] {
  if (valueAt(layer.table, SWITCHES_KEY) === undefined) return [];
  return readSettings(SwitchesSchema, [layer]).skills?.config ?? [];
}

function realPathOf({ path }: Switch, { source }: Layer, { cwd, options }: Config): string | undefined {
  const base = isAbsolute(source) ? dirname(source) : cwd;
  return path && realPath(resolveUserPath(path, base, options.env));
}
