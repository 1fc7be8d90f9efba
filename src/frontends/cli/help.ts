import type { Command } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import type { Flag } from "./flag.ts";
import { FLAGS, type FlagName } from "./flags.ts";

const LEFT_COLUMN = 34;

export function helpText(command: Command): string {
  const { path, usage, summary } = command;
  const below = COMMANDS.filter(
    (other) => other !== command && path.every((word, i) => other.path[i] === word),
  );
  const flags: FlagName[] = [...command.flags, "help", "version"];
  const sections = [
    summary,
    `Usage: ${["tiro", ...path].join(" ")} [FLAGS] ${usage}${path.length > 0 ? "" : "\n       tiro COMMAND [FLAGS]"}`,
    below.length > 0 &&
      `Commands:\n${below.map((other) => row(other.path.join(" "), other.summary)).join("\n")}`,
    `Flags:\n${flags.flatMap((name) => flagRow(name, FLAGS[name])).join("\n")}`,
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

function flagRow(name: string, { help, short, value }: Flag): string[] {
  if (!help) return [];
  const choices = typeof value === "object" ? `\n${row("", `(${value.join(", ")})`)}` : "";
  const valueName = typeof value === "object" ? "CHOICE" : (value ?? "");
  return [row(`${short ? `-${short},` : "   "} --${name} ${valueName}`.trimEnd(), help) + choices];
}

function row(left: string, right: string): string {
  if (left.length >= LEFT_COLUMN - 1) return `  ${left}\n${row("", right)}`;
  return `  ${left.padEnd(LEFT_COLUMN)}${right}`;
}
