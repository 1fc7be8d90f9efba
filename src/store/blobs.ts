// Images and audio are stored once, by content, and a rollout holds only a reference to each.
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { audioFormatOf } from "../base/audio.ts";
import { describeError, isMissing } from "../base/errors.ts";
import { writePrivateFile } from "../base/private-files.ts";
import { MAX_FILE_MIB, readLimited } from "../base/read-limited.ts";
import { type ContentPart, type HistoryEntry, mapParts } from "../protocol/history.ts";
import type { Item, ToolContent } from "../protocol/items.ts";

const DATA_URL = /^data:(?:image\/(\w+)|[^,]*);base64,/;
const REFERENCE = /^tiro-blob:([0-9a-f]{64}\.(\w+))$/;
const GONE = {
  image: "[An image was here, but its file is gone.]",
  audio: "[Audio was here, but its file is gone.]",
};

type Medium = keyof typeof GONE;

/** Stores the images and the audio of the lines that one writer appends. */
export class ImageWriter {
  readonly #home: string;
  readonly #unconfirmed = new Map<string, Buffer>();

  constructor(home: string) {
    this.#home = home;
  }

  entry(entry: HistoryEntry): HistoryEntry {
    return mapParts(entry, (part) => {
      if (part.type === "input_image") return { ...part, image_url: this.#store(part.image_url, "image") };
      return part.type === "input_audio"
        ? { ...part, audio_url: this.#store(part.audio_url, "audio") }
        : part;
    });
  }

  item(item: Item): Item {
    return mapUrls(item, (url, medium) => this.#store(url, medium));
  }

  /** To be called once the line is written, as unused-images.ts explains. */
  confirm(): void {
    for (const [path, bytes] of this.#unconfirmed) keep(path, bytes);
    this.#unconfirmed.clear();
  }

  #store(url: string, medium: Medium): string {
    const [prefix, imageFormat] = DATA_URL.exec(url) ?? [];
    if (prefix === undefined) return url;
    const bytes = Buffer.from(url.slice(prefix.length), "base64");
    const format = medium === "image" ? imageFormat : audioFormatOf(bytes);
    if (format === undefined) return url;

    const { createHash } = require("node:crypto") as typeof import("node:crypto");
    const name = `${createHash("sha256").update(bytes).digest("hex")}.${format}`;
    const path = join(this.#home, "blobs", name);
    // Left inline, it is not lost; and if the disk is full, the rollout's own write says so.
    if (!keep(path, bytes)) return url;
    this.#unconfirmed.set(path, bytes);
    return `tiro-blob:${name}`;
  }
}

/** Touches the file, or else writes it. Returns whether it is there now. */
function keep(path: string, bytes: Buffer): boolean {
  const touch = (): void => utimesSync(path, new Date(), new Date());
  return succeeds(touch) || succeeds(() => writePrivateFile(path, bytes));
}

function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}

export function withImagesLoaded(entry: HistoryEntry, home: string, warnings: string[]): HistoryEntry {
  return mapParts(entry, (part): ContentPart => {
    if (part.type === "input_image") {
      const url = load(part.image_url, "image", home, warnings);
      return url === undefined ? { type: "input_text", text: GONE.image } : { ...part, image_url: url };
    }
    if (part.type !== "input_audio") return part;
    const url = load(part.audio_url, "audio", home, warnings);
    return url === undefined ? { type: "input_text", text: GONE.audio } : { ...part, audio_url: url };
  });
}

/** What is missing has an empty URL. */
export function itemWithImagesLoaded(item: Item, home: string, warnings: string[]): Item {
  return mapUrls(item, (url, medium) => load(url, medium, home, warnings) ?? "");
}

function load(url: string, medium: Medium, home: string, warnings: string[]): string | undefined {
  const [, name, format] = REFERENCE.exec(url) ?? [];
  if (name === undefined) return url;
  const path = join(home, "blobs", name);
  try {
    return `data:${medium}/${format};base64,${readLimited(path, MAX_FILE_MIB).toString("base64")}`;
  } catch (error) {
    const fault = isMissing(error) ? "is missing" : `cannot be read (${describeError(error)})`;
    const sense = medium === "image" ? "sees" : "hears";
    warnings.push(`The ${medium} ${path} ${fault}, so the model no longer ${sense} it.`);
    return undefined;
  }
}

function mapUrls(item: Item, map: (url: string, medium: Medium) => string): Item {
  if (item.type === "userMessage") {
    const content = item.content.map((part) =>
      part.type === "image" || part.type === "audio" ? { ...part, url: map(part.url, part.type) } : part,
    );
    return { ...item, content };
  }
  const mapped = (part: ToolContent): ToolContent => {
    if (part.type === "inputImage") return { ...part, imageUrl: map(part.imageUrl, "image") };
    return part.type === "inputAudio" ? { ...part, audioUrl: map(part.audioUrl, "audio") } : part;
  };
  if (item.type === "functionCallOutput" && typeof item.output !== "string")
    return { ...item, output: item.output.map(mapped) };
  if (item.type !== "dynamicToolCall" || !item.contentItems) return item;
  return { ...item, contentItems: item.contentItems.map(mapped) };
}
