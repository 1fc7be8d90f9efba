import { isDeepStrictEqual } from "node:util";
import { TiroError } from "../base/errors.ts";
import type { Config, ConfigOptions } from "../config/config.ts";
import { loadConfig } from "../config/load-config.ts";
import { readSettings, table, text } from "../config/schema.ts";
import type { Model } from "../model/model.ts";
import type { Mode, SettingsChange } from "../protocol/thread-requests.ts";
import type { Host } from "./host.ts";
import { openThreadModel } from "./open-thread-model.ts";
import { readOnlyConfig } from "./read-only.ts";
import { type Attendance, openRig, type Rig } from "./rig.ts";

const PlanSettingsSchema = table(() => ({ plan_mode_reasoning_effort: text }));

/** What a step works with. It captures them when it starts. */
export interface StepSettings {
  /** With the thread's own permissions. In plan mode the rig and its sites have narrower ones. */
  readonly config: Config;
  readonly model: Model;
  readonly rig: Rig;
  readonly mode: Mode;
  readonly warnings: readonly string[];
}

/** A thread's settings. A change waits until it is adopted, which happens only between steps. */
export class Settings {
  readonly #host: Host;
  readonly #attendance: Attendance;
  /** An earlier rig may still have commands running, so all stay open with the thread. */
  readonly #rigs = new Set<Rig>();
  /** The rigs for the present permissions, so that what was granted outlasts a spell in plan mode. */
  #rigOfMode: Partial<Record<Mode["name"], Rig>>;
  #current: StepSettings;
  #next: StepSettings | undefined;

  static async open(host: Host, config: Config, attendance: Attendance): Promise<Settings> {
    const rig = await openRig(host, config, attendance);
    try {
      const { model, warnings } = await openThreadModel(config.model, host.env, rig.confinement);
      const all = [...config.warnings, ...warnings, ...rig.warnings];
      return new Settings(host, attendance, { config, model, rig, mode: { name: "default" }, warnings: all });
    } catch (error) {
      await rig.close();
      throw error;
    }
  }

  private constructor(host: Host, attendance: Attendance, first: StepSettings) {
    this.#host = host;
    this.#attendance = attendance;
    this.#current = first;
    this.#rigs.add(first.rig);
    this.#rigOfMode = { default: first.rig };
  }

  get current(): StepSettings {
    return this.#current;
  }

  /** What the next step will have. */
  get upcoming(): StepSettings {
    return this.#next ?? this.#current;
  }

  /** Throws, and changes nothing, if the new settings cannot be used. */
  async change(change: SettingsChange, isMidTurn: boolean): Promise<void> {
    const base = this.upcoming;
    const mode = change.mode ?? base.mode;
    const config = withEffortOf(mode, changedConfig(base, change));
    if (isMidTurn) checkReviewerStays(base.config, config, change);

    const keepsRigs = isDeepStrictEqual(permissionsOf(config), permissionsOf(base.config));
    const rigOfMode = keepsRigs ? this.#rigOfMode : {};
    const inForce = mode.name === "plan" ? readOnlyConfig(config) : config;
    const rig = rigOfMode[mode.name] ?? (await openRig(this.#host, inForce, this.#attendance));
    this.#rigs.add(rig);
    const opened = isDeepStrictEqual(config.model, base.config.model)
      ? { model: base.model, warnings: [] }
      : await openThreadModel(config.model, this.#host.env, rig.confinement);

    const superseded = this.#next?.model;
    if (superseded !== opened.model && superseded !== this.#current.model) superseded?.close();
    const warnings = [...config.warnings, ...opened.warnings, ...rig.warnings];
    this.#next = { config, model: opened.model, rig, mode, warnings };
    this.#rigOfMode = { ...rigOfMode, [mode.name]: rig };
  }

  /** Puts the waiting change in force. Returns the settings that it replaced, if there was one. */
  adopt(): StepSettings | undefined {
    if (!this.#next) return undefined;
    const previous = this.#current;
    this.#current = this.#next;
    this.#next = undefined;
    if (previous.model !== this.#current.model) previous.model.close();
    return previous;
  }

  async close(): Promise<void> {
    this.adopt();
    for (const rig of this.#rigs) await rig.close();
    this.#current.model.close();
  }
}

function changedConfig({ config, model }: StepSettings, change: SettingsChange): Config {
  const { settings = {}, cwd, addedEnvironment } = change;
  const { options } = config;
  const namesAnotherModel =
    (settings.model ?? model.info.slug) !== model.info.slug ||
    (settings.model_provider ?? config.model.provider.id) !== config.model.provider.id;
  const { model: _slug, model_provider: _provider, ...otherSettings } = settings;
  // Only the user's word takes a thread to another provider, and not a default.
  const keptProvider = "model_provider" in settings ? undefined : config.model.provider.id;
  const changed: ConfigOptions = {
    ...options,
    cwd: cwd ?? config.cwd,
    flags: { ...options.flags, ...(namesAnotherModel ? settings : otherSettings) },
    ...(addedEnvironment && { environments: [...config.environments.map(({ id }) => id), addedEnvironment] }),
    ...("sandbox_mode" in settings && { permissionProfile: undefined }),
    ...(namesAnotherModel && { local: false, oss: undefined, keptProvider }),
  };
  const read = loadConfig(changed);
  if (namesAnotherModel) return checkHasModel(read);

  // What was found on this machine, or fetched, when the thread opened.
  const { slug, provider, embedded, picked } = config.model;
  const found = { slug, provider, embedded, picked };
  return { ...read, model: withDefined({ ...read.model, ...found, search: undefined }, config.model) };
}

function withEffortOf({ name }: Mode, config: Config): Config {
  const effort =
    name === "plan" && readSettings(PlanSettingsSchema, config.layers).plan_mode_reasoning_effort;
  return effort ? { ...config, model: { ...config.model, reasoningEffort: effort } } : config;
}

function checkHasModel(config: Config): Config {
  if (config.model.search) throw new TiroError(`Name a model of ${config.model.provider.id} to go on with.`);
  return config;
}

/** Gives back `old` if the two differ only in keys that are undefined, so that the model is not opened again. */
function withDefined(model: Config["model"], old: Config["model"]): Config["model"] {
  const defined = (from: object): [string, unknown][] =>
    Object.entries(from)
      .filter(([, value]) => value !== undefined)
      .sort(([a], [b]) => a.localeCompare(b));
  return isDeepStrictEqual(defined(model), defined(old)) ? old : model;
}

function permissionsOf({ cwd, approvalPolicy, sandboxPolicy, permissions, environments }: Config): unknown[] {
  return [cwd, approvalPolicy, sandboxPolicy, permissions, environments];
}

/** Requirements can tie the reviewer to a model, and a switch of models must not loosen that unseen. */
function checkReviewerStays(before: Config, after: Config, { settings = {} }: SettingsChange): void {
  if (before.permissions.reviewer === after.permissions.reviewer || "approvals_reviewer" in settings) return;
  throw new TiroError("That would change who answers approvals. Try again when the turn has ended.");
}
