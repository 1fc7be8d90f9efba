// What a single line of a rollout shows to the user.
import { textOf } from "../protocol/history.ts";
import { parseHistoryEntry } from "../protocol/history-schema.ts";
import type { Item, UserInput } from "../protocol/items.ts";
import { fromCodexItem } from "./codex-items.ts";
import { isItem } from "./item-schema.ts";
import type { StoredLine } from "./rollout-format.ts";
import { whole } from "./rollout-reader.ts";

/** Context that travels in the user's role, and the tags around an image or a clip. */
const NOT_SAID = /^(# AGENTS\.md instructions|<\/?([a-z]+_[a-z_]+|skill|image|audio)[ >])/;

export function showsItem({ type, payload }: StoredLine): boolean {
  return type === "tiro_item" || (type === "event_msg" && payload.type === "item_completed");
}

export function shownItem(line: StoredLine): Item | undefined {
  if (!showsItem(line)) return undefined;
  const { item } = whole(line).payload;
  if (line.type === "event_msg") return fromCodexItem(item);
  return isItem(item) ? item : undefined;
}

/** The user's own request, if this line is the model's copy of one. */
export function requestIn(line: StoredLine): UserInput[] | undefined {
  const entry = line.type === "response_item" ? parseHistoryEntry(whole(line).payload) : undefined;
  if (entry?.type !== "message" || entry.role !== "user" || entry.client_tool) return undefined;
  const input = entry.content.flatMap((part): UserInput[] => {
    if (part.type === "input_image") return [{ type: "image", url: part.image_url }];
    if (part.type === "input_audio") return [{ type: "audio", url: part.audio_url }];
    return NOT_SAID.test(part.text) ? [] : [{ type: "text", text: part.text }];
  });
  return input.length > 0 ? input : undefined;
}

export function textOfInput(input: readonly UserInput[]): string {
  return input.flatMap((part) => (part.type === "text" ? part.text : [])).join(" ");
}

/** What the user or the model says in this line, if anything. */
export function messageTextIn(line: StoredLine): string {
  const item = shownItem(line);
  if (item?.type === "userMessage") return textOfInput(item.content);
  if (line.payload.role !== "assistant") return textOfInput(requestIn(line) ?? []);
  const entry = parseHistoryEntry(line.payload);
  return entry?.type === "message" ? textOf(entry.content, "") : "";
}
