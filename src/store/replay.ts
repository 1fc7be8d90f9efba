import * as v from "valibot";
import type { HistoryEntry } from "../protocol/history.ts";
import { parseHistoryEntry } from "../protocol/history-schema.ts";
import { NO_USAGE, type TokenUsage } from "../protocol/usage.ts";
import { type StoredLine, StoredUsageSchema } from "./rollout-format.ts";

/** Where a stored thread left off. */
export interface ThreadState {
  readonly history: readonly HistoryEntry[];
  readonly usage: TokenUsage;
  readonly lastModel: string | undefined;
  /** How many history items had a shape that Tiro cannot read. */
  readonly unreadableItems: number;
}

const TokenCountSchema = v.object({ info: v.object({ total_token_usage: StoredUsageSchema }) });

export function replay(lines: readonly StoredLine[]): ThreadState {
  let items: unknown[] = [];
  for (const { type, payload } of lines) {
    if (type === "response_item") items.push(payload);
    if (type === "compacted" && Array.isArray(payload.replacement_history))
      items = [...payload.replacement_history];
  }
  const history = items.flatMap((item) => parseHistoryEntry(item) ?? []);

  const lastCount = lines.findLast(({ payload }) => payload.type === "token_count" && payload.info);
  const count = v.safeParse(TokenCountSchema, lastCount?.payload);
  const model = lines.findLast((line) => line.type === "turn_context")?.payload.model;
  return {
    history,
    usage: count.success ? count.output.info.total_token_usage : NO_USAGE,
    lastModel: typeof model === "string" ? model : undefined,
    unreadableItems: items.length - history.length,
  };
}
