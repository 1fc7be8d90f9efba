// Items as ACP's tool calls.

import { relative } from "node:path";
import type { ToolCall, ToolCallContent, ToolCallStatus } from "@agentclientprotocol/sdk/unstable";
import * as v from "valibot";
import { isInside } from "../../base/paths.ts";
import { printableLine } from "../../base/printable.ts";
import { agentCallTitle } from "../../protocol/extensions/agent-text.ts";
import type { FileUpdate, Item, ItemStatus } from "../../protocol/items.ts";
import { scriptOf } from "../common/command-words.ts";
import { printableOutput } from "../terminal-text.ts";
import { diffsOf, locationOf } from "./diffs.ts";

type Look = Omit<ToolCall, "toolCallId" | "status">;

const STATUSES: Record<ItemStatus, ToolCallStatus> = {
  inProgress: "in_progress",
  completed: "completed",
  failed: "failed",
  declined: "failed",
};
const TextBlockSchema = v.object({ type: v.literal("text"), text: v.string() });

/** Undefined for an item that is not a tool call. */
export function toolCallOf(item: Item, hasEnded: boolean, cwd: string): ToolCall | undefined {
  const look = lookOf(item, cwd);
  if (!look) return undefined;
  const status = ("status" in item && item.status) || (hasEnded ? "completed" : "inProgress");
  return { ...look, title: printableLine(look.title), toolCallId: item.id, status: STATUSES[status] };
}

/** Editors read text as Markdown, so this fences it with more backticks than it holds in a row. */
export function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}

export function verbatim(text: string): ToolCallContent[] {
  if (text === "") return [];
  return [{ type: "content", content: { type: "text", text: fenced(printableOutput(text)) } }];
}

function lookOf(item: Item, cwd: string): Look | undefined {
  const short = (path: string): string => (isInside(path, cwd) ? relative(cwd, path) : path);
  switch (item.type) {
    case "commandExecution":
      return {
        kind: "execute",
        title: scriptOf(item.command),
        rawInput: { command: item.command, cwd: item.cwd },
        rawOutput: item.exitCode === null ? undefined : { exitCode: item.exitCode },
        content: verbatim(item.aggregatedOutput ?? ""),
      };
    case "fileChange":
      return lookOfChanges(item.changes, short);
    case "fileRead":
    case "imageView":
      return { kind: "read", title: `Read ${short(item.path)}`, locations: [{ path: item.path }] };
    case "webSearch":
      return { kind: "fetch", title: `Search the web: ${item.query}` };
    case "mcpToolCall": {
      const texts = (item.result?.content ?? []).flatMap((block) =>
        v.is(TextBlockSchema, block) ? [block.text] : [],
      );
      const content = verbatim(item.error?.message ?? texts.join("\n"));
      return { kind: "other", title: `${item.server}.${item.tool}`, rawInput: item.arguments, content };
    }
    case "dynamicToolCall":
      return { kind: "other", title: item.tool, rawInput: item.arguments };
    case "imageGeneration":
      return {
        kind: "other",
        title: "Make an image",
        locations: item.savedPath ? [{ path: item.savedPath }] : [],
      };
    case "collabAgentToolCall":
      return { kind: "other", title: agentCallTitle(item), content: verbatim(item.prompt ?? "") };
    case "contextCompaction":
      return { kind: "think", title: "Compact the conversation" };
    default:
      return undefined;
  }
}

function lookOfChanges(changes: readonly FileUpdate[], short: (path: string) => string): Look {
  const isDeletion = changes.every(({ kind }) => kind.type === "delete");
  const isMove = changes.every(({ kind }) => kind.type === "update" && kind.move_path !== null);
  const names = changes.map(({ path, kind }) =>
    kind.type === "update" && kind.move_path ? `${short(path)} → ${short(kind.move_path)}` : short(path),
  );
  const shown = { content: changes.flatMap(diffsOf), locations: changes.map(locationOf) };
  if (isDeletion) return { ...shown, kind: "delete", title: `Delete ${names.join(", ")}` };
  if (isMove) return { ...shown, kind: "move", title: `Move ${names.join(", ")}` };
  return { ...shown, kind: "edit", title: `Edit ${names.join(", ")}` };
}
