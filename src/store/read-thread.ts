// A stored thread as turns and items. It takes no lock, so it can read a thread that is running.
import * as v from "valibot";
import type { Homes } from "../config/config.ts";
import type { TurnError } from "../protocol/events.ts";
import type { StoredThread, StoredTurn } from "../protocol/stored-threads.ts";
import { itemWithImagesLoaded } from "./blobs.ts";
import { itemsFromHistory } from "./history-items.ts";
import { requestIn, shownItem, showsItem } from "./line-items.ts";
import { describeThread } from "./list-threads.ts";
import { liveLines, startedTurnId } from "./live-lines.ts";
import { readPast } from "./past.ts";
import { lastTurnOf, totalUsage } from "./replay.ts";
import type { RolloutFile } from "./rollout-files.ts";
import type { StoredLine } from "./rollout-format.ts";
import { whole } from "./rollout-reader.ts";
import { openThreadIds } from "./thread-lock.ts";

const TaskSchema = v.fallback(v.picklist(["regular", "compact", "shell", "review"]), "regular");
const ErrorSchema = v.object({ message: v.string() });

interface TurnLines {
  readonly id: string;
  /** Undefined in an old rollout, which does not mark its turns. */
  readonly start?: StoredLine;
  readonly lines: StoredLine[];
}

export function readThread(homes: Homes, file: RolloutFile): StoredThread {
  const isOpen = openThreadIds(homes.tiro).has(file.id);
  const warnings: string[] = [];
  const { lines } = readPast(file, homes, warnings);
  const summary = describeThread(homes, file);
  const groups = groupByTurn(liveLines(lines));
  const turns = groups.map((group) => {
    const turn = turnOf(group, summary.cwd, isOpen && group === groups.at(-1));
    return { ...turn, items: turn.items.map((item) => itemWithImagesLoaded(item, homes.tiro, warnings)) };
  });
  const model = lastTurnOf(lines)?.model ?? null;
  return { summary, turns, model, usage: totalUsage(lines), warnings: [...new Set(warnings)] };
}

function groupByTurn(lines: readonly StoredLine[]): TurnLines[] {
  const turns = new Map<unknown, TurnLines>();
  let current: TurnLines | undefined;
  for (const stored of lines) {
    const line = showsItem(stored) ? whole(stored) : stored;
    const startedId = startedTurnId(line);
    if (startedId !== undefined) current = { id: startedId, start: line, lines: [] };
    else if (!current?.start && requestIn(line)) current = { id: `turn-${turns.size + 1}`, lines: [] };
    if (current) turns.set(current.id, current);
    // A command can end after its turn has. If that turn was rewound, so is the command.
    turns.get(turnNamedBy(line) ?? current?.id)?.lines.push(line);
  }
  return [...turns.values()];
}

function turnNamedBy(line: StoredLine): unknown {
  return showsItem(line) ? (line.payload.turnId ?? line.payload.turn_id) : undefined;
}

function turnOf({ id, start, lines }: TurnLines, cwd: string, mayBeRunning: boolean): StoredTurn {
  const end = lines.find(({ type, payload }) => type === "event_msg" && isEnding(payload.type));
  const error = isTurnError(end?.payload.error) ? end.payload.error : null;
  const shown = lines.flatMap((line) => shownItem(line) ?? []);
  const task = v.parse(TaskSchema, start?.payload.tiro_task);
  const storesItems =
    task !== "regular" || shown.some(({ type }) => type !== "agentMessage") || lines.some(isOwnItem);
  const unended = mayBeRunning ? "inProgress" : "interrupted";
  return {
    id,
    task,
    status: start && !end ? unended : statusOf(end, error),
    error,
    startedAt: timeOf(lines[0]),
    completedAt: timeOf(start ? end : lines.at(-1)),
    items: storesItems ? shown : itemsFromHistory(lines, id, cwd),
  };
}

function isOwnItem({ type }: StoredLine): boolean {
  return type === "tiro_item";
}

function isEnding(type: unknown): boolean {
  return type === "task_complete" || type === "turn_aborted";
}

function isTurnError(value: unknown): value is TurnError {
  return v.is(ErrorSchema, value);
}

function statusOf(end: StoredLine | undefined, error: TurnError | null): StoredTurn["status"] {
  if (end?.payload.type === "turn_aborted") return "interrupted";
  return error ? "failed" : "completed";
}

function timeOf(line: StoredLine | undefined): number | null {
  return (line && Date.parse(String(whole(line).timestamp))) || null;
}
