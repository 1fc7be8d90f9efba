// The frames of an Anthropic Messages answer. Other servers leave out fields that Anthropic always sends.
import type { Message, RawMessageStreamEvent } from "@anthropic-ai/sdk/resources/messages";
import * as v from "valibot";
import type { Reads } from "../official-types.ts";

const MaybeText = v.nullish(v.string());
const Count = v.fallback(v.nullish(v.pipe(v.number(), v.safeInteger(), v.minValue(0))), undefined);

const Usage = v.object({
  input_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
  output_tokens: Count,
  service_tier: MaybeText,
  output_tokens_details: v.nullish(v.object({ thinking_tokens: Count })),
});

const Block = v.object({
  type: v.string(),
  text: MaybeText,
  thinking: MaybeText,
  signature: MaybeText,
  data: MaybeText,
  id: MaybeText,
  name: MaybeText,
  input: v.optional(v.unknown()),
  tool_use_id: MaybeText,
  content: v.optional(v.unknown()),
});

const Delta = v.object({
  type: v.string(),
  text: MaybeText,
  thinking: MaybeText,
  signature: MaybeText,
  partial_json: MaybeText,
});

const Stop = v.object({
  stop_reason: MaybeText,
  stop_details: v.nullish(v.object({ explanation: MaybeText })),
});

export const Frame = v.variant("type", [
  v.object({ type: v.literal("message_start"), message: v.object({ usage: v.nullish(Usage) }) }),
  v.object({ type: v.literal("content_block_start"), index: v.number(), content_block: Block }),
  v.object({ type: v.literal("content_block_delta"), index: v.number(), delta: Delta }),
  v.object({ type: v.literal("content_block_stop") }),
  v.object({ type: v.literal("message_delta"), delta: Stop, usage: v.nullish(Usage) }),
  v.object({ type: v.literal("message_stop") }),
  // The whole answer, from a server that does not stream.
  v.object({ type: v.literal("message"), content: v.array(Block), usage: v.nullish(Usage), ...Stop.entries }),
]);

export const FRAME_TYPES: readonly unknown[] = Frame.options.map((option) => option.entries.type.literal);

export type Frame = Reads<typeof Frame, RawMessageStreamEvent | Message>;
export type Block = v.InferOutput<typeof Block>;
export type Delta = v.InferOutput<typeof Delta>;
export type Stop = v.InferOutput<typeof Stop>;
export type Usage = v.InferOutput<typeof Usage>;
