// Images are stored once, by content, and a rollout holds only a reference to each.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writePrivateFile } from "../base/private-files.ts";
import { type ContentPart, type HistoryEntry, mapParts } from "../protocol/history.ts";

const DATA_URL = /^data:image\/(\w+);base64,/;
const REFERENCE = /^tiro-blob:([0-9a-f]{64}\.(\w+))$/;

export function withImagesStored(entry: HistoryEntry, home: string): HistoryEntry {
  return mapParts(entry, (part) => {
    const [prefix, format] = (part.type === "input_image" && DATA_URL.exec(part.image_url)) || [];
    if (part.type !== "input_image" || prefix === undefined) return part;

    const bytes = Buffer.from(part.image_url.slice(prefix.length), "base64");
    const { createHash } = require("node:crypto") as typeof import("node:crypto");
    const name = `${createHash("sha256").update(bytes).digest("hex")}.${format}`;
    const path = join(home, "blobs", name);
    try {
      if (!existsSync(path)) writePrivateFile(path, bytes);
      return { ...part, image_url: `tiro-blob:${name}` };
    } catch {
      // Left inline, the image is not lost; and if the disk is full, the rollout's own write says so.
      return part;
    }
  });
}

export function withImagesLoaded(entry: HistoryEntry, home: string, warnings: string[]): HistoryEntry {
  return mapParts(entry, (part): ContentPart => {
    const [, name, format] = (part.type === "input_image" && REFERENCE.exec(part.image_url)) || [];
    if (part.type !== "input_image" || name === undefined) return part;

    const path = join(home, "blobs", name);
    try {
      return { ...part, image_url: `data:image/${format};base64,${readFileSync(path, "base64")}` };
    } catch {
      warnings.push(`The image ${path} is missing, so the model no longer sees it.`);
      return { type: "input_text", text: "[An image was here, but its file is gone.]" };
    }
  });
}
