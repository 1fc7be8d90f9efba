// The output of a front end's own tool, which reaches the model as a result and never as the user's words.
import { uuidV7 } from "../base/ids.ts";
import { framedOutput } from "../context/frames.ts";
import { truncateParts } from "../context/history.ts";
import type { ModelInfo } from "../model/model.ts";
import type { ClientToolOutput } from "../protocol/events.ts";
import type { ContentPart, MessageEntry } from "../protocol/history.ts";
import type { ToolContent } from "../protocol/items.ts";
import type { Reporter } from "../protocol/reporter.ts";
import { audioOutput } from "../tools/audio-output.ts";
import { imageOutput } from "../tools/image-output.ts";
import type { Shown } from "./inbox.ts";

export async function shownToolOutput(
  { name, namespace, output, retain }: ClientToolOutput,
  model: ModelInfo,
  report: Pick<Reporter, "decide">,
): Promise<Shown> {
  const given: readonly ToolContent[] =
    typeof output === "string" ? [{ type: "inputText", text: output }] : output;
  const parts: ContentPart[] = [];
  for (const part of given) {
    if (part.type === "inputText") parts.push({ type: "input_text", text: part.text });
    else if (part.type === "inputAudio") parts.push(audioOutput(part.audioUrl, name, { model, report }));
    else parts.push(await imageOutput(part.imageUrl, name, report));
  }
  const message: MessageEntry = {
    type: "message",
    role: "user",
    content: framedOutput(name, truncateParts(parts, model.toolOutputTokenLimit)),
    output_of: name,
    client_tool: { ...(namespace && { namespace }), ...(retain && { retain }) },
  };
  return { message, item: { type: "functionCallOutput", id: uuidV7(), name, namespace, output } };
}
