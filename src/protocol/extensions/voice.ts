// A spoken conversation beside a thread. Audio is base64 of 16-bit little-endian mono PCM, and is never stored.
import { escapeXml } from "../../base/text.ts";

export const VOICE_SAMPLE_RATE = 24_000;
export const BYTES_PER_SAMPLE = 2;
export const VOICE_VERSIONS = ["v1", "v2", "v3"] as const;
/** Version 3 leaves the choice to its server. */
export const DEFAULT_VOICES = { v1: "cove", v2: "marin" } as const;

export type VoiceVersion = (typeof VOICE_VERSIONS)[number];
export type Speaker = "user" | "assistant";

/** What it leaves out comes from the config. */
export interface VoiceOptions {
  readonly version?: VoiceVersion;
  /** Only version 2 has text. */
  readonly output?: "audio" | "text";
  readonly model?: string;
  readonly voice?: string;
  /** Replaces the voice model's instructions. */
  readonly prompt?: string;
  readonly includesContext?: boolean;
  /** If false, the front end itself tells the voice of the agent's answers, with `speakVoiceText`. */
  readonly relaysAnswers?: boolean;
  /** What the agent is told while the conversation lasts, and after it. */
  readonly startInstructions?: string;
  readonly endInstructions?: string;
  /** Version 3: what the conversation begins with, and whether the voice says that it is delegating. */
  readonly initialItems?: readonly { readonly role: Speaker | "developer"; readonly text: string }[];
  readonly saysFiller?: boolean;
}

export interface VoiceThreadRequests {
  /** Resolves once the voice model listens. */
  startVoice: { params: VoiceOptions; result: { readonly sessionId: string } };
  /** With `sessionId`, it leaves any other conversation alone. The agent's turn goes on. */
  stopVoice: { params: { readonly sessionId?: string }; result: null };
  sendVoiceAudio: { params: { readonly data: string }; result: null };
  /** Adds text to the conversation, and asks for no answer. */
  sendVoiceText: { params: { readonly role: Speaker | "developer"; readonly text: string }; result: null };
  /** Has the voice pass a text on to the user. */
  speakVoiceText: { params: { readonly text: string }; result: null };
}

/** What the voice model hears and says. */
export type Speech =
  /** The user has begun to speak, so audio that has not been played is to be dropped. */
  | { readonly type: "userSpeaks"; readonly itemId: string }
  | { readonly type: "transcriptDelta"; readonly role: Speaker; readonly delta: string }
  | { readonly type: "transcript"; readonly role: Speaker; readonly text: string }
  /** `itemId` is empty in a version whose speech has no items. */
  | { readonly type: "audio"; readonly itemId: string; readonly data: string };

export type VoiceUpdate =
  | Speech
  /** With `onlyTranscribes`, nothing answers and nothing reaches the agent. */
  | {
      readonly type: "started";
      readonly sessionId: string;
      readonly version: VoiceVersion;
      readonly onlyTranscribes: boolean;
    }
  /** The conversation goes on. */
  | { readonly type: "trouble"; readonly message: string }
  /** `error` is null if it was asked to stop. */
  | { readonly type: "closed"; readonly error: string | null };

export interface VoiceEvent {
  readonly type: "voice";
  readonly update: VoiceUpdate;
}

/** The input by which the agent gets a spoken request. `transcript` is what was said since the last one. */
export function delegationText(request: string, transcript: string): string {
  const said = transcript && `  <transcript_delta>${escapeXml(transcript)}</transcript_delta>\n`;
  return `<realtime_delegation>\n  <input>${escapeXml(request)}</input>\n${said}</realtime_delegation>`;
}

/** The request in a delegation, or in the start of one. Any other text stays as it is. */
export function withoutDelegation(text: string): string {
  const request = /^<realtime_delegation>\s*<input>([^<]*)/.exec(text)?.[1];
  return request?.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&") ?? text;
}
