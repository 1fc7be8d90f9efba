// Some items in Codex's threads are for Codex alone, or have a form that it has given up. A server would refuse them.
import { isTable } from "../config/toml.ts";
import type { Past } from "./past.ts";
import { isCompaction, type StoredLine } from "./rollout-format.ts";
import { whole } from "./rollout-reader.ts";

type StoredItem = StoredLine["payload"];

/** Codex's own notes for undo, its stand-in for an unknown item, and what it tells a server for one request. */
const NEVER_SENT: readonly unknown[] = [
  "ghost_snapshot",
  "other",
  "compaction_trigger",
  "configuration_update",
];

/** Applied once, as Tiro takes a thread over. */
export function withSendableHistory(past: Past): Past {
  return { ...past, lines: past.lines.flatMap(sendableLines) };
}

/** A line that needs no change is given back as it came, so an outline stays one. */
function sendableLines(stored: StoredLine): StoredLine[] {
  if (stored.type !== "response_item" && !isCompaction(stored)) return [stored];
  const line = whole(stored);
  const { replacement_history: replacement } = line.payload;
  if (Array.isArray(replacement)) {
    const items = replacement.flatMap((item: unknown) => (isTable(item) ? sendableItems(item) : [item]));
    const isSame = items.length === replacement.length && items.every((item, at) => item === replacement[at]);
    return [isSame ? stored : { ...line, payload: { ...line.payload, replacement_history: items } }];
  }
  return sendableItems(line.payload).map((payload) =>
    payload === line.payload ? stored : { ...line, payload },
  );
}

function sendableItems(item: StoredItem): StoredItem[] {
  if (NEVER_SENT.includes(item.type)) return [];
  if (item.type === "compaction_summary") return [{ ...item, type: "compaction" }];
  return [item.type === "local_shell_call" ? asFunctionCall(item) : item];
}

/** Its result is stored as that of a function call, and would otherwise belong to no call. */
function asFunctionCall({ call_id, id, action }: StoredItem): StoredItem {
  const { command, working_directory: workdir } = isTable(action) ? action : {};
  const input = JSON.stringify({ command, workdir: workdir ?? undefined });
  return { type: "function_call", call_id: call_id ?? id, name: "shell", arguments: input };
}
