// Makes an image fit to send. One that a provider refuses would fail every later request of its thread.
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { abortable } from "../../base/async.ts";
import { errorCode } from "../../base/errors.ts";
import type { Ruling } from "../../protocol/decisions.ts";
import type { ContentPart } from "../../protocol/history.ts";
import { type ImageFormat, readImageHeader, type Size } from "./image-header.ts";
import type { ResizedImage, ResizeJob } from "./image-resize.worker.ts";

// Anthropic's limits, which are the strictest: 2000 pixels once a request has over 20 images, and 5 MB of base64.
const MAX_SIDE = 2000;
const MAX_BYTES = 3_750_000;
/** A small file can claim any size, and decoding it takes memory for every pixel. */
const MAX_MEGAPIXELS = 64;

/** The build puts it beside the bundle. */
const WORKER_FILE = "image-resize.worker.cjs";

export const NOT_AN_IMAGE = "it is not a PNG, JPEG, GIF or WebP file";

/** `note` tells the model what the ruling did. */
export type PreparedImage =
  | { readonly url: string; readonly ruling?: undefined; readonly note?: undefined }
  | { readonly url: string; readonly ruling: Ruling; readonly note: string }
  | { readonly url: undefined; readonly ruling: Ruling; readonly note: string };

export async function prepareImage(
  bytes: Buffer,
  path: string,
  signal?: AbortSignal,
): Promise<PreparedImage> {
  const header = readImageHeader(bytes);
  if (!header) return omitImage(path, NOT_AN_IMAGE);
  const { format, size, orientation } = header;
  if (!size) return omitImage(path, "its header is damaged");
  const longestSide = Math.max(size.width, size.height);
  if (size.width * size.height > MAX_MEGAPIXELS * 1e6) {
    return omitImage(path, `at ${describeSize(size)} it is over ${MAX_MEGAPIXELS} megapixels`);
  }
  if (format === "png" && !bytes.includes("IEND")) return omitImage(path, "the file is cut short");
  if (longestSide <= MAX_SIDE && bytes.length <= MAX_BYTES) return { url: dataUrl(format, bytes) };

  try {
    const job = { bytes, format, orientation, maxSide: MAX_SIDE, maxBytes: MAX_BYTES };
    const resized = await resizeInWorker(job, signal);
    const excess = longestSide > MAX_SIDE ? `${MAX_SIDE} pixels a side` : `${MAX_BYTES / 1e6} MB`;
    const change = `from ${describeSize(resized.originalSize)} to ${describeSize(resized.size)}`;
    const reason = `it is over ${excess}, so it went ${change}, as ${resized.format.toUpperCase()}`;
    return {
      url: dataUrl(resized.format, Buffer.from(resized.bytes)),
      ruling: { kind: "image", by: "code", outcome: "resized", subject: path, reason },
      note: `The image was resized ${change}.`,
    };
  } catch (error) {
    signal?.throwIfAborted();
    const isUninstalled = errorCode(error) === "MODULE_NOT_FOUND";
    const cause = isUninstalled ? "@silvia-odwyer/photon-node is not installed" : "it cannot be decoded";
    return omitImage(path, `it must be made smaller, but ${cause}`);
  }
}

/** `high` is the finest detail that every server knows. */
export function imagePart(url: string): ContentPart {
  return { type: "input_image", image_url: url, detail: "high" };
}

export function omitImage(path: string, reason: string): PreparedImage {
  const ruling: Ruling = { kind: "image", by: "code", outcome: "omitted", subject: path, reason };
  return { url: undefined, ruling, note: `The image was left out: ${reason}.` };
}

/** Resizing blocks for seconds, and WebAssembly gives its memory back only when its thread ends. */
async function resizeInWorker(job: ResizeJob, signal: AbortSignal | undefined): Promise<ResizedImage> {
  // The library prints its panics, which must not reach the user's terminal.
  const options = { workerData: job, stdout: true, stderr: true };
  const worker = new Worker(join(__dirname, WORKER_FILE), options);
  const result = new Promise<ResizedImage>((resolve, reject) => {
    worker.once("message", resolve).on("error", reject);
    worker.once("exit", () => reject(new Error("the worker ended with no result")));
  });
  try {
    return await (signal ? abortable(result, signal) : result);
  } finally {
    void worker.terminate();
  }
}

function dataUrl(format: ImageFormat, bytes: Buffer): string {
  return `data:image/${format};base64,${bytes.toString("base64")}`;
}

function describeSize({ width, height }: Size): string {
  return `${width}x${height}`;
}

export const NOT_A_DATA_URL = "it is not a base64 data URL, and Tiro fetches no images";

export function bytesOfDataUrl(url: string): Buffer | undefined {
  const [prefix] = /^data:[^,]*;base64,/i.exec(url) ?? [];
  return prefix === undefined ? undefined : Buffer.from(url.slice(prefix.length), "base64");
}

export async function prepareDataUrl(url: string, name: string): ReturnType<typeof prepareImage> {
  const bytes = bytesOfDataUrl(url);
  return bytes ? prepareImage(bytes, name) : omitImage(name, NOT_A_DATA_URL);
}
