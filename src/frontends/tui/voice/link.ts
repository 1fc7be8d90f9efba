import type { VoiceUpdate } from "../../../protocol/extensions/voice.ts";

/** What the screen knows of a voice conversation, whose code loads with `/voice`. */
export interface VoiceLink {
  readonly isListening: boolean;
  follow(update: VoiceUpdate): void;
  lines(width: number): string[];
  toggleMute(): void;
  stop(): void;
}
