// Items in Codex's shapes.
import { basename } from "node:path";
import { shellJoin } from "../../../base/text.ts";
import type { CommandItem, Item, ItemStatus, UserInput } from "../../../protocol/items.ts";
import { commandActions } from "./command-actions.ts";
import { codexToolOutput } from "./tool-output.ts";

const PHASES: readonly (string | null)[] = ["commentary", "partial_answer", "final_answer"];
const SEARCH_ACTIONS = new Map([
  ["search", "search"],
  ["open_page", "openPage"],
  ["openPage", "openPage"],
  ["find_in_page", "findInPage"],
  ["findInPage", "findInPage"],
]);

export interface ItemSetting {
  readonly cwd: string;
  readonly isOpen?: boolean;
  /** The id that the client gave to a user's message. */
  readonly clientId?: string;
}

export function codexItem(item: Item, { cwd, isOpen, clientId }: ItemSetting): object {
  const { type, id } = item;
  switch (item.type) {
    case "userMessage":
      return { type, id, clientId: clientId ?? null, content: item.content.map(codexInput) };
    case "agentMessage": {
      const phase = PHASES.includes(item.phase) ? item.phase : null;
      return { type, id, text: item.text, phase, memoryCitation: null };
    }
    case "plan":
      return { type, id, text: item.text };
    case "enteredReviewMode":
    case "exitedReviewMode":
      return { type, id, review: item.review };
    case "reasoning":
    case "fileChange":
    case "imageView":
      return item;
    case "commandExecution":
      return codexCommand(item, commandActions(item.command, item.cwd));
    case "fileRead":
      return readAsCommand(id, item.path, cwd, isOpen ? "inProgress" : "completed");
    case "dynamicToolCall":
    case "mcpToolCall":
      return { ...item, status: item.status === "declined" ? "failed" : item.status };
    case "functionCallOutput":
      return codexToolOutput(item);
    case "webSearch":
      return { type, id, query: item.query, action: searchAction(item.action) };
    case "imageGeneration": {
      const status = item.status === "inProgress" ? "in_progress" : item.status;
      const savedPath = item.savedPath ?? undefined;
      return { type, id, status, revisedPrompt: item.prompt, result: "", savedPath };
    }
    case "collabAgentToolCall": {
      const { receiverPaths, ...call } = item;
      return { ...call, model: null, reasoningEffort: null };
    }
    case "contextCompaction":
      return { type, id };
  }
}

export function codexInput(input: UserInput): object {
  return input.type === "text" ? { ...input, text_elements: [] } : input;
}

function codexCommand({ sessionId, ...item }: CommandItem, actions: readonly object[]): object {
  return {
    ...item,
    processId: sessionId === undefined ? null : String(sessionId),
    source: item.source ?? "agent",
    commandActions: actions,
    aggregatedOutput: item.aggregatedOutput || null,
    durationMs: item.durationMs === null ? null : Math.round(item.durationMs),
  };
}

/** Codex has no item for a read. Its clients show a command with a `read` action as one. */
function readAsCommand(id: string, path: string, cwd: string, status: ItemStatus): object {
  const command = shellJoin(["read_file", path]);
  const outcome = { aggregatedOutput: null, exitCode: status === "completed" ? 0 : null, durationMs: null };
  const item: CommandItem = { type: "commandExecution", id, command, cwd, status, ...outcome };
  return codexCommand(item, [{ type: "read", command, name: basename(path), path }]);
}

/** It is the provider's own object, in the Responses spelling. */
function searchAction(action: unknown): object | null {
  if (typeof action !== "object" || action === null || !("type" in action)) return null;
  return { ...action, type: SEARCH_ACTIONS.get(String(action.type)) ?? "other" };
}
