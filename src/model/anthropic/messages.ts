// One turn as Anthropic messages: the assistant's, then one user message with the results first.
import type {
  ContentBlockParam,
  ImageBlockParam,
  MessageParam,
  TextBlockParam,
  ToolResultBlockParam,
} from "@anthropic-ai/sdk/resources/messages";
import { type ContentPart, isMedia, type ReasoningEntry, textOf } from "../../protocol/history.ts";
import { flatToolName, jsonArguments } from "../portable.ts";
import { GO_ON, isNotBlank, type Turn } from "../turns.ts";
import { searchBlocks } from "./web-search.ts";

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"] as const;

/** Current models refuse a request that ends with the assistant, so every turn has a user's message. */
export function anthropicMessages({ said, results, told }: Turn): MessageParam[] {
  const answer = userMessage([...results.map(resultBlock), ...told.map(partBlock)]);
  return said.length > 0 ? [{ role: "assistant", content: said.flatMap(assistantBlocks) }, answer] : [answer];
}

/** `content` is the last key and is never empty: the cache mark is added to its last block, as bytes. */
export function userMessage(blocks: ContentBlockParam[]): MessageParam {
  return { role: "user", content: blocks.length > 0 ? blocks : [{ type: "text", text: GO_ON }] };
}

function assistantBlocks(item: Turn["said"][number]): ContentBlockParam | ContentBlockParam[] {
  switch (item.type) {
    case "opaque":
      return searchBlocks(item);
    case "message":
      return { type: "text", text: textOf(item.content) };
    case "reasoning":
      return thinkingBlock(item);
    case "call": {
      const input: unknown = JSON.parse(jsonArguments(item.call));
      return { type: "tool_use", id: item.id, name: flatToolName(item.call), input };
    }
  }
}

function thinkingBlock({
  anthropic_block,
  summary,
  encrypted_content = "",
}: ReasoningEntry): ContentBlockParam {
  if (anthropic_block === "redacted_thinking") return { type: anthropic_block, data: encrypted_content };
  const thinking = summary.map((part) => part.text).join("");
  return { type: "thinking", thinking, signature: encrypted_content };
}

function resultBlock({ id, parts }: Turn["results"][number]): ToolResultBlockParam {
  const content = parts.some(isMedia) ? parts.filter(isNotBlank).map(partBlock) : textOf(parts);
  return { type: "tool_result", tool_use_id: id, content };
}

function partBlock(part: ContentPart): TextBlockParam | ImageBlockParam {
  if (part.type !== "input_image") return { type: "text", text: textOf([part]) };
  const url = part.image_url;
  if (/^https?:/.test(url)) return { type: "image", source: { type: "url", url } };
  const media_type = IMAGE_TYPES.find((type) => url.startsWith(`data:${type};base64,`));
  if (!media_type) return { type: "text", text: "[image omitted: this model does not accept its format]" };
  return { type: "image", source: { type: "base64", media_type, data: url.slice(url.indexOf(",") + 1) } };
}
