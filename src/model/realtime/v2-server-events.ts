// The events of the Realtime API that Tiro acts on. Any other is passed over.
import type * as Api from "openai/resources/realtime/realtime";
import * as v from "valibot";
import type { Reads } from "../official-types.ts";
import type { VoiceModelEvent } from "./voice-model.ts";

const Item = v.object({
  type: v.string(),
  status: v.optional(v.string()),
  call_id: v.optional(v.string()),
  name: v.optional(v.string()),
  arguments: v.optional(v.string()),
});
const Outcome = v.object({
  status: v.optional(v.string()),
  status_details: v.nullish(v.object({ error: v.optional(v.unknown()) })),
});

const Schema = v.variant("type", [
  v.object({ type: v.picklist(["session.updated", "response.created"]) }),
  v.object({ type: v.literal("response.done"), response: v.optional(Outcome) }),
  v.object({
    type: v.picklist(["error", "conversation.item.input_audio_transcription.failed"]),
    error: v.unknown(),
  }),
  v.object({ type: v.literal("input_audio_buffer.speech_started"), item_id: v.string() }),
  v.object({ type: v.literal("response.output_audio.delta"), item_id: v.string(), delta: v.string() }),
  v.object({
    type: v.picklist([
      "conversation.item.input_audio_transcription.delta",
      "response.output_audio_transcript.delta",
      "response.output_text.delta",
    ]),
    delta: v.optional(v.string(), ""),
  }),
  v.object({
    type: v.picklist([
      "conversation.item.input_audio_transcription.completed",
      "response.output_audio_transcript.done",
    ]),
    transcript: v.string(),
  }),
  v.object({ type: v.literal("response.output_text.done"), text: v.string() }),
  v.object({ type: v.literal("conversation.item.done"), item: Item }),
]);

export type ServerEvent = Reads<
  typeof Schema,
  Extract<Api.RealtimeServerEvent, { type: v.InferOutput<typeof Schema>["type"] }>
>;

export function readServerEvent(frame: unknown): ServerEvent | undefined {
  const result = v.safeParse(Schema, frame);
  return result.success ? result.output : undefined;
}

/** The error that an event reports, in the server's own shape. */
export function errorIn(event: ServerEvent): unknown {
  if ("error" in event) return event.error;
  if (event.type !== "response.done" || event.response?.status !== "failed") return undefined;
  return event.response.status_details?.error ?? "the response failed";
}

export function contentOf(event: ServerEvent): VoiceModelEvent | undefined {
  switch (event.type) {
    case "input_audio_buffer.speech_started":
      return { type: "userSpeaks", itemId: event.item_id };
    case "response.output_audio.delta":
      return { type: "audio", itemId: event.item_id, data: event.delta };
    case "conversation.item.input_audio_transcription.delta":
      return { type: "transcriptDelta", role: "user", delta: event.delta };
    case "conversation.item.input_audio_transcription.completed":
      return { type: "transcript", role: "user", text: event.transcript };
    case "response.output_audio_transcript.delta":
    case "response.output_text.delta":
      return { type: "transcriptDelta", role: "assistant", delta: event.delta };
    case "response.output_audio_transcript.done":
      return { type: "transcript", role: "assistant", text: event.transcript };
    case "response.output_text.done":
      return { type: "transcript", role: "assistant", text: event.text };
    case "conversation.item.done":
      return callIn(event.item);
    default:
      return undefined;
  }
}

/** A call is incomplete if the user spoke over it, and then holds only part of a request. */
function callIn(item: v.InferOutput<typeof Item>): VoiceModelEvent | undefined {
  const { type, status, call_id: id, name = "" } = item;
  if (type !== "function_call" || status === "incomplete" || id === undefined) return undefined;
  return { type: "call", id, name, arguments: item.arguments ?? "" };
}
