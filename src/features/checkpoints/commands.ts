// `/diff`, `/undo` and `/redo` in an open thread.
import { TiroError } from "../../base/errors.ts";
import {
  describeConflicts,
  describeRestoration,
  type NumberedRestoration,
  warningsOf,
} from "../../protocol/checkpoints.ts";
import type { CommandResult } from "../../protocol/thread-requests.ts";
import type { ThreadTurns } from "./thread-turns.ts";

export async function diff(turns: ThreadTurns, argument: string): Promise<CommandResult> {
  const { turn } = parse(argument, /^(?<turn>[1-9]\d*)?$/, "/diff [TURN]");
  const { files, notes } = await turns.diff(turn);
  if (files.length === 0) return { type: "text", text: ["No changes to show.", ...notes].join("\n") };
  // Tools that read diffs pass over what comes before the first header.
  return { type: "diff", text: [...notes, files.map(({ text }) => text).join("")].join("\n") };
}

export async function undo(turns: ThreadTurns, argument: string): Promise<CommandResult> {
  const { turn, force } = parse(
    argument,
    /^(?<turn>[1-9]\d*)?\s*(?<force>--force)?$/,
    "/undo [TURN] [--force]",
  );
  return resultOf("undo", await turns.undo(turn, { force }));
}

export async function redo(turns: ThreadTurns, argument: string): Promise<CommandResult> {
  const { force } = parse(argument, /^(?<force>--force)?$/, "/redo [--force]");
  return resultOf("redo", await turns.redo({ force }));
}

function parse(argument: string, form: RegExp, usage: string): { turn: number | undefined; force: boolean } {
  const groups = form.exec(argument.trim())?.groups;
  if (!groups) throw new TiroError(`Write it as ${usage}. Turns are counted from 1.`);
  return {
    turn: groups.turn === undefined ? undefined : Number(groups.turn),
    force: groups.force !== undefined,
  };
}

function resultOf(direction: "undo" | "redo", result: NumberedRestoration): CommandResult {
  if (!result.isDone) throw new TiroError(describeConflicts(result));
  return { type: "text", text: [describeRestoration(direction, result), ...warningsOf(result)].join("\n") };
}
