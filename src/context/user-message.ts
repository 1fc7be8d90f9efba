import { TiroError } from "../base/errors.ts";
import type { Files } from "../environment/environment.ts";
import type { ContentPart, MessageEntry } from "../protocol/history.ts";
import type { UserInput } from "../protocol/items.ts";
import type { Audience } from "./audience.ts";

const MAX_TEXT_CHARACTERS = 1024 * 1024;

/** The user's input as the model gets it. Throws if it is empty or too large, or a path leads to no image or audio. */
export async function userMessage(
  input: readonly UserInput[],
  files: Files,
  audience?: Audience,
): Promise<MessageEntry> {
  const texts = input.flatMap((part) => (part.type === "text" && part.text.trim() !== "" ? [part.text] : []));

  const length = texts.reduce((sum, text) => sum + text.length, 0);
  if (length > MAX_TEXT_CHARACTERS) {
    throw new TiroError(
      `The input has ${length} characters, and the limit is ${MAX_TEXT_CHARACTERS}. Put the text in a file and name that.`,
    );
  }

  const content = await attachments(input, files, audience);
  content.push(...texts.map((text): ContentPart => ({ type: "input_text", text })));
  if (content.length === 0) throw new TiroError("The input is empty.");
  return { type: "message", role: "user", content };
}

/** All are read before anything is reported, so that input which is refused leaves no trace. */
async function attachments(
  input: readonly UserInput[],
  files: Files,
  audience: Audience | undefined,
): Promise<ContentPart[]> {
  const images = input.filter((part) => part.type === "localImage" || part.type === "image");
  const sounds = input.filter((part) => part.type === "localAudio" || part.type === "audio");
  if (images.length === 0 && sounds.length === 0) return [];
  const { attachImages } = await import("./images/attach-images.ts");
  const { attachClips, readClips } = await import("./audio/attach-audio.ts");
  const clips = await readClips(sounds, files);
  return [...(await attachImages(images, files, audience)), ...attachClips(clips, audience)];
}
