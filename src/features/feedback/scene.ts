// What a bundle is made from. A config that does not load is worth a report too.
import { join } from "node:path";
import { describeError, TiroError } from "../../base/errors.ts";
import { type Redact, redactorFor } from "../../base/redact.ts";
import type { Config, Homes, Layer, ProcessEnv } from "../../config/config.ts";
import { CONFIG_FILE, userFolder } from "../../config/homes.ts";
import { readLayer } from "../../config/layer.ts";
import { flag, readSettings, table } from "../../config/schema.ts";
import type { Installation } from "../../environment/local/installation.ts";
import type { RolloutFile } from "../../store/rollout-files.ts";

const Settings = table(() => ({ feedback: table(() => ({ enabled: flag })) }));

export interface Surroundings {
  readonly env: ProcessEnv;
  readonly homes: Homes;
  readonly installation: Installation;
}

export interface Scene extends Surroundings {
  /** Or why it does not load. */
  readonly config: Config | string;
  readonly layers: readonly Layer[];
  readonly thread: RolloutFile | undefined;
  /** Also shortens the user's home folder to `~`. */
  readonly redact: Redact;
}

export function sceneOf(
  around: Surroundings,
  readConfig: () => Config,
  thread: RolloutFile | undefined,
): Scene {
  const { env, homes, installation } = around;
  const folders = [...new Set([homes.codex, homes.tiro])];
  const config = orProblem(readConfig);
  // Whichever profile or flags are in force now, the thread may have run with the keys in these.
  const userLayers = folders
    .map((folder) => orProblem(() => readLayer("user", join(folder, CONFIG_FILE), env)))
    .filter((layer) => typeof layer === "object");
  const layers = typeof config === "string" ? userLayers : config.layers;
  if (readSettings(Settings, layers).feedback?.enabled === false)
    throw new TiroError("feedback.enabled is false in the config, so no bundle is made.");

  const tables = [...layers, ...userLayers].map((layer) => layer.table);
  const withoutSecrets = redactorFor({ env, tables, homes: folders });
  const withoutHome = homeShortener(userFolder(env));
  const redact: Redact = (text) => withoutHome(withoutSecrets(text));
  return { env, homes, installation, config, layers, thread, redact };
}

function homeShortener(folder: string): Redact {
  const home = folder.replace(/[\\/]+$/, "");
  // A container's user often has `/`, which names nobody and is part of every path.
  if (home === "") return (text) => text;
  const pattern = new RegExp(`${home.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![\\w.-])`, "g");
  return (text) => text.replace(pattern, "~");
}

function orProblem<Value>(read: () => Value): Value | string {
  try {
    return read();
  } catch (error) {
    return describeError(error);
  }
}
