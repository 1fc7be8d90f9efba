// A rollout is JSONL in Codex's line format, plus the `tiro_*` line types. docs/threads.md describes it.
import * as v from "valibot";
import type { Decision } from "../protocol/decisions.ts";
import type { Item } from "../protocol/items.ts";
import type { TokenUsage } from "../protocol/usage.ts";

export const ROLLOUT_FORMAT = 1;
export const MAX_FORK_DEPTH = 100;

export const LINE_TYPES: ReadonlySet<string> = new Set([
  ...["session_meta", "response_item", "turn_context", "event_msg", "compacted"],
  ...["tiro_state", "tiro_item", "tiro_decision"],
  // Codex's own, for which Tiro has no use.
  ...["world_state", "token_usage_record", "retained_context"],
  ...["inter_agent_communication", "inter_agent_communication_metadata"],
]);

/** Fields that Tiro has no use for are kept, so that a copy of a thread loses nothing. */
export const SessionMetaSchema = v.looseObject({
  id: v.pipe(v.string(), v.uuid()),
  cwd: v.string(),
  /** Absent in Codex's rollouts. */
  tiro_format: v.optional(v.number()),
  /** In a copy of a Codex thread, how long the original was. */
  tiro_copied_bytes: v.optional(v.number()),
  source: v.optional(v.unknown()),
  base_instructions: v.nullish(v.looseObject({ text: v.string() })),
  /** A fork by Codex holds none of its parent's lines, only this pointer to them. */
  history_base: v.nullish(v.object({ thread_id: v.string(), end_ordinal_exclusive: v.number() })),
});

export type SessionMeta = v.InferOutput<typeof SessionMetaSchema>;

export type RolloutRecord =
  | { readonly type: "session_meta"; readonly payload: SessionMeta }
  | { readonly type: "response_item" | "turn_context" | "event_msg" | "compacted"; readonly payload: object }
  | { readonly type: "tiro_state"; readonly payload: { readonly key: string; readonly value: unknown } }
  | { readonly type: "tiro_item"; readonly payload: { readonly turnId: string; readonly item: Item } }
  | { readonly type: "tiro_decision"; readonly payload: Decision };

/** A line as it was read: any type, from any writer. */
export interface StoredLine {
  readonly timestamp?: unknown;
  readonly ordinal?: unknown;
  readonly type: string;
  readonly payload: Readonly<Record<string, unknown>>;
  /** Set if the payload is only an outline. */
  readonly storedAt?: { readonly path: string; readonly offset: number; readonly length: number };
}

export function isCompaction({ type, payload }: StoredLine): boolean {
  return type === "compacted" && Array.isArray(payload.replacement_history);
}

export function serialise(record: RolloutRecord): string {
  return `${JSON.stringify({ timestamp: new Date().toISOString(), ...record })}\n`;
}

const count = v.optional(v.number(), 0);

export const StoredUsageSchema = v.pipe(
  v.object({
    input_tokens: count,
    cached_input_tokens: count,
    cache_write_input_tokens: count,
    output_tokens: count,
    reasoning_output_tokens: count,
    tiro_cost_usd: v.optional(v.number()),
  }),
  v.transform(
    (usage): TokenUsage => ({
      inputTokens: usage.input_tokens,
      cachedInputTokens: usage.cached_input_tokens,
      cacheWriteInputTokens: usage.cache_write_input_tokens,
      outputTokens: usage.output_tokens,
      reasoningOutputTokens: usage.reasoning_output_tokens,
      costUsd: usage.tiro_cost_usd,
    }),
  ),
);
