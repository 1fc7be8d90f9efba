import type { Config } from "../config/config.ts";
import type { ModelInfo } from "../model/model.ts";

/** What the catalog gives a model as its base instructions, unless the user's own hold for every model. */
export function ownInstructions({ instructions }: Config, model: ModelInfo): string | undefined {
  return instructions.base === undefined ? model.instructions : undefined;
}
