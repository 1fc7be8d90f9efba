// Reasoning is signed or encrypted for the model that made it, so it goes back to that model and to no other.
import type { ProviderConfig } from "../config/config.ts";
import type { HistoryEntry, ReasoningEntry } from "../protocol/history.ts";

interface Served {
  readonly provider: Pick<ProviderConfig, "id" | "wireApi">;
  readonly slug: string;
}

/** Names the model that made a reasoning entry. Any other entry is returned as it is. */
export function withOrigin(entry: HistoryEntry, served: Served): HistoryEntry {
  return entry.type === "reasoning" ? { ...entry, origin: originOf(served) } : entry;
}

/** An entry with no origin, as Codex's have, belongs to any model on the wire that carried it. */
export function isForeign(entry: ReasoningEntry, served: Served): boolean {
  if (wireOf(entry) !== served.provider.wireApi) return true;
  return entry.origin !== undefined && entry.origin !== originOf(served);
}

function originOf({ provider, slug }: Served): string {
  return `${provider.id}/${slug}`;
}

function wireOf(entry: ReasoningEntry): ProviderConfig["wireApi"] {
  if (entry.chat_field !== undefined) return "chat";
  return entry.anthropic_block === undefined ? "responses" : "anthropic";
}
