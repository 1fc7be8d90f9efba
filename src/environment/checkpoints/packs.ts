// Contents lie end to end in pack files. A pack has one writer and never changes afterwards, so nothing is locked.
import { createHash, hash as hashAtOnce } from "node:crypto";
import { closeSync, fsyncSync, openSync, readSync } from "node:fs";
import { basename, join } from "node:path";
import { isMissing, TiroError } from "../../base/errors.ts";
import { PRIVATE_FILE, writeAll } from "../../base/private-files.ts";

const HASH_LENGTH = 22;
const MAX_OPEN_PACKS = 32;

/** `HASH:PACK:OFFSET:LENGTH`, where the pack is named within a folder that the reader knows. */
export type Address = string;

export class DamageError extends TiroError {
  constructor(path: string) {
    super(`The checkpoint data in ${path} is missing or damaged.`);
  }
}

export function hashOf(bytes: Uint8Array | string): string {
  // Node has the quicker call since 20.12.
  const digest =
    hashAtOnce?.("sha256", bytes, "base64url") ?? createHash("sha256").update(bytes).digest("base64url");
  return digest.slice(0, HASH_LENGTH);
}

export function hashIn(address: Address): string {
  return address.slice(0, HASH_LENGTH);
}

export class PackWriter {
  readonly #path: string;
  readonly #name: string;
  #fd: number | undefined;
  size = 0;

  /** The file is made only once there is something to put in it. */
  constructor(path: string) {
    this.#path = path;
    this.#name = basename(path);
  }

  /** Gives back `known` if that holds the same bytes. */
  add(bytes: Uint8Array, known?: Address): Address {
    const hash = hashOf(bytes);
    if (known?.startsWith(hash)) return known;
    this.#fd ??= openSync(this.#path, "wx", PRIVATE_FILE);
    writeAll(this.#fd, bytes);
    this.size += bytes.length;
    return `${hash}:${this.#name}:${this.size - bytes.length}:${bytes.length}`;
  }

  flush(): void {
    if (this.#fd !== undefined) fsyncSync(this.#fd);
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }
}

export class PackReader {
  readonly #folder: string;
  readonly #open = new Map<string, number>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Throws rather than give other bytes than were stored. */
  read(address: Address): Buffer {
    const [hash, pack = "", offset, length] = address.split(":");
    const path = join(this.#folder, pack);
    // Node aligns it to eight bytes, so a listing can read its numbers in place.
    const bytes = Buffer.allocUnsafe(Number(length));
    const count = readSync(this.#descriptor(path), bytes, 0, bytes.length, Number(offset));
    if (count !== bytes.length || hashOf(bytes) !== hash) throw new DamageError(path);
    return bytes;
  }

  close(): void {
    for (const fd of this.#open.values()) closeSync(fd);
    this.#open.clear();
  }

  #descriptor(path: string): number {
    if (this.#open.size > MAX_OPEN_PACKS) this.close();
    try {
      const fd = this.#open.get(path) ?? openSync(path, "r");
      this.#open.set(path, fd);
      return fd;
    } catch (error) {
      throw isMissing(error) ? new DamageError(path) : error;
    }
  }
}

export async function closing<Held extends { close(): void }, Result>(
  held: Held,
  work: (held: Held) => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await work(held);
  } finally {
    held.close();
  }
}
