// Fetches one large file. It gets its name only when its size and hash are right.
import { createHash } from "node:crypto";
import { constants, createReadStream, existsSync, renameSync, rmSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { homeWriteError, PRIVATE_FILE } from "../../base/private-files.ts";
import { Fault } from "../fault.ts";
import { sizeOf } from "./disk.ts";
import { get, networkFault, type Source } from "./get.ts";
import type { Setup } from "./setup.ts";

/** Tries in a row that get no further than an earlier one. */
const MAX_FRUITLESS_TRIES = 3;
const RETRY_WAIT_MS = 250;
const HASH_CHUNK_BYTES = 4 * 1024 * 1024;

export interface Download extends Source {
  readonly path: string;
  readonly size: number;
  readonly sha256: string;
}

export function missingBytes(file: Download): number {
  return existsSync(file.path) ? 0 : Math.max(0, file.size - sizeOf(partPath(file)));
}

/** Throws a `Fault` for what the server or the network did. */
export async function download(file: Download, setup: Setup): Promise<void> {
  if (existsSync(file.path)) return;
  const part = partPath(file);
  await fetchAll(file, setup);
  if (sizeOf(part) !== file.size || (await hashOf(file, setup)) !== file.sha256) {
    rmSync(part, { force: true });
    const what = "brought a file that does not match its published size and SHA-256, so it was deleted";
    throw new Fault({ kind: "rejected" }, { what, advice: "Run the command again." });
  }
  renameSync(part, file.path);
}

/** Named by the hash, so that a file which changed on the server is not joined to the start of the old one. */
function partPath(file: Download): string {
  return `${file.path}.${file.sha256.slice(0, 12)}.part`;
}

async function fetchAll(file: Download, setup: Setup): Promise<void> {
  const part = partPath(file);
  let furthest = sizeOf(part);
  let fruitlessTries = 0;
  while (sizeOf(part) < file.size) {
    try {
      await fetchRest(file, setup);
    } catch (error) {
      setup.signal.throwIfAborted();
      fruitlessTries = sizeOf(part) > furthest ? 0 : fruitlessTries + 1;
      furthest = Math.max(furthest, sizeOf(part));
      const mayPass = error instanceof Fault && error.failure.kind !== "rejected";
      if (!mayPass || fruitlessTries === MAX_FRUITLESS_TRIES) throw error;
      await sleep(RETRY_WAIT_MS * fruitlessTries ** 2);
    }
  }
}

async function fetchRest(file: Download, setup: Setup): Promise<void> {
  const part = partPath(file);
  const have = sizeOf(part);
  const response = await get(file, have > 0 ? { range: `bytes=${have}-` } : {}, setup);
  // A server that knows no ranges sends the file from its start.
  let position = Number(/^bytes (\d+)-/.exec(response.headers["content-range"] ?? "")?.[1] ?? 0);
  let output: FileHandle | undefined;
  try {
    if (position > have) throw networkFault("the server sent another range than was asked for");
    output = await open(part, constants.O_WRONLY | constants.O_CREAT, PRIVATE_FILE);
    for await (const chunk of chunksOf(response)) {
      await writeAt(output, chunk, position);
      position += chunk.length;
      if (position > file.size) return;
      setup.ui.progress(basename(file.path), position, file.size);
    }
    if (position < file.size) throw networkFault("the file ended early");
    await output.sync();
  } catch (error) {
    throw error instanceof Fault ? error : homeWriteError(part, error);
  } finally {
    response.destroy();
    await output?.close();
  }
}

async function* chunksOf(response: IncomingMessage): AsyncIterable<Buffer> {
  try {
    yield* response;
  } catch (error) {
    throw networkFault(error);
  }
}

async function writeAt(output: FileHandle, chunk: Buffer, position: number): Promise<void> {
  for (let done = 0; done < chunk.length; ) {
    done += (await output.write(chunk, done, chunk.length - done, position + done)).bytesWritten;
  }
}

async function hashOf(file: Download, { ui, signal }: Setup): Promise<string> {
  const hash = createHash("sha256");
  const stream = createReadStream(partPath(file), { highWaterMark: HASH_CHUNK_BYTES });
  for await (const chunk of stream) {
    signal.throwIfAborted();
    hash.update(chunk);
    ui.progress(`Checking ${basename(file.path)}`, stream.bytesRead, file.size);
  }
  return hash.digest("hex");
}
