// Text from a file, a command or another model must not be able to end its frame, and so pass for the user's words.
import { type ContentPart, isMedia } from "../protocol/history.ts";

export function withoutClosingTag(tag: string, text: string): string {
  return text.replaceAll(`</${tag}`, `<\\/${tag}`);
}

export function framed(tag: string, body: string): string {
  return `<${tag}>\n${withoutClosingTag(tag, body)}\n</${tag}>`;
}

/** The output of a tool that the model did not call. The first and last parts are the frame. */
export function framedOutput(tool: string, parts: readonly ContentPart[]): ContentPart[] {
  const tag = "client_context";
  const inner = withTextsJoined(parts).map((part) =>
    isMedia(part) ? part : { ...part, text: withoutClosingTag(tag, part.text) },
  );
  return [
    { type: "input_text", text: `<${tag} tool=${withoutClosingTag(tag, JSON.stringify(tool))}>` },
    ...inner,
    { type: "input_text", text: `</${tag}>` },
  ];
}

/** A server may put nothing between two texts, so each could hold half of a closing tag. */
function withTextsJoined(parts: readonly ContentPart[]): ContentPart[] {
  const joined: ContentPart[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (!last || isMedia(last) || isMedia(part)) joined.push(part);
    else joined[joined.length - 1] = { ...last, text: `${last.text}\n${part.text}` };
  }
  return joined;
}
