// What a resumed or forked thread keeps from its last turn, unless the front end says otherwise.
import { TiroError } from "../base/errors.ts";
import { BUILT_IN_PROVIDERS } from "../config/built-in-providers.ts";
import type { Config, ConfigOptions } from "../config/config.ts";
import { loadConfig } from "../config/load-config.ts";
import { SANDBOX_MODES } from "../protocol/policies.ts";
import type { ThreadRequest } from "../protocol/requests.ts";
import type { LastTurn } from "../store/replay.ts";
import type { FormerModel } from "./compaction/state.ts";

const WIDTHS = new Map<string | undefined, number>([
  ["read-only", 0],
  ["workspace-write", 1],
]);
const LOCAL_PROVIDERS = ["local", ...BUILT_IN_PROVIDERS.filter(({ isLocal }) => isLocal).map(({ id }) => id)];

export function isLocalProvider(id: string | undefined): boolean {
  return LOCAL_PROVIDERS.includes(id ?? "");
}

export function formerModel(model: string, provider: string | undefined, config: Config): FormerModel {
  return {
    slug: model,
    provider: provider ?? config.model.provider.id,
    config() {
      if (isLocalProvider(config.model.provider.id) && !isLocalProvider(provider))
        throw new TiroError("This run stays on this machine.");
      const flags = { ...config.options.flags, model, model_provider: provider ?? config.model.provider.id };
      return loadConfig({ ...config.options, flags, local: false, oss: undefined }).model;
    },
  };
}

/** The config, with the last turn's sandbox if going on would widen that unasked. */
export function carriedOver(config: Config, last: LastTurn, request: ThreadRequest): Config {
  checkStaysLocal(last, config);
  const { options } = config;
  const choosesSandbox =
    request.mayWiden ||
    options.permissionProfile !== undefined ||
    sets(options, "sandbox_mode", "default_permissions");
  const isNarrower = widthOf(last.sandboxMode) < widthOf(SANDBOX_MODES[config.sandboxPolicy.type]);
  if (choosesSandbox || !isNarrower) return config;
  const flags = { ...options.flags, sandbox_mode: last.sandboxMode };
  return { ...loadConfig({ ...options, flags }), model: config.model };
}

/** A forgotten flag must not send a provider what has never left this machine. */
function checkStaysLocal(last: LastTurn, { model: { provider }, options }: Config): void {
  const choosesModel = options.local || options.oss || sets(options, "model", "model_provider");
  if (!isLocalProvider(last.provider) || isLocalProvider(provider.id) || choosesModel) return;
  const flag = last.provider === "local" ? "--local" : `-m ${last.provider}/MODEL`;
  throw new TiroError(
    `This thread last ran on this machine. Add ${flag} to go on so, or -m MODEL to send it to ${provider.id}.`,
  );
}

function sets({ profile, flags = {}, overrides = [] }: ConfigOptions, ...keys: string[]): boolean {
  const overridden = overrides.map((setting) => setting.split("=", 1).join().trim());
  return profile !== undefined || keys.some((key) => flags[key] !== undefined || overridden.includes(key));
}

function widthOf(mode: string | undefined): number {
  return WIDTHS.get(mode) ?? Number.POSITIVE_INFINITY;
}
