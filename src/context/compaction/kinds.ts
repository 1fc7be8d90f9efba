// Tells the user's own requests from the rest of the text that travels in the user's role.
import type { HistoryEntry, MessageEntry } from "../../protocol/history.ts";

export const SUMMARY_TAG = "<conversation_summary>";
/** How Codex begins the summaries in its threads. */
const CODEX_SUMMARY = "Another language model started";

const CONTEXT_TAGS = [
  "carried_over",
  "client_context",
  "codex_internal_context",
  "environment_context",
  "hook_prompt",
  "skill",
  "subagent_notification",
  "thread_goal",
  "thread_instructions",
  "turn_aborted",
  "user_instructions",
  "user_shell_command",
] as const;
const INJECTED = new RegExp(`^(# AGENTS\\.md instructions|<(${CONTEXT_TAGS.join("|")})[ >])`);
const DIRECTION = /^(<hook_prompt[ >]|<subagent_notification>\nMessage Type: MESSAGE\n)/;

/** Text in the user's role under any other tag would outlive a compaction as one of their requests. */
export type ContextTag = (typeof CONTEXT_TAGS)[number];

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

/** A hook's prompt, or an agent's message that is not its report. Like a request, it tells the model what to do. */
export function isDirection(entry: HistoryEntry): entry is MessageEntry {
  return DIRECTION.test(firstText(entry) ?? "");
}

export function isRequest(entry: HistoryEntry): entry is MessageEntry {
  const text = firstText(entry);
  return text !== undefined && !INJECTED.test(text) && !isSummary(entry);
}
