import type { Speaker } from "../../protocol/extensions/voice.ts";

/** A message as versions 1 and 3 take it. */
export function chatItem(role: Speaker | "developer", text: string): object {
  return {
    type: "message",
    role,
    content: [{ type: role === "assistant" ? "output_text" : "input_text", text }],
  };
}
