// Tells the user's own requests from the rest of the text that travels in the user's role.
import type { HistoryEntry, MessageEntry } from "../../protocol/history.ts";

export const SUMMARY_TAG = "<conversation_summary>";
/** How Codex begins the summaries in its threads. */
const CODEX_SUMMARY = "Another language model started";

const INJECTED =
  /^(# AGENTS\.md instructions|<(environment_context|turn_aborted|user_shell_command|user_instructions|thread_instructions|client_context|carried_over|skill|hook_prompt|subagent_notification|codex_internal_context)[ >])/;

function firstText(entry: HistoryEntry): string | undefined {
  if (entry.type !== "message" || entry.role !== "user") return undefined;
  const [first] = entry.content;
  return first?.type === "input_text" ? first.text : "";
}

export function isSummary(entry: HistoryEntry): entry is MessageEntry {
  const text = firstText(entry) ?? "";
  return text.startsWith(SUMMARY_TAG) || text.startsWith(CODEX_SUMMARY);
}

/** A summary that only the provider that made it can read. */
export function isOpaqueSummary(entry: HistoryEntry): boolean {
  return entry.type === "opaque" && entry.item.type === "compaction";
}

export function isRequest(entry: HistoryEntry): entry is MessageEntry {
  const text = firstText(entry);
  return text !== undefined && !INJECTED.test(text) && !isSummary(entry);
}
