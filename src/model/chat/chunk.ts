// One frame of a Chat Completions answer. Any field may be missing or null on some server.
import type { ChatCompletion, ChatCompletionChunk } from "openai/resources/chat/completions";
import * as v from "valibot";
import type { Reads } from "../official-types.ts";
import { ReasoningDetail } from "./echo.ts";

/** When both arrive they hold the same text, and the first is read. */
export const REASONING_FIELDS = ["reasoning_content", "reasoning"] as const;

const MaybeText = v.nullish(v.string());
const LooseText = v.fallback(MaybeText, undefined);
const Anything = v.optional(v.unknown());

const CallFragment = v.object({
  index: v.nullish(v.number()),
  id: MaybeText,
  function: v.nullish(v.object({ name: MaybeText, arguments: Anything })),
  extra_content: Anything,
});

const Delta = v.object({
  content: v.nullish(v.union([v.string(), v.array(v.object({ text: LooseText }))])),
  refusal: LooseText,
  reasoning_content: LooseText,
  reasoning: LooseText,
  reasoning_details: v.fallback(v.nullish(v.array(ReasoningDetail)), undefined),
  extra_content: Anything,
  tool_calls: v.nullish(v.array(CallFragment)),
});

const Choice = v.object({
  delta: v.nullish(Delta),
  /** In place of `delta`, from a server that does not stream. */
  message: v.nullish(Delta),
  finish_reason: MaybeText,
  usage: Anything,
  error: Anything,
});

export const Chunk = v.object({
  object: Anything,
  choices: v.nullish(v.array(Choice)),
  usage: Anything,
  service_tier: LooseText,
  x_groq: v.nullish(v.object({ usage: Anything })),
  error: Anything,
});

export type CallFragment = v.InferOutput<typeof CallFragment>;
export type Delta = v.InferOutput<typeof Delta>;
export type Chunk = Reads<typeof Chunk, ChatCompletionChunk | ChatCompletion>;
