import { printableLine } from "../../base/printable.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";
import { printJsonLine } from "../terminal-text.ts";

export function print(args: Arguments, result: object, lines: readonly string[]): void {
  if (args.has("json")) printJsonLine(result);
  else process.stdout.write(lines.map((line) => `${printableLine(line)}\n`).join(""));
}

export function operand({ operands: [given], commandPath }: Arguments, what: string): string {
  if (given) return given;
  throw new UsageError(`tiro ${commandPath.join(" ")} needs ${what}.`);
}
