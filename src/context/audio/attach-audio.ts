import { audioFormatOf } from "../../base/audio.ts";
import { describeError, TiroError } from "../../base/errors.ts";
import type { Files } from "../../environment/environment.ts";
import type { ContentPart } from "../../protocol/history.ts";
import type { UserInput } from "../../protocol/items.ts";
import type { Audience } from "../audience.ts";
import { bytesOfDataUrl } from "../images/prepare-image.ts";
import { MAX_AUDIO_MIB, NOT_AUDIO, NOT_INLINE, prepareAudio } from "./prepare-audio.ts";

type AudioInput = Extract<UserInput, { type: "audio" | "localAudio" }>;

export interface Clip {
  readonly path: string;
  readonly bytes: Buffer;
}

/** Throws if one of them is no audio, or if they are too large. */
export async function readClips(inputs: readonly AudioInput[], files: Files): Promise<Clip[]> {
  const clips: Clip[] = [];
  let size = 0;
  for (const input of inputs) {
    const path = input.type === "audio" ? "recording" : input.path;
    const bytes = await bytesOf(input, files).catch((error: unknown) => {
      const what = input.type === "audio" ? "the audio" : `the audio ${path}`;
      throw new TiroError(`Cannot attach ${what}: ${describeError(error)}.`);
    });
    size += bytes.length;
    if (size > MAX_AUDIO_MIB * 2 ** 20)
      throw new TiroError(`The audio is over ${MAX_AUDIO_MIB} MiB. Shorten it, or compress it as MP3.`);
    clips.push({ path, bytes });
  }
  return clips;
}

export function attachClips(clips: readonly Clip[], audience: Audience | undefined): ContentPart[] {
  return clips.flatMap(({ path, bytes }, index): ContentPart[] => {
    const { part, ruling } = prepareAudio(bytes, path, audience?.model);
    if (ruling) {
      audience?.decide(ruling);
      audience?.warn(`The model will not hear ${path}: ${ruling.reason}.`);
    }
    const opening = `<audio name=[Audio #${index + 1}] path=${JSON.stringify(path)}>`;
    return [{ type: "input_text", text: opening }, part, { type: "input_text", text: "</audio>" }];
  });
}

async function bytesOf(input: AudioInput, files: Files): Promise<Buffer> {
  const bytes =
    input.type === "audio" ? bytesOfDataUrl(input.url) : (await files.read(input.path, undefined))?.bytes;
  if (!bytes) throw new TiroError(input.type === "audio" ? NOT_INLINE : "there is no such file");
  if (!audioFormatOf(bytes)) throw new TiroError(NOT_AUDIO);
  return bytes;
}
