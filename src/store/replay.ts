import * as v from "valibot";
import type { HistoryEntry } from "../protocol/history.ts";
import { parseHistoryEntry } from "../protocol/history-schema.ts";
import { pathsChangedBy } from "../protocol/items.ts";
import { NO_USAGE, type TokenUsage } from "../protocol/usage.ts";
import { PatchSchema } from "./item-schema.ts";
import { liveLines, startedTurnId } from "./live-lines.ts";
import { isCompaction, type StoredLine, StoredUsageSchema } from "./rollout-format.ts";
import { isFileChange, whole } from "./rollout-reader.ts";

/** The server's last count of the prompt, and how many entries the history has gained since. */
export interface Measurement {
  readonly tokens: number;
  readonly entriesSince: number;
}

/** How a stored thread last ran. */
export interface LastTurn {
  readonly model: string | undefined;
  readonly provider: string | undefined;
  readonly sandboxMode: string | undefined;
}

/** Where a stored thread left off. */
export interface ThreadState {
  readonly history: readonly HistoryEntry[];
  /** With what the rewound turns cost. */
  readonly usage: TokenUsage;
  readonly measurement: Measurement | undefined;
  readonly lastTurn: LastTurn | undefined;
  readonly turnIds: readonly string[];
  readonly patchedPaths: readonly string[];
  readonly featureState: ReadonlyMap<string, unknown>;
  /** How many history items had a shape that Tiro cannot read. */
  readonly unreadableItems: number;
}

const TotalSchema = v.object({ info: v.object({ total_token_usage: StoredUsageSchema }) });
const LastSchema = v.object({ info: v.object({ last_token_usage: StoredUsageSchema }) });
const TurnContextSchema = v.object({
  model: v.optional(v.string()),
  model_provider: v.optional(v.string()),
  sandbox_policy: v.optional(v.object({ type: v.string() })),
});

export function replay(allLines: readonly StoredLine[]): ThreadState {
  const lines = liveLines(allLines);
  const start = lines.findLastIndex(isCompaction);
  const inWindow = lines.slice(start + 1);
  const replacement = payloadOf(lines[start])?.replacement_history;
  const items = [
    ...(Array.isArray(replacement) ? replacement : []),
    ...payloadsOf(inWindow, "response_item"),
  ];
  const history = items.flatMap((item) => parseHistoryEntry(item) ?? []);

  return {
    history,
    usage: totalUsage(allLines),
    measurement: measurementOf(inWindow),
    lastTurn: lastTurnOf(allLines),
    turnIds: lines.flatMap((line) => startedTurnId(line) ?? []),
    patchedPaths: lines.flatMap(pathsPatchedIn),
    featureState: new Map(
      payloadsOf(lines, "tiro_state").flatMap(({ key, value }) =>
        typeof key === "string" ? [[key, value]] : [],
      ),
    ),
    unreadableItems: items.length - history.length,
  };
}

export function totalUsage(lines: readonly StoredLine[]): TokenUsage {
  const count = v.safeParse(TotalSchema, payloadOf(lines.findLast(isTokenCount)));
  return count.success ? count.output.info.total_token_usage : NO_USAGE;
}

export function lastTurnOf(lines: readonly StoredLine[]): LastTurn | undefined {
  const context = payloadOf(lines.findLast(({ type }) => type === "turn_context"));
  if (!v.is(TurnContextSchema, context)) return undefined;
  return {
    model: context.model,
    provider: context.model_provider,
    sandboxMode: context.sandbox_policy?.type,
  };
}

function measurementOf(lines: readonly StoredLine[]): Measurement | undefined {
  const position = lines.findLastIndex(
    (line) => isTokenCount(line) && !whole(line).payload.tiro_side_request,
  );
  const count = v.safeParse(LastSchema, payloadOf(lines[position]));
  const last = count.success ? count.output.info.last_token_usage : NO_USAGE;
  if (last.inputTokens === 0) return undefined;
  const entriesSince = lines.slice(position).filter(({ type }) => type === "response_item").length;
  return { tokens: last.inputTokens + last.outputTokens, entriesSince };
}

function payloadsOf(lines: readonly StoredLine[], type: string): StoredLine["payload"][] {
  return lines.filter((line) => line.type === type).map((line) => whole(line).payload);
}

function payloadOf(line: StoredLine | undefined): StoredLine["payload"] | undefined {
  return line && whole(line).payload;
}

function pathsPatchedIn(line: StoredLine): string[] {
  if (line.type !== "tiro_item" || !isFileChange(line.payload)) return [];
  const { item } = whole(line).payload;
  return v.is(PatchSchema, item) ? pathsChangedBy(item) : [];
}

function isTokenCount({ payload }: StoredLine): boolean {
  return payload.type === "token_count" && Boolean(payload.info);
}
