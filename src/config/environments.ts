// Which machines a thread works on, and what its settings come to on one that is not this one.
import { join } from "node:path";
import * as v from "valibot";
import { TiroError } from "../base/errors.ts";
import type {
  Config,
  ConfigOptions,
  EnvironmentChoice,
  Homes,
  Layer,
  Machine,
  ProfileEntry,
} from "./config.ts";
import { describeSetting } from "./layer.ts";
import { choosePermissions } from "./permissions.ts";
import { readRequirements } from "./requirements.ts";
import { listRuleFiles } from "./rule-files.ts";
import { filledText, listOf, mapOf, readSettings, table, text } from "./schema.ts";
import type { Settings } from "./settings.ts";
import type { Sources } from "./sources.ts";
import type { UserLayers } from "./user-layers.ts";

/** The id of the machine that Tiro itself runs on. */
export const LOCAL = "local";

const NAME = /^\w[\w.-]{0,63}$/;
const MAX_CWD_LENGTH = 4096;

const environmentsSchema = table(() => ({
  environments: mapOf(
    table(() => ({
      command: listOf(v.pipe(v.string("a list of strings"), v.excludes("\0", "free of NUL characters"))),
      cwd: v.pipe(filledText, v.maxLength(MAX_CWD_LENGTH, `at most ${MAX_CWD_LENGTH} characters long`)),
    })),
    v.pipe(
      text,
      v.regex(NAME, "named with at most 64 letters, digits, dots, dashes and underscores"),
      v.notValue(LOCAL, `given another name, since "${LOCAL}" is this machine`),
    ),
  ),
}));

/** The environments that `ids` name, in that order. With none, this machine. */
export function chooseEnvironments(ids: readonly string[], layers: readonly Layer[]): EnvironmentChoice[] {
  if (ids.length === 0) return [{ id: LOCAL }];
  const repeated = ids.find((id, index) => ids.indexOf(id) !== index);
  if (repeated !== undefined)
    throw new TiroError(`The environment ${JSON.stringify(repeated)} is named twice. Name it once.`);

  const defined = new Map(Object.entries(readSettings(environmentsSchema, layers).environments ?? {}));
  return ids.map((id) => {
    if (id === LOCAL) return { id };
    const { command, cwd } = defined.get(id) ?? unknownEnvironment(id, [LOCAL, ...defined.keys()]);
    if (command) return { id, remote: { command, cwd } };
    throw new TiroError(
      `${describeSetting(layers, ["environments", id])} needs a command, such as command = ["ssh", "HOST", "tiro", "exec-server"].`,
    );
  });
}

function unknownEnvironment(id: string, known: readonly string[]): never {
  throw new TiroError(
    `There is no environment ${JSON.stringify(id)}. Use one of ${known.join(", ")}, or add it under [environments] in your own config.`,
  );
}

/** The folder on this machine whose `rules` hold in one environment alone. */
export function environmentHome(homes: Homes, id: string): string {
  return id === LOCAL ? homes.tiro : join(homes.tiro, "environments", id);
}

interface Reading {
  readonly user: UserLayers;
  readonly sources: Sources;
  readonly situation: Parameters<typeof choosePermissions>[1];
  readonly options: ConfigOptions;
}

/**
 * The permissions once more, with that machine's working, home and temporary folders. What has been opened on this
 * machine stays here: its writable roots, and what its rules allow.
 */
export function permissionsElsewhere(
  { user, sources, situation, options }: Reading,
  id: string,
  machine: Machine,
): ReturnType<typeof choosePermissions> {
  // Each of these warnings was given when the config was read.
  const warn = (): void => {};
  const env = { HOME: machine.userHome, TMPDIR: machine.temporaryFolder };
  const workspace = { ...sources.settings.sandbox_workspace_write, writable_roots: [] };
  const settings = { ...sources.settings, sandbox_workspace_write: workspace };
  const requirements = readRequirements({ ...user, env }, warn);
  const rules = {
    trusted: options.ignoreRules ? [] : listRuleFiles(environmentHome(user.homes, id), warn),
    unconfirmed: [...situation.rules.trusted, ...situation.rules.unconfirmed],
    toProtect: [],
  };
  return choosePermissions(
    { ...sources, settings, requirements, cwd: machine.cwd, env, warn },
    { ...situation, rules, extraRoots: [] },
  );
}

/** What decides which variables a command sees: the policy, and the names (never the values) of keys. */
export function variableSettings({ shell_environment_policy, model_providers = {} }: Settings): Settings {
  const keyNames = Object.entries(model_providers).map(([id, { env_key, env_http_headers }]) => [
    id,
    { env_key, env_http_headers },
  ]);
  return { shell_environment_policy, model_providers: Object.fromEntries(keyNames) };
}

/**
 * The config for work on another machine. Its paths are worked out anew, and whatever has been narrowed in
 * `config` since it was read, as for a reviewer, stays narrow.
 */
export function configOn(config: Config, id: string, machine: Machine): Config {
  const there = config.permissionsOn(id, machine);
  const { profile, deniedPaths, deniedGlobs, network, ruleFiles, restrictOnlyRuleFiles } = there.permissions;
  const isReadOnly = config.sandboxPolicy.type === "readOnly";
  const narrowed = (entry: ProfileEntry): ProfileEntry =>
    isReadOnly && entry.access === "write" ? { ...entry, access: "read" } : entry;
  const trust = machine.project.trust === "untrusted" ? "untrusted" : config.project.trust;
  return {
    ...config,
    cwd: machine.cwd,
    homes: machine.homes,
    project: { ...machine.project, trust },
    sandboxPolicy: isReadOnly ? config.sandboxPolicy : there.sandboxPolicy,
    permissions: {
      ...config.permissions,
      profile: profile && { ...profile, entries: profile.entries.map(narrowed) },
      deniedPaths,
      deniedGlobs,
      network: config.permissions.network && network,
      ruleFiles,
      restrictOnlyRuleFiles,
    },
  };
}
