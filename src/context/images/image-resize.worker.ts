import { parentPort, workerData } from "node:worker_threads";
import { PhotonImage, resize, SamplingFilter } from "@silvia-odwyer/photon-node";
import type { ImageFormat, Size } from "./image-header.ts";
import { flattenOnWhite, type Pixels, turnUpright, uprightSize } from "./pixels.ts";

const JPEG_QUALITIES = [85, 60, 30];

export interface ResizeJob {
  readonly bytes: Uint8Array;
  readonly format: ImageFormat;
  readonly orientation: number | undefined;
  readonly maxSide: number;
  readonly maxBytes: number;
}

/** Both sizes are those of the upright image. */
export interface ResizedImage {
  readonly bytes: Uint8Array;
  readonly format: ImageFormat;
  readonly size: Size;
  readonly originalSize: Size;
}

function resizeImage(job: ResizeJob): ResizedImage {
  const original = PhotonImage.new_from_byteslice(job.bytes);
  const storedSize = { width: original.get_width(), height: original.get_height() };
  const scale = Math.min(1, job.maxSide / Math.max(storedSize.width, storedSize.height));
  const width = Math.max(1, Math.round(storedSize.width * scale));
  const height = Math.max(1, Math.round(storedSize.height * scale));
  const scaled = scale < 1 ? resize(original, width, height, SamplingFilter.CatmullRom) : original;
  // The EXIF data is lost in encoding, so its turn goes into the pixels.
  const upright = turnUpright({ width, height, rgba: scaled.get_raw_pixels() }, job.orientation);
  return {
    ...encode(upright, job),
    size: { width: upright.width, height: upright.height },
    originalSize: uprightSize(storedSize, job.orientation),
  };
}

/** PNG keeps text sharp, so JPEG is for what was one already or does not fit otherwise. */
function encode({ width, height, rgba }: Pixels, job: ResizeJob): Pick<ResizedImage, "bytes" | "format"> {
  if (job.format !== "jpeg") {
    const bytes = new PhotonImage(rgba, width, height).get_bytes();
    if (bytes.length <= job.maxBytes) return { bytes, format: "png" };
  }
  const opaque = new PhotonImage(flattenOnWhite(rgba), width, height);
  for (const quality of JPEG_QUALITIES) {
    const bytes = opaque.get_bytes_jpeg(quality);
    if (bytes.length <= job.maxBytes) return { bytes, format: "jpeg" };
  }
  throw new Error("no encoding is small enough");
}

parentPort?.postMessage(resizeImage(workerData));
