// What `@path` adds to the user's input.
import { extname, resolve } from "node:path";
import { audioFormatOf } from "../../base/audio.ts";
import { describeError } from "../../base/errors.ts";
import { isInside } from "../../base/paths.ts";
import { withoutClosingTag } from "../../context/frames.ts";
import type { UserInput } from "../../protocol/items.ts";
import type { FileMention } from "../../protocol/thread-requests.ts";
import type { Site } from "../site.ts";
import type { ThreadParts } from "../thread-parts.ts";

const IMAGE_NAME = /\.(png|jpe?g|gif|webp)$/i;
const AUDIO_NAME = /\.(wav|mp3|m4a|ogg|opus)$/i;
const MAX_FILE_BYTES = 5_000_000;
const MAX_ATTACHED_LENGTH = 40_000;

/** A file that cannot be read draws a warning, and the input goes without it. */
export function attachFile(mention: FileMention, { settings, recorder }: ThreadParts): Promise<UserInput[]> {
  const canHear = settings.upcoming.model.info.audioFormats !== undefined;
  return attach(mention, settings.current.rig.sites[0], canHear).catch((error: unknown) => {
    recorder.warn(`@${mention.name} is not attached. ${describeError(error)}.`);
    return [];
  });
}

async function attach(mention: FileMention, site: Site, canHear: boolean): Promise<UserInput[]> {
  const { files } = site.environment;
  const folder = (await files.locate(site.config.cwd)).target;
  const path = (await files.locate(resolve(folder, mention.name))).target;
  // A link in the workspace must not send a file from outside it.
  if (!isInside(path, folder) || (await files.isFolder(path))) return [];
  const file = await files.read(path, site.confinement);
  if (!file || file.bytes.length > MAX_FILE_BYTES) return [];
  if (AUDIO_NAME.test(path)) return canHear ? audioOf(file.bytes) : [];
  return IMAGE_NAME.test(path) ? [imageOf(path, file.bytes)] : textOf(mention, file.bytes.toString());
}

function imageOf(path: string, bytes: Buffer): UserInput {
  const format = extname(path).slice(1).toLowerCase().replace("jpg", "jpeg");
  return { type: "image", url: `data:image/${format};base64,${bytes.toString("base64")}` };
}

function audioOf(bytes: Buffer): UserInput[] {
  const format = audioFormatOf(bytes);
  return format ? [{ type: "audio", url: `data:audio/${format};base64,${bytes.toString("base64")}` }] : [];
}

function textOf({ name, lines }: FileMention, whole: string): UserInput[] {
  const [first = 1, last] = lines ?? [];
  const from = Math.max(1, first);
  const chosen = whole.split("\n").slice(from - 1, last);
  const text = chosen.join("\n");
  if (text.length > MAX_ATTACHED_LENGTH || text.includes("\0")) return [];
  const label = JSON.stringify(lines ? `${name}:${from}-${last}` : name);
  const body = withoutClosingTag("attached_file", text);
  return [{ type: "text", text: `<attached_file name=${label}>\n${body}\n</attached_file>` }];
}
