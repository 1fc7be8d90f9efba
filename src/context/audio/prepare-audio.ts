// Decides whether a clip goes to the model. Tiro neither converts nor cuts audio.
import { audioFormatOf } from "../../base/audio.ts";
import type { ModelInfo } from "../../model/model.ts";
import type { Ruling } from "../../protocol/decisions.ts";
import type { ContentPart } from "../../protocol/history.ts";

export const MAX_AUDIO_MIB = 20;
export const NOT_AUDIO = "it is not a WAV, MP3, M4A, WebM or Ogg file";
export const NOT_INLINE = "it is not a base64 data URL, and Tiro fetches no audio";

export interface PreparedAudio {
  /** The clip; or with a ruling, a note of why it is left out. */
  readonly part: ContentPart;
  readonly ruling?: Ruling;
}

export function prepareAudio(bytes: Buffer, name: string, model: ModelInfo | undefined): PreparedAudio {
  const format = audioFormatOf(bytes);
  if (model && !model.audioFormats) return omitAudio(name, `${model.slug} takes no audio`);
  if (!format) return omitAudio(name, NOT_AUDIO);
  if (bytes.length > MAX_AUDIO_MIB * 2 ** 20) return omitAudio(name, `it is over ${MAX_AUDIO_MIB} MiB`);
  if (model?.audioFormats?.includes(format) === false)
    return omitAudio(name, `${model.slug} takes only WAV and MP3 from this provider`);
  return {
    part: { type: "input_audio", audio_url: `data:audio/${format};base64,${bytes.toString("base64")}` },
  };
}

export function omitAudio(name: string, reason: string): PreparedAudio {
  return {
    part: { type: "input_text", text: `[audio omitted: ${reason}]` },
    ruling: { kind: "audio", by: "code", outcome: "omitted", subject: name, reason },
  };
}
