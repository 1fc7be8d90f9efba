// Reads requirements.toml: the ceiling that a machine's owner puts on every other setting.
import { dirname, join } from "node:path";
import * as v from "valibot";
import { TiroError } from "../base/errors.ts";
import { estimateTokens } from "../base/text.ts";
import { SANDBOX_MODES } from "../protocol/policies.ts";
import type { RequiredRule } from "./config.ts";
import { HOST_MODES_KEY, modesOfHost } from "./host-modes.ts";
import { describeKey, type Layer, readLayer, type Warn } from "./layer.ts";
import { isGlob, resolvePattern } from "./path-patterns.ts";
import { approvalPolicy, hostPattern, networkEntries, reviewer } from "./permission-settings.ts";
import { readRequiredRules } from "./required-rules.ts";
import {
  anyTable,
  filledText,
  flag,
  listOf,
  mapOf,
  oneOf,
  readSettings,
  table,
  text,
  texts,
} from "./schema.ts";
import { type KeyPath, valueAt } from "./toml.ts";
import type { UserLayers } from "./user-layers.ts";

const MAX_INSTRUCTION_TOKENS = 10_000;
const NETWORK_TABLES = [["network_proxy"], ["experimental_network"], ["permissions", "network"]];
const UNENFORCED_KEYS = ["guardian_extra_policy", "config_server", "allowed_chatgpt_workspaces"];

const networkSchema = table(() => {
  const hosts = v.array(hostPattern, "a list of host patterns");
  return {
    ...networkEntries(),
    allowed_domains: hosts,
    denied_domains: hosts,
    review_domains: hosts,
    managed_allowed_domains_only: flag,
  };
});

// The keys that fix a setting are validated with the settings, as the topmost layer.
const requirementsSchema = table(() => ({
  allowed_approval_policies: listOf(approvalPolicy),
  allowed_approvals_reviewers: listOf(reviewer),
  allowed_sandbox_modes: v.pipe(
    listOf(oneOf(Object.values(SANDBOX_MODES))),
    v.includes("read-only", 'a list that has "read-only"'),
  ),
  allowed_permission_profiles: mapOf(flag),
  allowed_model_providers: listOf(filledText),
  default_permissions: filledText,
  model_provider: filledText,
  model_providers: anyTable,
  features: mapOf(flag),
  feature_requirements: mapOf(flag),
  permissions: table(() => ({
    filesystem: table(() => ({ deny_read: v.array(filledText, "a list of paths") })),
    network: networkSchema,
  })),
  network_proxy: networkSchema,
  experimental_network: networkSchema,
  rules: table(() => ({ prefix_rules: v.array(anyTable, "a list of tables") })),
  auto_review: table(() => ({ required_on_models: texts, ignore_rules: texts })),
  guardian_policy_config: text,
  enforce_residency: v.fallback(text, ""),
  additional_developer_instructions: text,
}));

export interface RequiredNetwork {
  readonly layer: Layer;
  readonly path: KeyPath;
  readonly values: v.InferOutput<typeof networkSchema>;
}

/** One file. Where there are two, both hold. */
export interface Requirements {
  readonly layer: Layer;
  readonly values: v.InferOutput<typeof requirementsSchema>;
  /** The key that `values.allowed_sandbox_modes` comes from. */
  readonly modesKey: string;
  readonly deniedPaths: readonly string[];
  readonly deniedGlobs: readonly string[];
  /** The network tables that ask for the proxy. */
  readonly networks: readonly RequiredNetwork[];
  readonly rules: readonly RequiredRule[];
}

export function readRequirements({ systemFolders, env }: UserLayers, warn: Warn): Requirements[] {
  return systemFolders.flatMap((folder) => {
    const layer = readLayer("required", join(folder, "requirements.toml"), env);
    if (layer === undefined) return [];
    const values = readSettings(requirementsSchema, [layer]);
    const unreadable = values.enforce_residency === "" ? ["enforce_residency"] : [];
    for (const key of [...UNENFORCED_KEYS.filter((name) => name in layer.table), ...unreadable]) {
      warn(`${describeKey(layer, [key])} is not enforced by Tiro. Tell whoever manages this machine.`);
    }

    const ownModes = modesOfHost(layer, warn);
    const denied = values.permissions?.filesystem?.deny_read ?? [];
    const absolute = (pattern: string): string => resolvePattern(pattern, dirname(layer.source), env);
    return {
      layer,
      values: ownModes ? { ...values, allowed_sandbox_modes: ownModes } : values,
      modesKey: ownModes ? HOST_MODES_KEY : "allowed_sandbox_modes",
      deniedPaths: denied.filter((pattern) => !isGlob(pattern)).map(absolute),
      deniedGlobs: denied.filter(isGlob).map(absolute),
      networks: readNetworks(layer),
      rules: readRequiredRules(layer, values.rules?.prefix_rules ?? []),
    };
  });
}

function readNetworks(layer: Layer): RequiredNetwork[] {
  return NETWORK_TABLES.flatMap((path) => {
    const written = valueAt(layer.table, path);
    if (written === undefined) return [];
    const values = v.parse(networkSchema, written);
    return values.enabled === false ? [] : [{ layer, path, values }];
  });
}

export function managedInstructions(requirements: readonly Requirements[]): string | undefined {
  const parts: string[] = [];
  for (const { layer, values } of requirements) {
    const part = values.additional_developer_instructions?.trim();
    if (!part) continue;
    parts.push(part);
    const tokens = estimateTokens(Buffer.byteLength(parts.join("\n\n")));
    if (tokens > MAX_INSTRUCTION_TOKENS) {
      throw new TiroError(
        `${describeKey(layer, ["additional_developer_instructions"])} brings the managed instructions to about ` +
          `${tokens} tokens, and the limit is ${MAX_INSTRUCTION_TOKENS}. Shorten them.`,
      );
    }
  }
  return parts.join("\n\n") || undefined;
}
