// What an agent is doing, in a few words for the user.
import type { Event } from "../../protocol/events.ts";
import { type Item, pathsChangedBy } from "../../protocol/items.ts";

export const ASKING = "waiting for the user";

const MAX_LENGTH = 200;

/** Undefined if the event does not change it. */
export function activityOf(event: Event): string | undefined {
  if (event.type === "approvalRequested" || event.type === "inquiryRequested") return ASKING;
  if (event.type === "approvalResolved" || event.type === "inquiryResolved") return "working";
  return event.type === "itemStarted" ? describeItem(event.item)?.slice(0, MAX_LENGTH) : undefined;
}

function describeItem(item: Item): string | undefined {
  if (item.type === "commandExecution") return item.command.replace(/^\S+ -l?c '?(.*?)'?$/s, "$1");
  if (item.type === "fileChange")
    return `editing ${pathsChangedBy({ ...item, status: "completed" }).join(", ")}`;
  if (item.type === "fileRead") return `reading ${item.path}`;
  if (item.type === "mcpToolCall") return `${item.server}.${item.tool}`;
  return item.type === "reasoning" ? "thinking" : undefined;
}
