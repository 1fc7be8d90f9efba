import type { Config } from "../config/config.ts";
import type { ModelInfo } from "../model/model.ts";

/** From its heading to the next of the same level. */
const PERSONALITY = /^# Personality\r?$.*?(?=^# |$(?!.))/ms;

/** What the catalog gives a model as its base instructions, unless the user's own hold for every model. */
export function ownInstructions({ instructions }: Config, model: ModelInfo): string | undefined {
  if (instructions.base !== undefined) return undefined;
  if (instructions.includePersonality) return model.instructions;
  return model.instructions?.replace(PERSONALITY, "") || undefined;
}
