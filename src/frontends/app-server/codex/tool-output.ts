// The output of a client's own tool, in Codex's shapes.
import * as v from "valibot";
import type { ClientToolOutput } from "../../../protocol/events.ts";
import type { FunctionCallOutputItem, ToolContent } from "../../../protocol/items.ts";
import { ToolNameSchema } from "../schemas.ts";

const Part = v.variant("type", [
  v.object({ type: v.literal("input_text"), text: v.string() }),
  v.object({ type: v.literal("input_image"), image_url: v.string() }),
  v.object({ type: v.literal("input_audio"), audio_url: v.string() }),
]);
type Part = v.InferOutput<typeof Part>;

export const ToolOutputSchema: v.GenericSchema<unknown, ClientToolOutput> = v.object({
  name: ToolNameSchema,
  namespace: v.nullish(v.string(), null),
  output: v.union([v.string(), v.array(v.pipe(Part, v.transform(contentOf)))]),
  retain: v.nullish(v.boolean(), false),
});

export function codexToolOutput(item: FunctionCallOutputItem): object {
  return typeof item.output === "string" ? item : { ...item, output: item.output.map(codexPart) };
}

function contentOf(part: Part): ToolContent {
  if (part.type === "input_text") return { type: "inputText", text: part.text };
  if (part.type === "input_image") return { type: "inputImage", imageUrl: part.image_url };
  return { type: "inputAudio", audioUrl: part.audio_url };
}

function codexPart(content: ToolContent): Part {
  if (content.type === "inputText") return { type: "input_text", text: content.text };
  if (content.type === "inputImage") return { type: "input_image", image_url: content.imageUrl };
  return { type: "input_audio", audio_url: content.audioUrl };
}
