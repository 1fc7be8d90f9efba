// A draft, as the input that the engine takes.
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import type { UserInput } from "../../../protocol/items.ts";
import type { ThreadHandle } from "../../../protocol/thread-handle.ts";
import type { FileMention } from "../../../protocol/thread-requests.ts";
import { inlineImage } from "../../common/inline-image.ts";
import { type Draft, unfolded } from "./composer.ts";

const IMAGE_NAME = /\.(png|jpe?g|gif|webp)$/i;
const MENTION = /(?<=^|\s)@(?:"([^"\n]+)"|([^\s:"]*[^\s:".,;!?)]))(?::(\d+)(?:-(\d+))?)?/g;
const ATTACHED = /^<attached_file name=("(?:[^"\\]|\\.)*")>\n/;

/** With `isRemote`, the engine's files may not be this machine's. */
export async function inputOf(draft: Draft, thread: ThreadHandle, isRemote: boolean): Promise<UserInput[]> {
  const images = [...draft.attachments.values()].filter(({ type }) => type === "image");
  // Only what is in view counts: an @ inside a folded paste attaches nothing.
  const mentions = new Map([...draft.text.matchAll(MENTION)].map((match) => [match[0], match]));
  const files = await Promise.all(
    [...mentions.values()].map((match) => thread.request("attachFile", mentionOf(match))),
  );
  return [
    ...images.map(({ content }) => imageInput(content, isRemote)),
    { type: "text", text: unfolded(draft) },
    ...files.flat(),
  ];
}

/** The name of the file that this text carries, if it is one that `@` attached. */
export function attachedName(text: string): string | undefined {
  return ATTACHED.exec(text)?.[1]?.slice(1, -1);
}

/** The image that a paste names. Dropping a file on a terminal pastes its path, quoted for a shell. */
export function pastedImagePath(text: string): string | undefined {
  const word = text.trim().replace(/^(['"])(.*)\1$/, "$2");
  const path = word.replace(/\\([ ()'&])/g, "$1").replace(/^~(?=\/)/, homedir);
  return IMAGE_NAME.test(path) && isAbsolute(path) && isFile(path) ? path : undefined;
}

function imageInput(content: string, isRemote: boolean): UserInput {
  if (content.startsWith("data:")) return { type: "image", url: content };
  return isRemote ? inlineImage(content) : { type: "localImage", path: content };
}

function mentionOf([, quoted, bare, first, last]: RegExpMatchArray): FileMention {
  const name = quoted ?? bare ?? "";
  return first ? { name, lines: [Number(first), Number(last ?? first)] } : { name };
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
