// Puts a summary in the history's place, and tells the features and the front end.
import { uuidV7 } from "../../base/ids.ts";
import { keptMessages } from "../../context/compaction/kept-requests.ts";
import { isOpaqueSummary, isRequest } from "../../context/compaction/kinds.ts";
import type { HistoryEntry } from "../../protocol/history.ts";
import type { Reporter } from "../../protocol/reporter.ts";
import { isFromClient } from "../client-context.ts";
import type { ThreadParts } from "../thread-parts.ts";
import type { TurnContext } from "../turn-context.ts";
import type { WorldState } from "../world-state.ts";
import { newWindow } from "./new-window.ts";
import type { Room } from "./orders.ts";
import type { Summary } from "./state.ts";
import { storeSummaryWriter } from "./summary-writer.ts";

export interface Cause {
  readonly by: "code" | "user" | "model";
  readonly reason: string;
}

export interface Replacement {
  readonly summary: Summary;
  /** How many entries it stands for. */
  readonly length: number;
  readonly requests?: readonly HistoryEntry[];
}

interface Compaction extends Cause {
  readonly room: Room;
  obtain(): Promise<Replacement>;
}

/** The history stays as it is unless `obtain` succeeds. */
export async function replaceHistory(
  turn: TurnContext,
  world: WorldState,
  { by, reason, room, obtain }: Compaction,
): Promise<void> {
  const { parts, recorder, featureTurn } = turn;
  const trigger = by === "user" ? "manual" : "auto";
  for (const feature of parts.features) await feature.onCompaction?.("before", trigger, featureTurn);

  const item = { type: "contextCompaction", id: uuidV7() } as const;
  recorder.emit({ type: "itemStarted", item });
  const before = parts.window.used;
  let isReplaced = false;
  try {
    const { summary, length, requests } = await obtain();
    const { entries } = parts.history;
    const history = await newWindow(parts, world, {
      requests: requests ?? keptOf(entries.slice(0, length), room, parts),
      summary: summary.entry,
      tail: entries.slice(length),
      factLimit: room.fact,
    });
    noteCutRequests(entries, history, recorder);
    recorder.replaceHistory(history, summary.text);
    if (isOpaqueSummary(summary.entry)) storeSummaryWriter(parts);
    isReplaced = true;
  } finally {
    const status = isReplaced ? "completed" : "failed";
    recorder.emit({ type: "itemCompleted", item: { ...item, status, context: parts.window.usage } });
  }
  const subject = `${before} to about ${parts.window.used} tokens`;
  recorder.decide({ kind: "compaction", by, outcome: "compacted", subject, reason });
  for (const feature of parts.features) await feature.onCompaction?.("after", trigger, featureTurn);
}

export function keptOf(entries: readonly HistoryEntry[], room: Room, parts: ThreadParts): HistoryEntry[] {
  // Nobody can check what a provider's summary holds.
  const keepsAllDirections = parts.settings.current.config.compaction.isRemote;
  return keptMessages(entries, room.requests, { keepsAllDirections, isFromClient: isFromClient(parts) });
}

function noteCutRequests(
  before: readonly HistoryEntry[],
  after: readonly HistoryEntry[],
  report: Reporter,
): void {
  const kept = new Set(after);
  const cut = before.filter((entry) => isRequest(entry) && !kept.has(entry)).length;
  if (cut === 0) return;
  const subject = `${cut} of the user's requests`;
  const reason = "the new window has no room for them whole";
  report.decide({ kind: "compaction", by: "code", outcome: "trimmed", subject, reason });
}
