// Version 1, where the model hands a request off by an event of its own.
import * as v from "valibot";
import { DEFAULT_VOICES, type Speaker, VOICE_SAMPLE_RATE } from "../../protocol/extensions/voice.ts";
import { chatItem } from "./chat-item.ts";
import { PCM, RealtimeSession } from "./session.ts";
import type { VoiceSetup } from "./voice-model.ts";

/** Stands for a handoff where the agent's words answer none. */
const NO_HANDOFF = "codex";
const FINAL = '"Agent Final Message":\n\n';

const Audio = v.object({
  type: v.literal("conversation.output_audio.delta"),
  delta: v.optional(v.string()),
  data: v.optional(v.string(), ""),
  sample_rate: v.optional(v.number(), VOICE_SAMPLE_RATE),
  channels: v.optional(v.number()),
  num_channels: v.optional(v.number(), 1),
});
const Event = v.variant("type", [
  v.object({ type: v.literal("session.updated") }),
  v.object({ type: v.literal("error"), error: v.optional(v.unknown()), message: v.optional(v.string()) }),
  v.object({
    type: v.literal("conversation.handoff.requested"),
    handoff_id: v.string(),
    input_transcript: v.string(),
  }),
  v.object({
    type: v.picklist([
      "conversation.input_transcript.delta",
      "conversation.item.input_audio_transcription.delta",
      "conversation.output_transcript.delta",
      "response.output_audio_transcript.delta",
      "response.output_text.delta",
    ]),
    delta: v.string(),
  }),
  v.object({
    type: v.picklist([
      "conversation.input_transcript.turn_marked",
      "conversation.item.input_audio_transcription.completed",
      "response.output_audio_transcript.done",
    ]),
    transcript: v.string(),
  }),
  Audio,
]);

export class SessionV1 extends RealtimeSession {
  #hasRefusedAudio = false;

  add(role: Speaker | "developer", text: string): void {
    this.send({ type: "conversation.item.create", item: chatItem(role, text) });
  }

  relay(text: string, isAloud: boolean): void {
    this.#append(NO_HANDOFF, isAloud ? text : FINAL + text);
  }

  /** A later handoff has steered the earlier ones, so it alone gets their outcome. */
  conclude(ids: readonly string[], outcome: string | undefined): void {
    if (outcome !== undefined) this.#append(ids.at(-1) ?? NO_HANDOFF, FINAL + outcome);
  }

  dismiss(id: string, note: string): void {
    this.#append(id, note);
  }

  protected setupEvent({ instructions, voice = DEFAULT_VOICES.v1 }: VoiceSetup): object {
    const audio = { input: { format: PCM }, output: { voice } };
    return { type: "session.update", session: { type: "quicksilver", instructions, audio } };
  }

  protected audioEvent(audio: string): object {
    return { type: "input_audio_buffer.append", audio };
  }

  protected receive(frame: unknown): void {
    const { success, output: event } = v.safeParse(Event, frame);
    if (!success) return;
    const role = event.type.includes("input") ? "user" : "assistant";
    if (event.type === "session.updated") this.acceptSetup();
    else if (event.type === "error") this.complain(event.error ?? event.message);
    else if (event.type === "conversation.output_audio.delta") this.#play(event);
    else if (event.type === "conversation.handoff.requested")
      this.events.push({ type: "delegation", id: event.handoff_id, request: event.input_transcript });
    else if ("delta" in event) this.events.push({ type: "transcriptDelta", role, delta: event.delta });
    else this.events.push({ type: "transcript", role, text: event.transcript });
  }

  #play(audio: v.InferOutput<typeof Audio>): void {
    const { sample_rate: rate, channels = audio.num_channels, delta: data = audio.data } = audio;
    if (rate === VOICE_SAMPLE_RATE && channels === 1) {
      this.events.push({ type: "audio", itemId: "", data });
    } else if (!this.#hasRefusedAudio) {
      this.#hasRefusedAudio = true;
      const message = `The voice's audio is left out: Tiro plays one channel at ${VOICE_SAMPLE_RATE} Hz, and not ${channels} at ${rate} Hz. Set realtime.version to "v2".`;
      this.events.push({ type: "trouble", message });
    }
  }

  #append(id: string, text: string): void {
    this.send({ type: "conversation.handoff.append", handoff_id: id, output_text: text });
  }
}
