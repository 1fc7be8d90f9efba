import { type Arguments, UsageError } from "../cli/arguments.ts";

export function turnNumber(args: Arguments, flag: "turn" | "to-turn"): number | undefined {
  const given = args.value(flag);
  if (given === undefined) return undefined;
  if (/^[1-9]\d{0,8}$/.test(given)) return Number(given);
  throw new UsageError(`--${flag} takes a turn's number, counted from 1; "${given}" is not one.`);
}
