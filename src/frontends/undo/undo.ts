// `tiro undo` and `tiro redo`.
import { TiroError } from "../../base/errors.ts";
import {
  type CheckpointRequests,
  describeConflicts,
  describeRestoration,
  type NumberedRestoration,
  warningsOf,
} from "../../protocol/checkpoints.ts";
import type { Client } from "../../protocol/client.ts";
import type { Arguments } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { turnNumber } from "../cli/count-flag.ts";
import { threadQuery } from "../cli/thread-query.ts";
import { printJsonLine, printWarning } from "../terminal-text.ts";

export async function undo(args: Arguments, client: Client): Promise<number> {
  const toTurn = turnNumber(args, "to-turn");
  return report("undo", await client.request("undoTurns", { ...paramsOf(args), toTurn }), args);
}

export async function redo(args: Arguments, client: Client): Promise<number> {
  return report("redo", await client.request("redoTurns", paramsOf(args)), args);
}

function paramsOf(args: Arguments): CheckpointRequests["redoTurns"]["params"] {
  return {
    config: configRequest(args),
    query: threadQuery(args),
    force: args.has("force"),
    dryRun: args.has("dry-run"),
  };
}

function report(direction: "undo" | "redo", result: NumberedRestoration, args: Arguments): number {
  const isRefused = result.conflicts.length > 0 && !args.has("force");
  if (args.has("json")) printJsonLine(result);
  else if (!isRefused || args.has("dry-run")) {
    process.stdout.write(`${describeRestoration(direction, result)}\n`);
    warningsOf(result).forEach(printWarning);
  }
  if (isRefused) throw new TiroError(describeConflicts(result));
  return 0;
}
