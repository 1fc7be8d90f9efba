// What a turn has done so far, and how its last line tells of that.
import type { Event, TaskKind, TurnEnd } from "../../../protocol/events.ts";
import type { FileUpdate, PlanStep } from "../../../protocol/items.ts";
import type { TokenUsage } from "../../../protocol/usage.ts";
import { cost, duration, plural, shortPath, tokens } from "../format.ts";
import { dotted, hang, safeLine } from "../layout.ts";
import { dim, yellow } from "../style.ts";
import type { Cell } from "./cell.ts";
import { countsOf } from "./diff.ts";
import { diffOf, type FileDiff, parseDiff } from "./parse-diff.ts";

const NAMED_FILES = 5;

export interface TurnProgress {
  readonly id: string;
  readonly startedAt: number;
  task: TaskKind;
  /** The patches that were applied. */
  readonly changes: FileUpdate[];
  /** Everything that changed, also through commands, if the thread keeps checkpoints. */
  diff?: string;
  usage?: TokenUsage;
  plan?: readonly PlanStep[];
  /** What a running hook says that it is doing. */
  status?: string | null;
  retryCause?: string;
  isInterrupting?: boolean;
}

export function trackTurn(turn: TurnProgress, event: Event): void {
  if (event.type === "tokenUsage") turn.usage = event.turn;
  if (event.type === "retrying") turn.retryCause = event.cause;
  if (event.type === "turnDiff") turn.diff = event.diff;
  if (event.type === "hookRun") turn.status = event.run.status === "running" ? event.run.statusMessage : null;
  if (event.type === "planUpdated") turn.plan = event.plan;
}

export function turnSummary(turn: TurnProgress, end: TurnEnd, cwd: string): Cell {
  const files =
    turn.diff === undefined ? turn.changes.map((change) => relativeDiff(change, cwd)) : parseDiff(turn.diff);
  const names = [...new Set(files.map(({ path }) => safeLine(path)))];
  const listed = names.length > NAMED_FILES ? plural(names.length, "file") : names.join(", ");
  const used = turn.usage && turn.usage.inputTokens - turn.usage.cachedInputTokens + turn.usage.outputTokens;
  const text = dotted([
    end.status === "interrupted" && yellow("Interrupted"),
    names.length > 0 && `${dim("Changed")} ${listed} ${countsOf(files)}`.trimEnd(),
    dim(duration(performance.now() - turn.startedAt)),
    dim(cost(turn.usage?.costUsd) ?? (used ? `${tokens(used)} tokens` : "")),
  ]);
  return ({ width }) => hang(dim("─ "), text, width);
}

function relativeDiff(change: FileUpdate, cwd: string): FileDiff {
  return { ...diffOf(change), path: shortPath(change.path, cwd) };
}
