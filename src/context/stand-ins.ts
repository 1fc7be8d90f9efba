// Codex's threads hold items that only a full Responses server takes. Other servers get them as framed messages.
import * as v from "valibot";
import { type MessageEntry, type OpaqueEntry, partsOf, textMessage } from "../protocol/history.ts";
import { parseHistoryEntry } from "../protocol/history-schema.ts";
import { framed, framedOutput } from "./frames.ts";

/** Only OpenAI's servers encrypt a message. From any other, the same field holds the model's plain words. */
const CIPHER = /^[\w+/=-]{64,}$/;
const UNREADABLE = "[This part is encrypted for another provider.]";

const AgentMail = v.object({
  content: v.array(v.object({ text: v.optional(v.string()), encrypted_content: v.optional(v.string()) })),
});

export function standInFor({ item }: OpaqueEntry): MessageEntry | undefined {
  if (item.type === "agent_message") return mailAsMessage(item);
  const isResult = item.type === "function_call_output" || item.type === "custom_tool_call_output";
  return isResult ? resultAsMessage(item) : undefined;
}

function mailAsMessage(item: OpaqueEntry["item"]): MessageEntry | undefined {
  if (!v.is(AgentMail, item)) return undefined;
  const texts = item.content.map(
    ({ text, encrypted_content: payload = "" }) => text ?? (CIPHER.test(payload) ? UNREADABLE : payload),
  );
  return textMessage("user", framed("subagent_notification", texts.join("")));
}

function resultAsMessage({ name, output }: OpaqueEntry["item"]): MessageEntry | undefined {
  const message = parseHistoryEntry({ type: "message", role: "user", content: output });
  if (!message) return undefined;
  const tool = typeof name === "string" ? name : "unnamed";
  return { type: "message", role: "user", content: framedOutput(tool, partsOf(message)) };
}
