// A prompt's content blocks as the user's input, and back.
import { fileURLToPath } from "node:url";
import { type ContentBlock, type EmbeddedResource, RequestError } from "@agentclientprotocol/sdk/unstable";
import type { UserInput } from "../../protocol/items.ts";
import { fenced } from "./tool-calls.ts";

const DATA_URL = /^data:([^;,]+);base64,/;

/** Editors cut a sentence at each mention, so it is joined again, and the attached texts follow it. */
export function inputOf(prompt: readonly ContentBlock[]): UserInput[] {
  const sentence = prompt.map(inlineText).join("");
  const input = prompt.flatMap(attachmentOf);
  if (sentence.trim() !== "") input.unshift({ type: "text", text: sentence });
  if (input.length === 0) throw RequestError.invalidParams(undefined, "the prompt is empty");
  return input;
}

export function blockOf(input: UserInput): ContentBlock[] {
  if (input.type === "text") return [{ type: "text", text: input.text }];
  if (input.type === "localImage") return [{ type: "text", text: `[image: ${input.path}]` }];
  if (input.type === "localAudio") return [{ type: "text", text: `[audio: ${input.path}]` }];
  if (input.type !== "image" && input.type !== "audio") return [];
  const [head, mimeType] = DATA_URL.exec(input.url) ?? [];
  if (!head || !mimeType) return [{ type: "text", text: `[${input.type}]` }];
  return [{ type: input.type, mimeType, data: input.url.slice(head.length) }];
}

function inlineText(block: ContentBlock, index: number, prompt: readonly ContentBlock[]): string {
  if (block.type === "resource_link") return `\`${placeOf(block.uri)}\``;
  if (block.type === "resource") return `\`${placeOf(block.resource.uri)}\``;
  if (block.type !== "text") return "";
  return prompt[index - 1]?.type === "text" ? `\n${block.text}` : block.text;
}

function attachmentOf(block: ContentBlock): UserInput[] {
  if (block.type === "image" || block.type === "audio")
    return [inline(block.type, block.mimeType, block.data)];
  return block.type === "resource" ? [embedded(block)] : [];
}

function embedded({ resource }: EmbeddedResource): UserInput {
  const place = placeOf(resource.uri);
  if ("text" in resource)
    return { type: "text", text: `\n\nAttached, from ${place}:\n${fenced(resource.text)}` };
  const mimeType = resource.mimeType ?? "";
  const [type] = mimeType.split("/");
  if (type === "image" || type === "audio") return inline(type, mimeType, resource.blob);
  return { type: "text", text: `\n\n${place} is binary, and is not attached.` };
}

function inline(type: "image" | "audio", mimeType: string, base64: string): UserInput {
  return { type, url: `data:${mimeType};base64,${base64}` };
}

/** A file's path, which tools can use, with the lines of a selection if the URI has them. */
function placeOf(uri: string): string {
  try {
    return fileURLToPath(uri) + new URL(uri).hash;
  } catch {
    return uri;
  }
}
