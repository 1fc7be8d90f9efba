// Images are stored once, by content, and a rollout holds only a reference to each.
import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { writePrivateFile } from "../base/private-files.ts";
import { type ContentPart, type HistoryEntry, mapParts } from "../protocol/history.ts";
import type { Item } from "../protocol/items.ts";

const DATA_URL = /^data:image\/(\w+);base64,/;
const REFERENCE = /^tiro-blob:([0-9a-f]{64}\.(\w+))$/;
const GONE = "[An image was here, but its file is gone.]";

/** Stores the images of the lines that one writer appends. */
export class ImageWriter {
  readonly #home: string;
  readonly #unconfirmed = new Map<string, Buffer>();

  constructor(home: string) {
    this.#home = home;
  }

  entry(entry: HistoryEntry): HistoryEntry {
    return mapParts(entry, (part) =>
      part.type === "input_image" ? { ...part, image_url: this.#store(part.image_url) } : part,
    );
  }

  item(item: Item): Item {
    return mapImageUrls(item, (url) => this.#store(url));
  }

  /** To be called once the line is written, as unused-images.ts explains. */
  confirm(): void {
    for (const [path, bytes] of this.#unconfirmed) keep(path, bytes);
    this.#unconfirmed.clear();
  }

  #store(url: string): string {
    const [prefix, format] = DATA_URL.exec(url) ?? [];
    if (prefix === undefined) return url;

    const bytes = Buffer.from(url.slice(prefix.length), "base64");
    const { createHash } = require("node:crypto") as typeof import("node:crypto");
    const name = `${createHash("sha256").update(bytes).digest("hex")}.${format}`;
    const path = join(this.#home, "blobs", name);
    // Left inline, the image is not lost; and if the disk is full, the rollout's own write says so.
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
    if (part.type !== "input_image") return part;
    const url = load(part.image_url, home, warnings);
    return url === undefined ? { type: "input_text", text: GONE } : { ...part, image_url: url };
  });
}

/** A missing image has an empty URL. */
export function itemWithImagesLoaded(item: Item, home: string, warnings: string[]): Item {
  return mapImageUrls(item, (url) => load(url, home, warnings) ?? "");
}

function load(url: string, home: string, warnings: string[]): string | undefined {
  const [, name, format] = REFERENCE.exec(url) ?? [];
  if (name === undefined) return url;
  const path = join(home, "blobs", name);
  try {
    return `data:image/${format};base64,${readFileSync(path, "base64")}`;
  } catch {
    warnings.push(`The image ${path} is missing, so the model no longer sees it.`);
    return undefined;
  }
}

function mapImageUrls(item: Item, map: (url: string) => string): Item {
  if (item.type === "userMessage") {
    const content = item.content.map((part) =>
      part.type === "image" ? { ...part, url: map(part.url) } : part,
    );
    return { ...item, content };
  }
  if (item.type !== "dynamicToolCall" || !item.contentItems) return item;
  const contentItems = item.contentItems.map((part) =>
    part.type === "inputImage" ? { ...part, imageUrl: map(part.imageUrl) } : part,
  );
  return { ...item, contentItems };
}
