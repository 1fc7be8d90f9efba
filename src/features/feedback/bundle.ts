// Writes a bundle: a ZIP file that only the user can read, and that goes nowhere.
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { release } from "node:os";
import { basename, isAbsolute, join } from "node:path";
import { describeError, errorCode, TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { makePrivateFolder, PRIVATE_FILE } from "../../base/private-files.ts";
import { decodeText } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import {
  type FeedbackChoice,
  type FeedbackPart,
  partsOnOffer,
  type SavedFeedback,
} from "../../protocol/extensions/feedback.ts";
import { asJson, collect } from "./parts.ts";
import type { Scene } from "./scene.ts";
import { zip } from "./zip.ts";

const BUNDLE_FORMAT = 1;
const MAX_EXTRA_MB = 8;

export function preview(scene: Scene): Promise<FeedbackPart[]> {
  return collect(scene, partsOnOffer(scene.thread !== undefined));
}

export async function save(scene: Scene, choice: FeedbackChoice): Promise<SavedFeedback> {
  const { category, note = "", tags = {}, extraFiles = [] } = choice;
  const createdAt = new Date().toISOString();
  const parts = await collect(scene, [...new Set(choice.parts)]);
  const contents = new Map([
    ...parts.map(({ file, text }) => [file, text] as const),
    ...extraFiles.map(
      (path, index) => [`logs/${index + 1}-${basename(path)}`, scene.redact(readLog(path))] as const,
    ),
  ]);
  const report = {
    version: BUNDLE_FORMAT,
    createdAt,
    category,
    note,
    tags,
    threadId: scene.thread?.id ?? null,
    tiro: VERSION,
    node: process.versions.node,
    system: `${process.platform} ${release()} ${process.arch}`,
    files: [...contents.keys()],
  };
  const files = new Map([["report.json", asJson(report, scene.redact)], ...contents]);
  const name = `tiro-feedback-${createdAt.slice(0, 10)}-${randomHex(6)}.zip`;
  const path = choice.path ?? join(makePrivateFolder(join(scene.homes.tiro, "feedback")), name);
  writeNew(path, zip(files));
  return { path, files: [...files.keys()] };
}

function readLog(path: string): string {
  try {
    if (!isAbsolute(path)) throw new Error("its path is not absolute");
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_EXTRA_MB * 1024 * 1024)
      throw new Error(`it is not a regular file of at most ${MAX_EXTRA_MB} MB`);
    return decodeText(readFileSync(path));
  } catch (error) {
    throw new TiroError(`Cannot add ${path}: ${describeError(error)}. Correct it, or leave it out.`);
  }
}

function writeNew(path: string, bytes: Buffer): void {
  if (!isAbsolute(path)) throw new TiroError(`${path} is not an absolute path. Give the whole path.`);
  try {
    writeFileSync(path, bytes, { flag: "wx", mode: PRIVATE_FILE });
  } catch (error) {
    const isPartial = ["ENOSPC", "EDQUOT", "EFBIG"].includes(errorCode(error) ?? "");
    if (isPartial) rmSync(path, { force: true });
    throw new TiroError(`Cannot write ${path}: ${describeError(error)}. Choose another path.`);
  }
}
