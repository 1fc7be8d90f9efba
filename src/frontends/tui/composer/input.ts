// A draft, as the input that the engine takes.
import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { extname, isAbsolute, resolve } from "node:path";
import { isInside, realPath } from "../../../base/paths.ts";
import type { UserInput } from "../../../protocol/items.ts";
import { type Draft, unfolded } from "./composer.ts";

const IMAGE_NAME = /\.(png|jpe?g|gif|webp)$/i;
const MENTION = /(?<=^|\s)@(?:"([^"\n]+)"|([^\s:"]*[^\s:".,;!?)]))(?::(\d+)(?:-(\d+))?)?/g;
const ATTACHED = /^<attached_file name=("(?:[^"\\]|\\.)*")>\n/;
const MAX_FILE_BYTES = 5_000_000;
const MAX_ATTACHED_LENGTH = 40_000;

export interface Place {
  readonly cwd: string;
  /** The engine's files may not be this machine's. */
  readonly isRemote: boolean;
}

export function inputOf(draft: Draft, { cwd, isRemote }: Place): UserInput[] {
  const images = [...draft.attachments.values()].filter(({ type }) => type === "image");
  // Only what is in view counts: an @ inside a folded paste attaches nothing.
  const mentions = new Map([...draft.text.matchAll(MENTION)].map((match) => [match[0], match]));
  return [
    ...images.map(({ content }) => imageInput(content, isRemote)),
    { type: "text", text: unfolded(draft) },
    ...(isRemote ? [] : [...mentions.values()].flatMap((match) => mentioned(match, cwd))),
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
  return IMAGE_NAME.test(path) && isAbsolute(path) && fileSize(path) !== undefined ? path : undefined;
}

function imageInput(content: string, isRemote: boolean): UserInput {
  if (content.startsWith("data:")) return { type: "image", url: content };
  if (!isRemote) return { type: "localImage", path: content };
  const format = extname(content).slice(1).toLowerCase().replace("jpg", "jpeg");
  return { type: "image", url: `data:image/${format};base64,${readFileSync(content, "base64")}` };
}

/** What cannot be attached stays a name in the text, for the model to read under the sandbox's rules. */
function mentioned([, quoted, bare, first, last]: RegExpMatchArray, cwd: string): UserInput[] {
  const name = quoted ?? bare ?? "";
  try {
    const path = realPath(resolve(cwd, name));
    // A link in the workspace must not send a file from outside it.
    if (!isInside(path, cwd) || (fileSize(path) ?? Number.POSITIVE_INFINITY) > MAX_FILE_BYTES) return [];
    if (IMAGE_NAME.test(path)) return [{ type: "localImage", path }];
    const whole = readFileSync(path, "utf8");
    const [from, to] = [Math.max(1, Number(first)), Number(last ?? first)];
    const text = first
      ? whole
          .split("\n")
          .slice(from - 1, to)
          .join("\n")
      : whole;
    if (text.length > MAX_ATTACHED_LENGTH || text.includes("\0")) return [];
    const label = JSON.stringify(first ? `${name}:${from}-${to}` : name);
    const framed = text.replaceAll("</attached_file", "<\\/attached_file");
    return [{ type: "text", text: `<attached_file name=${label}>\n${framed}\n</attached_file>` }];
  } catch {
    return [];
  }
}

function fileSize(path: string): number | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}
