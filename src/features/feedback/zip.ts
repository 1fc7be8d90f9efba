// Just enough of the ZIP format for a few text files.
import { gzipSync } from "node:zlib";

const SIGNATURES = { local: 0x04034b50, central: 0x02014b50, end: 0x06054b50 };
const VERSION = 20;
const MADE_ON_UNIX = 0x0300 | VERSION;
const UTF8_NAMES = 0x0800;
const DEFLATE = 8;
const FIRST_DOS_DATE = 0x21;
const PRIVATE_FILE_ATTRIBUTES = 0o100600 * 0x10000;
const GZIP = { headerBytes: 10, trailerBytes: 8 };

export function zip(files: ReadonlyMap<string, string>): Buffer {
  const entries: Buffer[] = [];
  const directory: Buffer[] = [];
  let offset = 0;
  for (const [path, text] of files) {
    const name = Buffer.from(path);
    const { data, checksum, size } = compress(text);
    const header = Buffer.concat([
      shorts(VERSION, UTF8_NAMES, DEFLATE, 0, FIRST_DOS_DATE),
      longs(checksum, data.length, size),
      shorts(name.length, 0),
    ]);
    const entry = Buffer.concat([longs(SIGNATURES.local), header, name, data]);
    entries.push(entry);
    directory.push(longs(SIGNATURES.central), shorts(MADE_ON_UNIX), header, shorts(0, 0, 0));
    directory.push(longs(PRIVATE_FILE_ATTRIBUTES, offset), name);
    offset += entry.length;
  }
  const listing = Buffer.concat(directory);
  const end = [
    longs(SIGNATURES.end),
    shorts(0, 0, files.size, files.size),
    longs(listing.length, offset),
    shorts(0),
  ];
  return Buffer.concat([...entries, listing, ...end]);
}

/** A gzip stream holds the same deflated data and checksum, and early Node 20 has no `crc32`. */
function compress(text: string): { data: Buffer; checksum: number; size: number } {
  const stream = gzipSync(text);
  const end = stream.length - GZIP.trailerBytes;
  const data = stream.subarray(GZIP.headerBytes, end);
  return { data, checksum: stream.readUInt32LE(end), size: stream.readUInt32LE(end + 4) };
}

function shorts(...values: number[]): Buffer {
  const bytes = Buffer.alloc(2 * values.length);
  for (const [index, value] of values.entries()) bytes.writeUInt16LE(value, 2 * index);
  return bytes;
}

function longs(...values: number[]): Buffer {
  const bytes = Buffer.alloc(4 * values.length);
  for (const [index, value] of values.entries()) bytes.writeUInt32LE(value, 4 * index);
  return bytes;
}
