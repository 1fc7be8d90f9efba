// Numbers, times and paths, in few characters.
import { homedir } from "node:os";
import { relative } from "node:path";
import { isInside } from "../../base/paths.ts";
import type { TokenUsage } from "../../protocol/usage.ts";
import { safeLine } from "./layout.ts";

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function duration(ms: number): string {
  if (ms < 950) return `${Math.max(0.1, ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function age(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 1440 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / 1440)}d ago`;
}

export function tokens(count: number): string {
  if (count < 1000) return String(count);
  if (count >= 999_500) return `${Number((count / 1e6).toFixed(1))}M`;
  return `${Number((count / 1000).toFixed(count < 10_000 ? 1 : 0))}k`;
}

export function tokenCounts({ inputTokens, cachedInputTokens, outputTokens }: TokenUsage): string {
  return `${tokens(inputTokens)} in (${tokens(cachedInputTokens)} cached), ${tokens(outputTokens)} out`;
}

/** Undefined when nothing was spent, or the price is unknown. */
export function cost(usd: number | undefined): string | undefined {
  if (!usd) return undefined;
  return usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`;
}

/** Relative to `cwd` if it lies below it. Safe to show. */
export function shortPath(path: string, cwd?: string): string {
  if (cwd !== undefined && isInside(path, cwd)) return safeLine(relative(cwd, path) || ".");
  const home = homedir();
  return safeLine(home.length > 1 && isInside(path, home) ? `~${path.slice(home.length)}` : path);
}
