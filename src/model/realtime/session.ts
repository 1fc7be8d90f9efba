// The VoiceModel port over one WebSocket of the Realtime API.
import type { RealtimeClientEvent } from "openai/resources/realtime/realtime";
import * as v from "valibot";
import type WebSocket from "ws";
import { AsyncQueue } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import { BYTES_PER_SAMPLE, type Speaker, VOICE_SAMPLE_RATE } from "../../protocol/extensions/voice.ts";
import { Fault } from "../fault.ts";
import { streamFault } from "../server-error.ts";
import { message, sessionUpdate } from "./client-events.ts";
import { contentOf, errorIn, readServerEvent } from "./server-events.ts";
import type { VoiceModel, VoiceModelEvent, VoiceSetup } from "./voice-model.ts";

/** About a minute of audio. */
const MAX_UNSENT_BYTES = 4 * 1024 * 1024;
const HEARTBEAT_MS = 20_000;
const BYTES_PER_MS = (VOICE_SAMPLE_RATE * BYTES_PER_SAMPLE) / 1000;
const CHECK_SETUP = "Check the provider's API key, and the names of the voice model and the voice.";
const RESTART = "Check the network, and start voice again.";

const StillResponding = v.object({ code: v.literal("conversation_already_has_active_response") });

export class RealtimeSession implements VoiceModel {
  readonly events = new AsyncQueue<VoiceModelEvent>();
  readonly #socket: WebSocket;
  readonly #describe: (fault: Fault) => string;
  /** Set until the server has accepted or refused the setup. */
  #settleSetup: ((fault?: Fault) => void) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #hasHeardServer = true;
  #isClosed = false;
  #isResponding = false;
  #owesResponse = false;
  #playing: { readonly itemId: string; readonly since: number; lengthMs: number } | undefined;

  constructor(socket: WebSocket, describe: (fault: Fault) => string) {
    this.#socket = socket;
    this.#describe = describe;
    socket.on("message", (data) => this.#receive(String(data)));
    socket.on("close", (_code, reason) => this.#lose("lost its connection", String(reason)));
    socket.on("pong", () => {
      this.#hasHeardServer = true;
    });
  }

  /** Rejects with a `Fault`. */
  async configure(setup: VoiceSetup, timeoutMs: number): Promise<void> {
    this.#timer = setTimeout(() => this.#lose(`got no answer in ${timeoutMs / 1000} s`), timeoutMs);
    await new Promise<void>((resolve, reject) => {
      this.#settleSetup = (fault) => {
        this.#settleSetup = undefined;
        clearTimeout(this.#timer);
        if (fault) reject(fault);
        else resolve();
      };
      this.#send(sessionUpdate(setup));
    });
    if (!this.#isClosed) this.#timer = setInterval(() => this.#checkPulse(), HEARTBEAT_MS);
  }

  hear(audio: string): void {
    if (this.#socket.bufferedAmount > MAX_UNSENT_BYTES)
      throw new TiroError(
        "The voice server takes audio more slowly than it comes. Check the network, or send less at a time.",
      );
    this.#send({ type: "input_audio_buffer.append", audio });
  }

  add(role: Speaker | "developer", text: string): void {
    this.#send({ type: "conversation.item.create", item: message(role, text) });
  }

  answerCall(callId: string, output: string): void {
    const item = { type: "function_call_output", call_id: callId, output } as const;
    this.#send({ type: "conversation.item.create", item });
  }

  respond(): void {
    this.#owesResponse = this.#isResponding;
    if (!this.#isResponding) this.#send({ type: "response.create" });
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#socket.terminate();
    this.events.end();
  }

  #send(event: RealtimeClientEvent): void {
    if (!this.#isClosed) this.#socket.send(JSON.stringify(event));
  }

  #receive(text: string): void {
    this.#hasHeardServer = true;
    const event = this.#isClosed ? undefined : readServerEvent(text);
    if (!event) return;
    const error = errorIn(event);
    if (error !== undefined) this.#complain(error);
    if (event.type === "session.updated") this.#settleSetup?.();
    if (event.type === "response.created") this.#isResponding = true;
    if (event.type === "response.done") {
      this.#isResponding = false;
      if (this.#owesResponse) this.respond();
    }

    const content = contentOf(event);
    if (content?.type === "audio") this.#countAudio(content.itemId, content.data);
    if (content?.type === "userSpeaks") this.#cutUnheardAudio();
    if (content) this.events.push(content);
  }

  #complain(error: unknown): void {
    if (v.is(StillResponding, error)) {
      // The server began a response of its own while the request was on its way.
      this.#owesResponse = true;
      return;
    }
    const { failure, details } = streamFault(error);
    if (this.#settleSetup) {
      this.#settleSetup(new Fault(failure, { ...details, what: "was refused", advice: CHECK_SETUP }));
      return;
    }
    const fault = new Fault(failure, { ...details, what: "got an error" });
    this.events.push({ type: "trouble", message: this.#describe(fault) });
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
    this.#send({
      type: "conversation.item.truncate",
      item_id: playing.itemId,
      content_index: 0,
      audio_end_ms: heardMs,
    });
  }

  /** A network can fail without closing the socket, and the microphone would stay on for nothing. */
  #checkPulse(): void {
    if (!this.#hasHeardServer) {
      this.#lose("lost its connection", "the server has stopped answering");
      return;
    }
    this.#hasHeardServer = false;
    this.#socket.ping();
  }

  #lose(what: string, words?: string): void {
    if (this.#isClosed) return;
    const advice = this.#settleSetup ? CHECK_SETUP : RESTART;
    const fault = new Fault({ kind: "disconnected" }, { what, words, advice });
    if (this.#settleSetup) this.#settleSetup(fault);
    else this.events.push({ type: "lost", message: this.#describe(fault) });
    this.close();
  }
}
