// The port to a model that listens and speaks.
import type { ProcessEnv, ProviderConfig } from "../../config/config.ts";
import type { Speaker, Speech } from "../../protocol/extensions/voice.ts";

export interface VoiceTool {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema. */
  readonly parameters: object;
}

export interface VoiceSetup {
  readonly provider: ProviderConfig;
  readonly env: ProcessEnv;
  readonly model: string;
  readonly voice: string;
  readonly output: "audio" | "text";
  readonly instructions: string;
  readonly tools: readonly VoiceTool[];
}

export interface VoiceCall {
  readonly type: "call";
  readonly id: string;
  readonly name: string;
  readonly arguments: string;
}

/** Messages are for the user, and hold no secret. */
export type VoiceModelEvent =
  | Speech
  | VoiceCall
  | { readonly type: "trouble"; readonly message: string }
  /** The connection has ended, and not by `close`. */
  | { readonly type: "lost"; readonly message: string };

export interface VoiceModel {
  readonly events: AsyncIterable<VoiceModelEvent>;
  /** Throws, and sends nothing, while too much earlier audio waits for the network. */
  hear(audio: string): void;
  add(role: Speaker | "developer", text: string): void;
  answerCall(callId: string, output: string): void;
  /** Has the model speak, once it has finished what it is saying. */
  respond(): void;
  close(): void;
}
