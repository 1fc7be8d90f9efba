// Removes the images to which no rollout refers, while other processes go on writing.
// A writer touches an image after it has written the line that refers to it, and stores it again if it is gone. So a
// line that the scan missed shows in the image's time, which is read only once the image is out of the writer's reach.
import { createReadStream, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { isMissing } from "../base/errors.ts";
import { filesIn, foldersOf, namesIn } from "./rollout-files.ts";

const REFERENCES = /tiro-blob:([0-9a-f]{64})\./g;
const REFERENCE_LENGTH = 75;
const IMAGE_NAME = /^([0-9a-f]{64})\.\w+(\.removing)?$/;

/** Their hashes. */
export async function imagesIn(rollout: string): Promise<string[]> {
  const hashes: string[] = [];
  let tail = "";
  try {
    for await (const chunk of createReadStream(rollout, "latin1")) {
      const text = tail + chunk;
      for (const [, hash = ""] of text.matchAll(REFERENCES)) hashes.push(hash);
      tail = text.slice(-REFERENCE_LENGTH);
    }
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  return hashes;
}

export async function removeUnusedImages(home: string): Promise<void> {
  const startedAt = Date.now();
  const used = await imagesInUse(home);
  for (const name of namesIn(join(home, "blobs"))) {
    const [, hash, isLeftOver] = IMAGE_NAME.exec(name) ?? [];
    if (hash === undefined || (used.has(hash) && !isLeftOver)) continue;
    const path = join(home, "blobs", name.replace(/\.removing$/, ""));
    const aside = `${path}.removing`;
    try {
      if (!isLeftOver) renameSync(path, aside);
      if (used.has(hash) || Math.round(statSync(aside).mtimeMs) >= startedAt) renameSync(aside, path);
      else rmSync(aside);
    } catch (error) {
      if (!isMissing(error)) throw error;
    }
  }
}

/** It looks again until it finds nothing new, since a rollout can be forked or archived meanwhile. */
async function imagesInUse(home: string): Promise<Set<string>> {
  const used = new Set<string>();
  const scanned = new Set<string>();
  for (;;) {
    const files = foldersOf(home, true).flatMap(filesIn);
    const unscanned = files.filter(({ path }) => !scanned.has(path));
    if (unscanned.length === 0) return used;
    for (const { path } of unscanned) {
      for (const hash of await imagesIn(path)) used.add(hash);
      scanned.add(path);
    }
  }
}
