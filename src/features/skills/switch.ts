// Turns a skill on or off in Tiro's config.
import { isAbsolute, join } from "node:path";
import type { Config } from "../../config/config.ts";
import { CONFIG_FILE } from "../../config/homes.ts";
import { readLayer } from "../../config/layer.ts";
import { writeSettings } from "../../config/write-settings.ts";
import { SWITCHES_KEY, switchesIn } from "./settings.ts";

/** `skill` is a name or an absolute path. */
export async function saveSwitch({ homes, options }: Config, skill: string, enabled: boolean): Promise<void> {
  const layer = readLayer("user", join(homes.tiro, CONFIG_FILE), options.env);
  const key = isAbsolute(skill) ? "path" : "name";
  const others = (layer ? switchesIn(layer) : []).filter((entry) => entry[key] !== skill);
  await writeSettings(homes, [{ path: SWITCHES_KEY, value: [...others, { [key]: skill, enabled }] }]);
}
