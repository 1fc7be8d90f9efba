// The port to a model that listens and speaks.
import type { ProcessEnv, ProviderConfig } from "../../config/config.ts";
import type { Speaker, Speech, VoiceOptions, VoiceVersion } from "../../protocol/extensions/voice.ts";

export interface VoiceTool {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema. */
  readonly parameters: object;
}

export interface VoiceSetup extends Pick<VoiceOptions, "initialItems" | "saysFiller"> {
  readonly version: VoiceVersion;
  /** It only writes down what it hears. Version 2 alone can. */
  readonly onlyTranscribes: boolean;
  readonly provider: ProviderConfig;
  readonly env: ProcessEnv;
  readonly model: string;
  /** Undefined for its version's default. */
  readonly voice: string | undefined;
  readonly output: "audio" | "text";
  readonly instructions: string;
  /** For version 2. The others delegate by an event of their own. */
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
  | { readonly type: "delegation"; readonly id: string; readonly request: string }
  | { readonly type: "trouble"; readonly message: string }
  /** The connection has ended, and not by `close`. */
  | { readonly type: "lost"; readonly message: string };

export interface VoiceModel {
  readonly events: AsyncIterable<VoiceModelEvent>;
  /** Throws, and sends nothing, while too much earlier audio waits for the network. */
  hear(audio: string): void;
  add(role: Speaker | "developer", text: string): void;
  /** Passes on words of the agent's. With `isAloud` the model is to say them; otherwise it only knows them. */
  relay(text: string, isAloud: boolean): void;
  /** Ends calls or delegations, and has the model say their outcome. With none, it is told nothing of that. */
  conclude(ids: readonly string[], outcome: string | undefined): void;
  /** Ends one on which nothing was done. It asks for no answer, or a model that repeats it would never stop. */
  dismiss(id: string, note: string): void;
  close(): void;
}
