// How plain `exec` words and shortens what it shows.
import type { FileUpdate } from "../../protocol/items.ts";
import type { TokenUsage } from "../../protocol/usage.ts";
import type { Colour } from "../terminal-text.ts";

const MAX_LINE_LENGTH = 400;

export function describeUsage({ inputTokens, cachedInputTokens, outputTokens, costUsd }: TokenUsage): string {
  const fresh = inputTokens - cachedInputTokens + outputTokens;
  return `${fresh} (and ${cachedInputTokens} cached), cost: ${describeCost(costUsd)}`;
}

function describeCost(usd: number | undefined): string {
  if (usd === undefined) return "unknown";
  if (usd === 0) return "free";
  return `$${usd < 0.1 ? usd.toPrecision(2) : usd.toFixed(2)}`;
}

/** The script of `SHELL -lc SCRIPT`, without the wrapper and its quoting. */
export function scriptOf(command: string): string {
  const script = /^\S*\/(?:ba|z)?sh -l?c (.*)$/s.exec(command)?.[1] ?? command;
  return script !== command && script.startsWith("'") ? script.slice(1, -1).replaceAll("'\\''", "'") : script;
}

export function diffOf({ kind, diff }: FileUpdate): string {
  if (kind.type === "update") return diff;
  return kind.type === "add" ? diff.replace(/\n$/, "").replace(/^/gm, "+") : "";
}

export function diffColour(line: string): Colour {
  if (line.startsWith("+")) return "green";
  return line.startsWith("-") ? "red" : "dim";
}

export function excerpt(text: string, maxLines: number): string[] {
  const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
  const half = maxLines / 2;
  const kept =
    lines.length <= maxLines
      ? lines
      : [...lines.slice(0, half), `… ${lines.length - maxLines} more lines …`, ...lines.slice(-half)];
  return kept.map((line) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line));
}
