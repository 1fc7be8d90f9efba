import { describeError, TiroError } from "../base/errors.ts";
import type { Files } from "../environment/environment.ts";
import type { ContentPart, MessageEntry } from "../protocol/history.ts";
import type { UserInput } from "../protocol/items.ts";

const MAX_TEXT_CHARACTERS = 1024 * 1024;
const MAX_IMAGE_MIB = 20;

const IMAGE_SIGNATURES: Readonly<Record<string, RegExp>> = {
  png: /^89504e47/,
  jpeg: /^ffd8ff/,
  gif: /^47494638/,
  webp: /^52494646.{8}57454250/,
};

/** The user's input as the model gets it. Throws if it is empty or too large, or an image cannot be used. */
export async function userMessage(input: readonly UserInput[], files: Files): Promise<MessageEntry> {
  const texts = input.flatMap((part) => (part.type === "text" && part.text.trim() !== "" ? [part.text] : []));
  const imagePaths = input.flatMap((part) => (part.type === "localImage" ? [part.path] : []));
  if (texts.length === 0 && imagePaths.length === 0) throw new TiroError("The input is empty.");

  const length = texts.reduce((sum, text) => sum + text.length, 0);
  if (length > MAX_TEXT_CHARACTERS) {
    throw new TiroError(
      `The input has ${length} characters, and the limit is ${MAX_TEXT_CHARACTERS}. Put the text in a file and name that.`,
    );
  }

  const content: ContentPart[] = [];
  for (const [index, path] of imagePaths.entries()) {
    content.push(
      { type: "input_text", text: `<image name=[Image #${index + 1}] path=${JSON.stringify(path)}>` },
      { type: "input_image", image_url: await imageDataUrl(path, files) },
      { type: "input_text", text: "</image>" },
    );
  }
  content.push(...texts.map((text): ContentPart => ({ type: "input_text", text })));
  return { type: "message", role: "user", content };
}

async function imageDataUrl(path: string, files: Files): Promise<string> {
  const refusal = (reason: string): TiroError => new TiroError(`Cannot attach the image ${path}: ${reason}.`);
  const file = await files.read(path, undefined).catch((error: unknown) => {
    throw refusal(describeError(error));
  });
  if (!file) throw refusal("there is no such file");
  if (file.bytes.length > MAX_IMAGE_MIB * 2 ** 20) throw refusal(`it is larger than ${MAX_IMAGE_MIB} MiB`);

  const start = file.bytes.toString("hex", 0, 12);
  const format = Object.keys(IMAGE_SIGNATURES).find((name) => IMAGE_SIGNATURES[name]?.test(start));
  if (!format) throw refusal("it is not a PNG, JPEG, GIF or WebP file");
  return `data:image/${format};base64,${file.bytes.toString("base64")}`;
}
