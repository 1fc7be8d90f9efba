// Version 2: OpenAI's public Realtime API, where the model delegates by calling a tool.
import type { RealtimeClientEvent } from "openai/resources/realtime/realtime";
import * as v from "valibot";
import { BYTES_PER_SAMPLE, type Speaker, VOICE_SAMPLE_RATE } from "../../protocol/extensions/voice.ts";
import { RealtimeSession } from "./session.ts";
import { message, sessionUpdate } from "./v2-client-events.ts";
import { contentOf, errorIn, readServerEvent } from "./v2-server-events.ts";
import type { VoiceSetup } from "./voice-model.ts";

const FROM_AGENT = "[BACKEND] ";
const FROM_USER = "[USER] ";
const BYTES_PER_MS = (VOICE_SAMPLE_RATE * BYTES_PER_SAMPLE) / 1000;

const StillResponding = v.object({ code: v.literal("conversation_already_has_active_response") });

export class SessionV2 extends RealtimeSession<RealtimeClientEvent> {
  #isResponding = false;
  #owesResponse = false;
  #playing: { readonly itemId: string; readonly since: number; lengthMs: number } | undefined;

  add(role: Speaker | "developer", text: string): void {
    this.send({
      type: "conversation.item.create",
      item: message(role, role === "user" ? FROM_USER + text : text),
    });
  }

  relay(text: string, isAloud: boolean): void {
    this.send({ type: "conversation.item.create", item: message("user", FROM_AGENT + text) });
    if (isAloud) this.#respond();
  }

  conclude(ids: readonly string[], outcome: string | undefined): void {
    if (outcome !== undefined) this.relay(outcome, false);
    const output =
      outcome === undefined
        ? "The agent has stopped working."
        : `Its outcome is the last ${FROM_AGENT}message.`;
    for (const id of ids) this.dismiss(id, output);
    if (outcome !== undefined) this.#respond();
  }

  dismiss(id: string, output: string): void {
    this.send({
      type: "conversation.item.create",
      item: { type: "function_call_output", call_id: id, output },
    });
  }

  protected setupEvent(setup: VoiceSetup): RealtimeClientEvent {
    return sessionUpdate(setup);
  }

  protected audioEvent(audio: string): RealtimeClientEvent {
    return { type: "input_audio_buffer.append", audio };
  }

  protected receive(frame: unknown): void {
    const event = readServerEvent(frame);
    if (!event) return;
    const error = errorIn(event);
    // The server began a response of its own while the request for one was on its way.
    if (v.is(StillResponding, error)) this.#owesResponse = true;
    else if (error !== undefined) this.complain(error);
    if (event.type === "session.updated") this.acceptSetup();
    if (event.type === "response.created") this.#isResponding = true;
    if (event.type === "response.done") {
      this.#isResponding = false;
      if (this.#owesResponse) this.#respond();
    }

    const content = contentOf(event);
    if (content?.type === "audio") this.#countAudio(content.itemId, content.data);
    if (content?.type === "userSpeaks") this.#cutUnheardAudio();
    if (content) this.events.push(content);
  }

  /** Has the model speak, once it has finished what it is saying. */
  #respond(): void {
    this.#owesResponse = this.#isResponding;
    if (!this.#isResponding) this.send({ type: "response.create" });
  }

  #countAudio(itemId: string, data: string): void {
    if (this.#playing?.itemId !== itemId) this.#playing = { itemId, since: performance.now(), lengthMs: 0 };
    this.#playing.lengthMs += Buffer.byteLength(data, "base64") / BYTES_PER_MS;
  }

  /** Audio comes faster than it plays, and the model must not believe that the user heard the rest. */
  #cutUnheardAudio(): void {
    const playing = this.#playing;
    this.#playing = undefined;
    if (!playing) return;
    const heardMs = Math.floor(performance.now() - playing.since);
    if (heardMs >= playing.lengthMs) return;
    this.send({
      type: "conversation.item.truncate",
      item_id: playing.itemId,
      content_index: 0,
      audio_end_ms: heardMs,
    });
  }
}
