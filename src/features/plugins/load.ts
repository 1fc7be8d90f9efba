// The plugins that the config turns on.
import { describeError, TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import type { Warn } from "../../config/layer.ts";
import type { Plugin } from "../../engine/plugin.ts";
import { checkAllowed } from "./allowed-sources.ts";
import { openPlugin } from "./open-plugin.ts";
import { configuredNames, marketplaceSettings, parseId, pluginSettings } from "./settings.ts";
import { findCopy } from "./store.ts";

export function loadEnabled(config: Config, warn: Warn): Plugin[] {
  return configuredNames(config, "plugins").flatMap((written) => {
    try {
      if (pluginSettings(config, written)?.enabled === false) return [];
      const id = parseId(written);
      checkAllowed(config, marketplaceSettings(config, id.marketplace));
      const copy = findCopy(config.homes, id);
      if (!copy) throw new TiroError(`It is not installed. Run: tiro plugin add ${id.id}`);
      return openPlugin(id, copy, config, warn);
    } catch (error) {
      warn(`The plugin ${written} is left out. ${describeError(error)}`);
      return [];
    }
  });
}
