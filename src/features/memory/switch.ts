// All of memory that a thread loads while it is off.
import type { Layer } from "../../config/config.ts";
import { flag, readSettings, table } from "../../config/schema.ts";
import type { FeatureContext } from "../../engine/feature.ts";

export const STATE_KEY = "memory";
/** Models that were trained on Codex use the second. */
export const CITATION_TAGS = ["memory_citation", "oai-mem-citation"];

const Schema = table(() => ({ features: table(() => ({ memories: flag, memory_tool: flag })) }));

export function isMemoryOn(layers: readonly Layer[]): boolean {
  const { features } = readSettings(Schema, layers);
  return features?.memories ?? features?.memory_tool ?? false;
}

/** A thread that takes a turn with memory off is never read again. */
export function withdraw(context: FeatureContext): void {
  if (context.readState(STATE_KEY)) context.saveState(STATE_KEY, null);
}
