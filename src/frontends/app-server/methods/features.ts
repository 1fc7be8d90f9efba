// The switches in `[features]`. None is on trial.
import * as v from "valibot";
import { FEATURE_DEFAULTS, isFeatureOn, OLDER_FEATURE_NAMES } from "../../../config/features.ts";
import { configWith } from "../codex/overrides.ts";
import { type Methods, maybeText, method, Paged } from "./method.ts";
import { pageOf } from "./paging.ts";

/** Editors set switches unasked, so none of these guards anything, or lets a command reach further. */
const SWITCHABLE = [
  "async_compaction",
  "code_mode",
  "current_time_reminder",
  "default_mode_request_user_input",
  "fast_mode",
  "goals",
  "image_generation",
  "memories",
  "multi_agent",
  "multi_agent_v2",
  "realtime_conversation",
  "recommended_plugins",
  "send_message_to_user_async",
  "sleep_tool",
  "view_image",
];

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

  // It takes the place of a default, never of the user's word. The result lists what was taken.
  "experimentalFeature/enablement/set": method(
    v.object({ enablement: v.record(v.string(), v.boolean()) }),
    ({ enablement }, { featureSwitches }) => {
      const taken = Object.entries(enablement).filter(([name]) => SWITCHABLE.includes(name));
      // A present name beats an older one in any layer, so under the older name it yields to both.
      for (const [name, isOn] of taken) featureSwitches.set(OLDER_FEATURE_NAMES.get(name) ?? name, isOn);
      return { enablement: Object.fromEntries(taken) };
    },
  ),
};
