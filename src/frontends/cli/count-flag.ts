import { type Arguments, UsageError } from "./arguments.ts";
import type { FlagName } from "./flags.ts";

/** The value of a flag that takes a whole number from 1. */
export function countFlag(args: Arguments, flag: FlagName, meaning = "a count"): number | undefined {
  const given = args.value(flag);
  if (given === undefined) return undefined;
  if (/^[1-9]\d*$/.test(given) && Number.isSafeInteger(Number(given))) return Number(given);
  throw new UsageError(`--${flag} takes ${meaning}; "${given}" is not one.`);
}

export function turnNumber(args: Arguments, flag: "turn" | "to-turn"): number | undefined {
  return countFlag(args, flag, "a turn's number, counted from 1");
}
