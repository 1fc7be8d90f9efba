// The switches in `[features]`. None is on trial.
import * as v from "valibot";
import { FEATURE_DEFAULTS, isFeatureOn, OLDER_FEATURE_NAMES } from "../../../config/features.ts";
import { originOf } from "../../../config/layer.ts";
import type { ConfigRequest } from "../../../protocol/requests.ts";
import { configWith } from "../codex/overrides.ts";
import { type Methods, maybeText, method, Paged } from "./method.ts";
import { pageOf } from "./paging.ts";

export const FEATURE_METHODS: Methods = {
  "experimentalFeature/list": method(v.object({ ...Paged.entries, threadId: maybeText }), (params, call) => {
    const cwd = call.threads.find(params.threadId ?? "")?.handle.info.cwd;
    const { layers } = call.engine.readConfig(configWith(call.config, { cwd }));
    const { data, nextCursor } = pageOf(Object.entries(FEATURE_DEFAULTS), ([name]) => name, params);
    const texts = { displayName: null, description: null, announcement: null };
    const features = data.map(([name, defaultEnabled]) => ({
      name,
      stage: "stable",
      ...texts,
      enabled: isFeatureOn(name, layers),
      defaultEnabled,
    }));
    return { data: features, nextCursor };
  }),

  // It takes the place of a default, never of the user's word. The result lists what was set.
  "experimentalFeature/enablement/set": method(
    v.object({ enablement: v.record(v.string(), v.boolean()) }),
    ({ enablement }, { engine, server, featureSwitches }) => {
      const { layers } = engine.readConfig(server.config);
      const isOpen = (name: string): boolean =>
        [name, OLDER_FEATURE_NAMES.get(name) ?? name].every((key) => !originOf(layers, ["features", key]));
      const taken = Object.entries(enablement).filter(
        ([name]) => Object.hasOwn(FEATURE_DEFAULTS, name) && isOpen(name),
      );
      for (const [name, isOn] of taken) featureSwitches.set(name, isOn);
      return { enablement: Object.fromEntries(taken) };
    },
  ),
};

export function withSwitches(config: ConfigRequest, switches: ReadonlyMap<string, boolean>): ConfigRequest {
  const settings = [...switches].map(([name, isOn]) => `features.${name}=${isOn}`);
  return { ...config, overrides: [...settings, ...(config.overrides ?? [])] };
}
