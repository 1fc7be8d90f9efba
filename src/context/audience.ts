import type { ModelInfo } from "../model/model.ts";
import type { Reporter } from "../protocol/reporter.ts";

/** The model that the user's attachments are for, and who hears what became of them. */
export interface Audience extends Pick<Reporter, "decide" | "warn"> {
  readonly model: ModelInfo;
}
