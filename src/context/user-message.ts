import { TiroError } from "../base/errors.ts";
import type { Files } from "../environment/environment.ts";
import type { ContentPart, MessageEntry } from "../protocol/history.ts";
import type { UserInput } from "../protocol/items.ts";
import type { ImageAudience } from "./images/attach-images.ts";

const MAX_TEXT_CHARACTERS = 1024 * 1024;

/** The user's input as the model gets it. Throws if it is empty or too large, or a path leads to no image. */
export async function userMessage(
  input: readonly UserInput[],
  files: Files,
  audience?: ImageAudience,
): Promise<MessageEntry> {
  const texts = input.flatMap((part) => (part.type === "text" && part.text.trim() !== "" ? [part.text] : []));
  const images = input.filter((part) => part.type === "localImage" || part.type === "image");
  if (texts.length === 0 && images.length === 0) throw new TiroError("The input is empty.");

  const length = texts.reduce((sum, text) => sum + text.length, 0);
  if (length > MAX_TEXT_CHARACTERS) {
    throw new TiroError(
      `The input has ${length} characters, and the limit is ${MAX_TEXT_CHARACTERS}. Put the text in a file and name that.`,
    );
  }

  const content: ContentPart[] = [];
  if (images.length > 0) {
    const { attachImages } = await import("./images/attach-images.ts");
    content.push(...(await attachImages(images, files, audience)));
  }
  content.push(...texts.map((text): ContentPart => ({ type: "input_text", text })));
  return { type: "message", role: "user", content };
}
