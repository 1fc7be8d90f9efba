import { isAscii, isUtf8 } from "node:buffer";

/**
 * A file as a string of its code units: bytes, or 16-bit units in UTF-16.
 * Unlike decoded text, units can be cut and joined without changing a byte, valid or not.
 */
export interface EncodedText {
  /** Without the byte-order mark. */
  readonly units: string;
  /** What a reader sees: U+FFFD stands for invalid bytes. */
  readonly text: string;
  readonly hasBom: boolean;
  readonly hasInvalidBytes: boolean;
  toUnits(text: string): string;
  /** Puts the byte-order mark back. */
  toBytes(units: string): Buffer;
}

export const BOM = "\ufeff";
const UTF8_BOM_UNITS = "\xef\xbb\xbf";
export const UTF8_SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}/g;

export function readEncoded(bytes: Buffer): EncodedText {
  return isUtf16(bytes) ? readUtf16(bytes) : readBytes(bytes);
}

export function isUtf16(bytes: Buffer): boolean {
  return bytes.length >= 2 && bytes.length % 2 === 0 && [0xfffe, 0xfeff].includes(bytes.readUInt16BE(0));
}

/** Decodes UTF-8, and takes each byte that is not part of it for a Latin-1 letter. */
export function decodeWithLatin1(units: string): string {
  return units.replace(UTF8_SEQUENCE, (sequence) => {
    const bytes = Buffer.from(sequence, "latin1");
    return isUtf8(bytes) ? bytes.toString() : sequence;
  });
}

function readUtf16(bytes: Buffer): EncodedText {
  const isBigEndian = bytes[0] === 0xfe;
  const reorder = (buffer: Buffer): Buffer => (isBigEndian ? Buffer.from(buffer).swap16() : buffer);
  const units = reorder(bytes).toString("utf16le", 2);
  return {
    units,
    text: units,
    hasBom: true,
    hasInvalidBytes: false,
    toUnits: (text) => text,
    toBytes: (edited) => reorder(Buffer.from(BOM + edited, "utf16le")),
  };
}

function readBytes(bytes: Buffer): EncodedText {
  const bom = bytes.toString("latin1", 0, 3) === UTF8_BOM_UNITS ? UTF8_BOM_UNITS : "";
  const units = bytes.toString("latin1", bom.length);
  const text = isAscii(bytes) ? units : bytes.toString("utf8", bom.length);
  const hasInvalidBytes = !isUtf8(bytes);
  const isLatin1 = hasInvalidBytes && bom === "" && !/[^\p{ASCII}\ufffd]/u.test(text);
  return {
    units,
    text,
    hasBom: bom !== "",
    hasInvalidBytes,
    toUnits: (added) =>
      isLatin1 && !/[\u0100-\uffff]/.test(added) ? added : Buffer.from(added).toString("latin1"),
    toBytes: (edited) => Buffer.from(bom + edited, "latin1"),
  };
}
