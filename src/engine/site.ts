// One of the environments in which a thread works, with the gate that guards it.
import * as v from "valibot";
import type { Config } from "../config/config.ts";
import { LOCAL } from "../config/environments.ts";
import { loadConfig } from "../config/load-config.ts";
import type { Environment } from "../environment/environment.ts";
import type { Confinement } from "../sandbox/confinement.ts";

const STATE_KEY = "environments";
const StoredSchema = v.object({ version: v.literal(1), ids: v.array(v.string()) });

export interface Site {
  /** The thread's config as it holds on that machine: its `cwd`, project, homes and paths are that machine's. */
  readonly config: Config;
  readonly environment: Environment;
  /** Without what has been granted since. */
  readonly confinement: Confinement | undefined;
}

/** A forgotten flag must not move a stored thread's work to another machine. */
export function withStoredEnvironments(config: Config, state: ReadonlyMap<string, unknown>): Config {
  const ids = storedIds(state.get(STATE_KEY));
  if (config.options.environments?.length || ids.join() === LOCAL) return config;
  return { ...loadConfig({ ...config.options, environments: ids }), model: config.model };
}

interface StateKeeper {
  readState(key: string): unknown;
  saveState(key: string, value: unknown): void;
}

export function storeEnvironments({ environments }: Config, recorder: StateKeeper): void {
  const ids = environments.map(({ id }) => id);
  if (ids.join() !== storedIds(recorder.readState(STATE_KEY)).join())
    recorder.saveState(STATE_KEY, { version: 1, ids });
}

function storedIds(stored: unknown): string[] {
  return v.is(StoredSchema, stored) ? stored.ids : [LOCAL];
}
