// What a front end may know of a config.
import { join } from "node:path";
import { MAX_SETTINGS_MIB, readLimited } from "../base/read-limited.ts";
import type { Setup } from "../protocol/setup.ts";
import { findAuth } from "./api-key.ts";
import type { Config } from "./config.ts";
import { findGitFolders } from "./git-folders.ts";
import { mergeLayers } from "./layer.ts";
import { addressOf, knownProviders } from "./providers.ts";
import { readSettings } from "./schema.ts";
import { settingsSchema } from "./settings.ts";
import { SECRET_KEYS } from "./source-files.ts";
import { isTable } from "./toml.ts";

export function describeSetup({ cwd, project, homes, model, layers, options, warnings }: Config): Setup {
  const providers = [...knownProviders(readSettings(settingsSchema, layers)).values()];
  const { auth } = model.provider;
  return {
    cwd,
    projectRoot: project.root,
    isGitRepository: project.isGitRepository,
    branch: branchOf(cwd),
    trust: project.trust ?? null,
    tiroHome: homes.tiro,
    provider: model.provider.id,
    model: model.slug ?? null,
    // The Messages wire and the embedded model have no tiers.
    serviceTier: (model.provider.wireApi !== "anthropic" && !options.local && model.serviceTier) || null,
    missing: auth.type === "missing" ? auth.message : null,
    providers: providers.map((provider) => ({
      id: provider.id,
      isLocal: provider.builtIn?.isLocal ?? false,
      isReady:
        addressOf(provider, options.env) !== undefined &&
        (provider.settings.auth !== undefined || findAuth(provider, homes, options.env).type !== "missing"),
    })),
    settings: withoutSecrets(mergeLayers(layers)),
    warnings,
  };
}

/** A detached HEAD is given as the start of its commit. */
function branchOf(cwd: string): string | null {
  const gitDir = findGitFolders(cwd)?.gitDir;
  try {
    const head = gitDir === undefined ? "" : readLimited(join(gitDir, "HEAD"), MAX_SETTINGS_MIB).toString();
    return /^ref: refs\/heads\/(.+)/.exec(head)?.[1] ?? /^[0-9a-f]{7}/.exec(head)?.[0] ?? null;
  } catch {
    return null;
  }
}

export function withoutSecrets(table: Setup["settings"]): Setup["settings"] {
  // `set` holds the variables that commands are given.
  const shown = Object.entries(table).filter(([key]) => !SECRET_KEYS.has(key) && key !== "set");
  return Object.fromEntries(shown.map(([key, value]) => [key, plain(value)]));
}

function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value === "bigint") return Number(value);
  return isTable(value) ? withoutSecrets(value) : value;
}
