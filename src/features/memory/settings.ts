import * as v from "valibot";
import type { Layer } from "../../config/config.ts";
import { filledText, flag, oneOf, orIgnored, readSettings, table, wholeNumber } from "../../config/schema.ts";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

const Schema = table(() => ({
  memories: table(() => ({
    generate_memories: flag,
    use_memories: flag,
    dedicated_tools: flag,
    version: oneOf(["v1", "v2"]),
    disable_on_external_context: flag,
    no_memories_if_mcp_or_web_search: flag,
    extract_model: filledText,
    consolidation_model: filledText,
    max_rollouts_per_startup: wholeNumber(0),
    max_rollout_age_days: wholeNumber(0),
    min_rollout_idle_hours: wholeNumber(0),
    max_unused_days: wholeNumber(0),
    min_rate_limit_remaining_percent: orIgnored(v.number()),
    max_raw_memories_for_consolidation: wholeNumber(1),
  })),
}));

export interface MemorySettings {
  readonly generates: boolean;
  readonly uses: boolean;
  readonly hasReadTools: boolean;
  readonly version: "v1" | "v2";
  readonly excludesTainted: boolean;
  readonly extractModel: string | undefined;
  readonly consolidationModel: string | undefined;
  readonly maxThreadsPerRun: number;
  readonly maxAgeMs: number;
  readonly minIdleMs: number;
  readonly maxUnusedMs: number;
  readonly maxConsolidated: number;
  readonly minHeadroomPercent: number;
}

export function memorySettings(layers: readonly Layer[]): MemorySettings {
  const { memories: given = {} } = readSettings(Schema, layers);
  return {
    generates: given.generate_memories ?? true,
    uses: given.use_memories ?? true,
    hasReadTools: given.dedicated_tools ?? false,
    version: given.version ?? "v1",
    excludesTainted: given.disable_on_external_context ?? given.no_memories_if_mcp_or_web_search ?? false,
    extractModel: given.extract_model,
    consolidationModel: given.consolidation_model,
    maxThreadsPerRun: given.max_rollouts_per_startup ?? 2,
    maxAgeMs: (given.max_rollout_age_days ?? 10) * DAY_MS,
    minIdleMs: (given.min_rollout_idle_hours ?? 6) * HOUR_MS,
    maxUnusedMs: (given.max_unused_days ?? 30) * DAY_MS,
    maxConsolidated: given.max_raw_memories_for_consolidation ?? 256,
    minHeadroomPercent: given.min_rate_limit_remaining_percent ?? 25,
  };
}
