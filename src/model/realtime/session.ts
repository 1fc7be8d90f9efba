// One WebSocket to a voice model: its setup, its pulse and its end. Each version of the protocol adds its events.
import type WebSocket from "ws";
import { AsyncQueue } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import { type Speaker, VOICE_SAMPLE_RATE } from "../../protocol/extensions/voice.ts";
import { Fault } from "../fault.ts";
import { parseJson } from "../json.ts";
import { streamFault } from "../server-error.ts";
import type { VoiceModel, VoiceModelEvent, VoiceSetup } from "./voice-model.ts";

export const PCM = { type: "audio/pcm", rate: VOICE_SAMPLE_RATE } as const;

/** About a minute of audio. */
const MAX_UNSENT_BYTES = 4 * 1024 * 1024;
const HEARTBEAT_MS = 20_000;
const CHECK_SETUP = "Check the provider's API key, and the names of the voice model and the voice.";
const RESTART = "Check the network, and start voice again.";

export abstract class RealtimeSession<Sent extends object = object> implements VoiceModel {
  readonly events = new AsyncQueue<VoiceModelEvent>();
  readonly #socket: WebSocket;
  readonly #describe: (fault: Fault) => string;
  /** Set until the server has accepted or refused the setup. */
  #settleSetup: ((fault?: Fault) => void) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #hasHeardServer = true;
  #isClosed = false;

  constructor(socket: WebSocket, describe: (fault: Fault) => string) {
    this.#socket = socket;
    this.#describe = describe;
    socket.on("message", (data) => {
      this.#hasHeardServer = true;
      if (!this.#isClosed) this.receive(parseJson(String(data)));
    });
    socket.on("close", (_code, reason) => this.#lose("lost its connection", String(reason)));
    socket.on("pong", () => {
      this.#hasHeardServer = true;
    });
  }

  abstract add(role: Speaker | "developer", text: string): void;
  abstract relay(text: string, isAloud: boolean): void;
  abstract conclude(ids: readonly string[], outcome: string | undefined): void;
  abstract dismiss(id: string, note: string): void;
  protected abstract setupEvent(setup: VoiceSetup): Sent;
  protected abstract audioEvent(audio: string): Sent;
  /** An event that it does not know is passed over. */
  protected abstract receive(frame: unknown): void;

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
      this.send(this.setupEvent(setup));
    });
    if (!this.#isClosed) this.#timer = setInterval(() => this.#checkPulse(), HEARTBEAT_MS);
  }

  hear(audio: string): void {
    if (this.#socket.bufferedAmount > MAX_UNSENT_BYTES)
      throw new TiroError(
        "The voice server takes audio more slowly than it comes. Check the network, or send less at a time.",
      );
    this.send(this.audioEvent(audio));
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#socket.terminate();
    this.events.end();
  }

  protected send(event: Sent): void {
    if (!this.#isClosed) this.#socket.send(JSON.stringify(event));
  }

  protected acceptSetup(): void {
    this.#settleSetup?.();
  }

  /** `error` is in the server's own shape. */
  protected complain(error: unknown): void {
    const { failure, details } = streamFault(error);
    if (this.#settleSetup) {
      this.#settleSetup(new Fault(failure, { ...details, what: "was refused", advice: CHECK_SETUP }));
      return;
    }
    const fault = new Fault(failure, { ...details, what: "got an error" });
    this.events.push({ type: "trouble", message: this.#describe(fault) });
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
