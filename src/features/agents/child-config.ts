// What a child inherits. A role and a model lie over the root's settings, and the root's permissions over those.
import { relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { TiroError } from "../../base/errors.ts";
import type { Config, Layer } from "../../config/config.ts";
import type { Warn } from "../../config/layer.ts";
import { loadConfig } from "../../config/load-config.ts";
import { readOnlyConfig } from "../../engine/read-only.ts";
import type { AgentRecord } from "./ledger.ts";
import type { Role } from "./roles.ts";

/** Listing what a role may set keeps it from starting a program, or sending the work elsewhere. */
const ROLE_KEYS = new Set([
  "model",
  "model_reasoning_effort",
  "model_reasoning_summary",
  "model_verbosity",
  "model_context_window",
  "model_auto_compact_token_limit",
  "service_tier",
  "tool_output_token_limit",
  "instructions",
  "developer_instructions",
  "compact_prompt",
]);

/** Of what a role sets, these hold for any model. The others pass on only to an agent with the same one. */
const PORTABLE_KEYS = ["instructions", "developer_instructions", "compact_prompt"];
/** An agent's record has these from its parent's. */
const RECORDED_KEYS = ["model", "model_reasoning_effort"];

export interface Ancestor extends Pick<AgentRecord, "model"> {
  readonly role: Role;
}

/** An agent's own role, and those of the agents above it, the outermost first. */
interface Roles {
  readonly own: Role | undefined;
  readonly above: readonly Ancestor[];
}

export function narrowsToReadOnly(role: Role | undefined): boolean {
  return role?.settings.sandbox_mode === "read-only";
}

export function childConfig(root: Config, record: AgentRecord, roles: Roles, warn: Warn): Config {
  const flags = {
    ...inheritedSettings(roles.above, record),
    ...allowedSettings(roles.own, warn),
    ...(record.model && { model: record.model }),
    ...(record.effort && { model_reasoning_effort: record.effort }),
  };
  let config = Object.keys(flags).length > 0 ? withSettings(root, flags) : root;
  if (record.worktree) config = movedTo(config, record.worktree);
  if (record.isReadOnly) config = readOnlyConfig(config);

  // The root's checkpoints cover a shared workspace, and goals and notices are the root's alone.
  const table = {
    notify: [],
    features: { goals: false },
    ...(!record.worktree && { checkpoints: { enabled: false } }),
  };
  const own: Layer = { kind: "commandLine", source: record.path, table };
  return { ...config, layers: [...config.layers, own] };
}

/** Throws unless the root's permissions mean the same in another folder. */
export function checkMayMove({ sandboxPolicy, permissions, environments }: Config): void {
  const refuse = (cause: string): never => {
    throw new TiroError(`An agent cannot have a worktree here, because ${cause}. Spawn it without one.`);
  };
  if (sandboxPolicy.type === "readOnly") refuse("the sandbox is read-only");
  if (environments.some(({ remote }) => remote)) refuse("the thread works on another machine");
  if (permissions.profile || permissions.deniedPaths.length > 0 || permissions.deniedGlobs.length > 0)
    refuse("the permissions name paths, and would not hold in a copy");
}

function inheritedSettings(above: readonly Ancestor[], heir: AgentRecord): Record<string, unknown> {
  const entries = above.flatMap(({ role, model }) =>
    Object.entries(role.settings).filter(([key]) => model === heir.model || PORTABLE_KEYS.includes(key)),
  );
  return Object.fromEntries(entries.filter(([key]) => ROLE_KEYS.has(key) && !RECORDED_KEYS.includes(key)));
}

function allowedSettings(role: Role | undefined, warn: Warn): Record<string, unknown> {
  const entries = Object.entries(role?.settings ?? {});
  for (const [key] of entries) {
    if (ROLE_KEYS.has(key) || (key === "sandbox_mode" && narrowsToReadOnly(role))) continue;
    warn(`The role "${role?.name}" sets \`${key}\`, which has no effect: a sub-agent has its parent's.`);
  }
  return Object.fromEntries(entries.filter(([key]) => ROLE_KEYS.has(key)));
}

function withSettings(root: Config, flags: Readonly<Record<string, unknown>>): Config {
  const { provider, embedded, slug } = root.model;
  const read = loadConfig({ ...root.options, flags: { ...root.options.flags, ...flags } });
  const model = typeof flags.model === "string" ? flags.model : slug;
  if (model !== slug) {
    if (embedded) throw new TiroError("With --local, a sub-agent runs on the same model. Name no other.");
    if (!isDeepStrictEqual(permissionsOf(read), permissionsOf(loadConfig(root.options))))
      throw new TiroError(
        `This machine's requirements give ${model} other permissions. Use the parent's model.`,
      );
  }
  return {
    ...root,
    model: { ...read.model, slug: model, provider, embedded, search: undefined, picked: undefined },
    rootModel: root.model,
    instructions: read.instructions,
    compaction: { ...read.compaction, isRemote: root.compaction.isRemote },
  };
}

function permissionsOf({ approvalPolicy, sandboxPolicy, permissions }: Config): unknown[] {
  return [approvalPolicy, sandboxPolicy, permissions];
}

/** The worktree's own config files are not read, since a commit may hold wider ones than the user has. */
function movedTo(config: Config, cwd: string): Config {
  checkMayMove(config);
  const root = resolve(cwd, relative(config.cwd, config.project.root));
  return { ...config, cwd, project: { ...config.project, root } };
}
