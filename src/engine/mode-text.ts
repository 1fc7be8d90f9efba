// Whose words tell the model how to work in its mode: the catalog's, the front end's or a feature's.
import { flag, orIgnored, readSettings, table } from "../config/schema.ts";
import { type Section, taggedSection } from "../context/sections.ts";
import type { ThreadRequest } from "../protocol/requests.ts";
import type { StepSettings } from "./settings.ts";

const ModeSettingsSchema = table(() => ({ include_collaboration_mode_instructions: orIgnored(flag) }));

/** `sections` are the features'. */
export function withModeText(
  sections: readonly Section[],
  { config, model, mode }: StepSettings,
  { isAttended, agent }: ThreadRequest,
): readonly Section[] {
  // The default mode is about working with somebody.
  const hasMode = mode.name !== "default" || (isAttended && !agent);
  const text = (hasMode && model.info.modeTexts?.[mode.name]) || mode.instructions;
  if (!text?.trim()) return sections;
  const isWanted =
    readSettings(ModeSettingsSchema, config.layers).include_collaboration_mode_instructions ?? true;
  const own = taggedSection("developer", "collaboration_mode", isWanted ? text : undefined);
  return [...sections.filter(({ marker }) => marker !== own.marker), own];
}
