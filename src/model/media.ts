// Images and audio on their way to a model: which of them it gets, and what they cost.
import type { AudioFormat } from "../base/audio.ts";
import {
  type ContentPart,
  type HistoryEntry,
  isMedia,
  type MediaPart,
  partsOf,
} from "../protocol/history.ts";

const IMAGE_TOKENS = 1500;
/** On the high side, so that a window is not overfilled. */
const AUDIO_TOKENS_PER_SECOND = 32;
/** 128 kbit/s. Only a WAV file says how fast it plays without being decoded. */
const USUAL_BYTES_PER_SECOND = 16_000;
const WAV_BYTE_RATE_OFFSET = 28;

export interface Senses {
  readonly acceptsImages: boolean;
  /** Those that both the model and its wire take. */
  readonly audioFormats?: readonly AudioFormat[];
}

export const TEXT_ONLY: Senses = { acceptsImages: false };

/** What `ChatCompletionContentPartInputAudio` and `ResponseInputAudio` have in common. */
export interface InlineAudio {
  readonly type: "input_audio";
  readonly input_audio: { readonly data: string; readonly format: "wav" | "mp3" };
}

export const INLINE_AUDIO_FORMATS: readonly AudioFormat[] = ["wav", "mpeg"];

export function inlineAudio(url: string): InlineAudio {
  const format = isAudioOf("wav", url) ? "wav" : "mp3";
  return { type: "input_audio", input_audio: { data: base64Of(url), format } };
}

/** The parts, with a note in place of each that this model cannot take. */
export function perceptible(parts: readonly ContentPart[], senses: Senses): readonly ContentPart[] {
  if (!parts.some(isMedia)) return parts;
  return parts.map((part) => (!isMedia(part) || isTaken(part, senses) ? part : noteFor(part, senses)));
}

export function mediaSent(history: readonly HistoryEntry[], senses: Senses): MediaPart[] {
  return history
    .flatMap(partsOf)
    .filter(isMedia)
    .filter((part) => isTaken(part, senses));
}

export function urlOf(part: MediaPart): string {
  return part.type === "input_image" ? part.image_url : part.audio_url;
}

/** An estimate. */
export function tokensOfMedia(part: MediaPart): number {
  if (part.type === "input_image") return IMAGE_TOKENS;
  const bytes = Buffer.byteLength(base64Of(part.audio_url), "base64");
  return Math.ceil((bytes / bytesPerSecond(part.audio_url)) * AUDIO_TOKENS_PER_SECOND);
}

function bytesPerSecond(url: string): number {
  const head = Buffer.from(base64Of(url).slice(0, 44), "base64");
  const hasRate = head.length >= WAV_BYTE_RATE_OFFSET + 4 && head.toString("latin1", 8, 16) === "WAVEfmt ";
  return (hasRate && head.readUInt32LE(WAV_BYTE_RATE_OFFSET)) || USUAL_BYTES_PER_SECOND;
}

function isTaken(part: MediaPart, { acceptsImages, audioFormats = [] }: Senses): boolean {
  if (part.type === "input_image") return acceptsImages;
  return audioFormats.some((format) => isAudioOf(format, part.audio_url));
}

function noteFor(part: MediaPart, { audioFormats }: Senses): ContentPart {
  const text =
    part.type === "input_image"
      ? "[image omitted: this model does not accept images]"
      : `[audio omitted: this model does not accept ${audioFormats ? "its format" : "audio"}]`;
  return { type: "input_text", text };
}

function isAudioOf(format: AudioFormat, url: string): boolean {
  return url.startsWith(`data:audio/${format};base64,`);
}

function base64Of(url: string): string {
  return url.slice(url.indexOf(",") + 1);
}
