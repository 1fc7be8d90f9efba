// The settings that Codex's clients pass as parameters, turned into keys of config.toml.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { readKeyPath } from "../../../config/key-paths.ts";
import { isTable, type KeyPath, mergeTables, type Table, tableOf, tableWith } from "../../../config/toml.ts";
import { checkKeys } from "../../../config/unknown-keys.ts";
import { SANDBOX_MODES } from "../../../protocol/policies.ts";
import type { ConfigRequest } from "../../../protocol/requests.ts";
import type { SettingEdit } from "../../../protocol/setup.ts";
import type { SettingsChange } from "../../../protocol/thread-requests.ts";
import { anyTable } from "../schemas.ts";

const text = v.nullish(v.string());
const off = v.nullish(v.boolean(), false);

export const SandboxPolicySchema = v.object({
  type: v.picklist(["readOnly", "workspaceWrite", "dangerFullAccess", "externalSandbox"]),
  networkAccess: v.nullish(v.union([v.boolean(), v.picklist(["enabled", "restricted"])])),
  writableRoots: v.nullish(v.array(v.string()), []),
  excludeSlashTmp: off,
  excludeTmpdirEnvVar: off,
});

/** The config checks the values, as it does those of a file. */
export const OverridesSchema = v.object({
  cwd: text,
  model: text,
  modelProvider: text,
  effort: text,
  summary: text,
  serviceTier: text,
  personality: text,
  approvalPolicy: v.nullish(v.union([v.string(), anyTable])),
  approvalsReviewer: text,
  sandbox: text,
  sandboxPolicy: v.nullish(SandboxPolicySchema),
  permissions: text,
  baseInstructions: text,
  developerInstructions: text,
  config: v.nullish(anyTable),
  collaborationMode: v.nullish(
    v.object({
      mode: v.picklist(["default", "plan"]),
      settings: v.nullish(v.object({ model: text, reasoning_effort: text, developer_instructions: text })),
    }),
  ),
});

export type Overrides = v.InferOutput<typeof OverridesSchema>;

/** The server's own config request, with a client's settings on top. */
export function configWith(own: ConfigRequest, overrides: Overrides): ConfigRequest {
  const settings = settingsOf(overrides);
  return {
    ...own,
    cwd: overrides.cwd ?? own.cwd,
    flags: mergeTables(own.flags ?? {}, settings),
    ...("sandbox_mode" in settings && { permissionProfile: undefined }),
  };
}

/** Undefined if the client asks for nothing. */
export function changeOf(overrides: Overrides): SettingsChange | undefined {
  const { cwd, collaborationMode: chosen } = overrides;
  const settings = settingsOf(overrides);
  if (Object.keys(settings).length === 0 && !cwd && !chosen) return undefined;
  const instructions = chosen?.settings?.developer_instructions ?? undefined;
  return { settings, cwd: cwd ?? undefined, mode: chosen ? { name: chosen.mode, instructions } : undefined };
}

export function keyPathOf(key: string): KeyPath {
  const read = readKeyPath(key);
  if (read?.rest !== "") throw new TiroError(`${JSON.stringify(key)} is not a config key, such as tools.x.`);
  return read.path;
}

export function leavesOf(path: KeyPath, value: unknown): SettingEdit[] {
  if (!isTable(value)) return [{ path, value }];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf([...path, key], inner));
}

function settingsOf(overrides: Overrides): Table {
  const ofMode = overrides.collaborationMode?.settings;
  const named = {
    model: ofMode?.model || overrides.model,
    model_provider: overrides.modelProvider,
    model_reasoning_effort: ofMode?.reasoning_effort ?? overrides.effort,
    model_reasoning_summary: overrides.summary,
    service_tier: overrides.serviceTier,
    personality: overrides.personality,
    approval_policy: overrides.approvalPolicy,
    approvals_reviewer: overrides.approvalsReviewer,
    instructions: overrides.baseInstructions,
    developer_instructions: overrides.developerInstructions,
  };
  const known = freeSettings(overrides).filter((setting) => objectionsTo(setting).length === 0);
  const merged = [...known, withoutNulls(named)].reduce(mergeTables);
  return mergeTables(merged, sandboxSettings(overrides));
}

/** A client may be newer than Tiro, so a key that Tiro does not know draws only a warning. */
export function ignoredSettings(overrides: Overrides): string[] {
  return freeSettings(overrides).flatMap(objectionsTo);
}

/** One table for each value in `config`. */
function freeSettings({ config }: Overrides): Table[] {
  return Object.entries(config ?? {})
    .flatMap(([key, value]) => leavesOf(keyPathOf(key), value))
    .filter(({ value }) => value !== null)
    .map(({ path, value }) => tableWith(path, value));
}

function objectionsTo(table: Table): string[] {
  return checkKeys([{ kind: "user", source: "The client's config", table }], false);
}

/** A mode and a profile each take the other's place. */
function sandboxSettings({ sandbox, sandboxPolicy: policy, permissions }: Overrides): Table {
  if (permissions && (policy || sandbox))
    throw new TiroError("Name either a permission profile or a sandbox, not both.");
  if (permissions) return { default_permissions: permissions, sandbox_mode: undefined };
  if (!policy) return sandbox ? { sandbox_mode: sandbox, default_permissions: undefined } : {};
  return {
    sandbox_mode: SANDBOX_MODES[policy.type],
    default_permissions: undefined,
    sandbox_workspace_write: {
      writable_roots: policy.writableRoots,
      network_access: policy.networkAccess === true || policy.networkAccess === "enabled",
      exclude_slash_tmp: policy.excludeSlashTmp,
      exclude_tmpdir_env_var: policy.excludeTmpdirEnvVar,
    },
  };
}

/** TOML has no null. */
function withoutNulls(table: Table): Table {
  const given = Object.entries(table).filter(([, value]) => value !== null && value !== undefined);
  return tableOf(given.map(([key, value]) => [key, isTable(value) ? withoutNulls(value) : value]));
}
