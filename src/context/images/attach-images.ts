import { describeError, TiroError } from "../../base/errors.ts";
import type { Files } from "../../environment/environment.ts";
import type { ContentPart } from "../../protocol/history.ts";
import type { UserInput } from "../../protocol/items.ts";
import type { Audience } from "../audience.ts";
import { readImageHeader } from "./image-header.ts";
import {
  bytesOfDataUrl,
  imagePart,
  NOT_A_DATA_URL,
  NOT_AN_IMAGE,
  omitImage,
  prepareImage,
} from "./prepare-image.ts";

const MAX_ATTACHED_MIB = 512;

type ImageInput = Extract<UserInput, { type: "image" | "localImage" }>;

interface Attachment {
  readonly path: string;
  readonly bytes: Buffer;
}

/** The user's images as parts of a message. Throws, with nothing reported, if a path leads to no image. */
export async function attachImages(
  images: readonly ImageInput[],
  files: Files,
  audience: Audience | undefined,
): Promise<ContentPart[]> {
  const attachments = await readAll(images, files);
  const parts: ContentPart[] = [];
  for (const [index, { path, bytes }] of attachments.entries()) {
    const { url, ruling, note } =
      audience?.model.acceptsImages === false
        ? omitImage(path, `${audience.model.slug} takes no images`)
        : await prepareImage(bytes, path);
    if (ruling) audience?.decide(ruling);
    if (url === undefined) audience?.warn(`The model will not see ${path}: ${ruling.reason}.`);

    parts.push({
      type: "input_text",
      text: `<image name=[Image #${index + 1}] path=${JSON.stringify(path)}>`,
    });
    if (url) parts.push(imagePart(url));
    if (note) parts.push({ type: "input_text", text: `[${note}]` });
    parts.push({ type: "input_text", text: "</image>" });
  }
  return parts;
}

async function readAll(images: readonly ImageInput[], files: Files): Promise<Attachment[]> {
  const attachments: Attachment[] = [];
  let size = 0;
  for (const image of images) {
    const attachment =
      image.type === "image"
        ? { path: "pasted image", bytes: pastedImage(image.url) }
        : { path: image.path, bytes: await readImage(image.path, files) };
    size += attachment.bytes.length;
    if (size > MAX_ATTACHED_MIB * 2 ** 20)
      throw new TiroError(
        `The images hold more than ${MAX_ATTACHED_MIB} MiB together. Attach fewer at a time.`,
      );
    attachments.push(attachment);
  }
  return attachments;
}

function pastedImage(url: string): Buffer {
  const bytes = bytesOfDataUrl(url);
  if (bytes && readImageHeader(bytes)) return bytes;
  throw new TiroError(`Cannot attach the image: ${bytes ? NOT_AN_IMAGE : NOT_A_DATA_URL}.`);
}

async function readImage(path: string, files: Files): Promise<Buffer> {
  const refusal = (reason: string): TiroError => new TiroError(`Cannot attach the image ${path}: ${reason}.`);
  const file = await files.read(path, undefined).catch((error: unknown) => {
    throw refusal(describeError(error));
  });
  if (!file) throw refusal("there is no such file");
  if (!readImageHeader(file.bytes)) throw refusal(NOT_AN_IMAGE);
  return file.bytes;
}
