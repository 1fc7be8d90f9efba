// Makes items from the model's history, for the turns of Codex's legacy mode, which store none.
import { resolve } from "node:path";
import * as v from "valibot";
import { shellJoin } from "../base/text.ts";
import { type CallEntry, type HistoryEntry, isCall, isCallOutput, textOf } from "../protocol/history.ts";
import { parseHistoryEntry } from "../protocol/history-schema.ts";
import type { FileUpdate, Item } from "../protocol/items.ts";
import { requestIn } from "./line-items.ts";
import { isCompaction, type StoredLine } from "./rollout-format.ts";
import { whole } from "./rollout-reader.ts";

const SHELL_TOOLS = ["exec_command", "shell", "shell_command"];
const CommandSchema = v.object({
  cmd: v.optional(v.string()),
  command: v.optional(v.union([v.string(), v.array(v.string())])),
  workdir: v.nullish(v.string()),
});

/** An item that has no id of its own is named after its place in the turn. */
export function itemsFromHistory(lines: readonly StoredLine[], turnId: string, cwd: string): Item[] {
  const entries = lines.map((line) =>
    line.type === "response_item" ? parseHistoryEntry(whole(line).payload) : undefined,
  );
  const outputs = new Map(
    entries.flatMap((entry) =>
      entry && isCallOutput(entry) ? [[entry.call_id, textOf(entry.output, "")]] : [],
    ),
  );
  return lines.flatMap((line, position): Item | [] => {
    const id = `${turnId}-${position}`;
    const entry = entries[position];
    const content = requestIn(line);
    if (content) return { type: "userMessage", id, content };
    if (isCompaction(line)) return { type: "contextCompaction", id, status: "completed" };
    if (entry && isCall(entry)) return callItem(entry, outputs.get(entry.call_id), cwd);
    return (entry && spokenItem(entry, id)) ?? [];
  });
}

function spokenItem(entry: HistoryEntry, id: string): Item | undefined {
  if (entry.type === "message" && entry.role === "assistant")
    return { type: "agentMessage", id, text: textOf(entry.content, ""), phase: entry.phase ?? null };
  if (entry.type !== "reasoning") return undefined;
  const [summary = [], content = []] = [entry.summary, entry.content].map((parts) =>
    parts?.map(({ text }) => text),
  );
  return { type: "reasoning", id, summary, content };
}

function callItem(call: CallEntry, output: string | undefined, cwd: string): Item {
  const id = call.call_id;
  const input = call.type === "function_call" ? parsedOrText(call.arguments) : call.input;
  const { status, printed, exitCode } = resultIn(output);

  if (SHELL_TOOLS.includes(call.name) && v.is(CommandSchema, input)) {
    const words = input.cmd ?? input.command ?? "";
    const command = typeof words === "string" ? words : shellJoin(words);
    const result = { status, aggregatedOutput: printed, exitCode, durationMs: null } as const;
    return { type: "commandExecution", id, command, cwd: resolve(cwd, input.workdir ?? "."), ...result };
  }
  if (call.name === "apply_patch" && typeof input === "string")
    return { type: "fileChange", id, status, changes: changesIn(input, cwd) };
  return {
    type: "dynamicToolCall",
    id,
    tool: call.name,
    namespace: call.namespace ?? null,
    arguments: input,
    status: output === undefined ? "failed" : "completed",
    contentItems: output === undefined ? null : [{ type: "inputText", text: output }],
    success: null,
    durationMs: null,
  };
}

/** Codex puts a header before what a command or a patch printed. */
function resultIn(output: string | undefined) {
  const [header = "", printed = output ?? null] = output?.split(/^Output:\n(.*)/ms) ?? [];
  const code = /(?:^Exit code: |^Process exited with code |"exit_code":)(-?\d+)/m.exec(header)?.[1];
  const exitCode = code === undefined ? null : Number(code);
  const status = exitCode === 0 || /^(Success|Process running)/m.test(header) ? "completed" : "failed";
  return { status, printed, exitCode } as const;
}

/** The files are long gone, so this shows the patch as it was written. */
function changesIn(patch: string, cwd: string): FileUpdate[] {
  const sections = patch.matchAll(
    /^\*\*\* (Add|Delete|Update) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?((?:(?!\*\*\* ).*\n)*)/gm,
  );
  return Array.from(sections, ([, action, name = "", moved, body = ""]): FileUpdate => {
    const path = resolve(cwd, name);
    if (action === "Update")
      return { path, kind: { type: "update", move_path: moved ? resolve(cwd, moved) : null }, diff: body };
    return { path, kind: { type: action === "Add" ? "add" : "delete" }, diff: body.replace(/^\+/gm, "") };
  });
}

function parsedOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
