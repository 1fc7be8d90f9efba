// What an image's first bytes say of it. Nothing here decodes a pixel.

export type ImageFormat = "png" | "jpeg" | "gif" | "webp";

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface ImageHeader {
  readonly format: ImageFormat;
  /** Undefined if the header breaks off before it. */
  readonly size?: Size;
  /** A JPEG's EXIF orientation: from 1, which is upright, to 8. */
  readonly orientation?: number;
}

type Details = Omit<ImageHeader, "format">;

const FORMATS: readonly { format: ImageFormat; signature: RegExp; read(bytes: Buffer): Details }[] = [
  { format: "png", signature: /^89504e47/, read: readPng },
  { format: "jpeg", signature: /^ffd8ff/, read: readJpeg },
  { format: "gif", signature: /^47494638/, read: readGif },
  { format: "webp", signature: /^52494646.{8}57454250/, read: readWebp },
];

const JPEG_EXIF = 0xe1;
const JPEG_SCAN = 0xda;
/** The markers from C0 to CF start a frame, but for these. */
const JPEG_TABLES = [0xc4, 0xc8, 0xcc];
const EXIF_ORIENTATION = 0x0112;

/** Undefined if it is no image that models take. */
export function readImageHeader(bytes: Buffer): ImageHeader | undefined {
  const start = bytes.toString("hex", 0, 12);
  const match = FORMATS.find(({ signature }) => signature.test(start));
  return match && { format: match.format, ...unlessCutShort(() => match.read(bytes)) };
}

function unlessCutShort<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function readPng(bytes: Buffer): Details {
  if (bytes.toString("latin1", 12, 16) !== "IHDR") return {};
  return { size: { width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) } };
}

function readGif(bytes: Buffer): Details {
  return { size: { width: bytes.readUInt16LE(6), height: bytes.readUInt16LE(8) } };
}

function readWebp(bytes: Buffer): Details {
  switch (bytes.toString("latin1", 12, 16)) {
    case "VP8 ":
      return { size: { width: bytes.readUInt16LE(26) & 0x3fff, height: bytes.readUInt16LE(28) & 0x3fff } };
    case "VP8L": {
      const bits = bytes.readUInt32LE(21);
      return { size: { width: (bits & 0x3fff) + 1, height: ((bits >> 14) & 0x3fff) + 1 } };
    }
    case "VP8X":
      return { size: { width: bytes.readUIntLE(24, 3) + 1, height: bytes.readUIntLE(27, 3) + 1 } };
    default:
      return {};
  }
}

function readJpeg(bytes: Buffer): Details {
  let size: Size | undefined;
  let orientation: number | undefined;
  for (const { marker, data } of jpegSegments(bytes)) {
    if (marker === JPEG_EXIF) orientation ??= unlessCutShort(() => exifOrientation(data));
    const startsFrame = marker >> 4 === 0xc && !JPEG_TABLES.includes(marker);
    if (startsFrame) size ??= { width: data.readUInt16BE(3), height: data.readUInt16BE(1) };
  }
  return { size, orientation };
}

function* jpegSegments(bytes: Buffer): Generator<{ marker: number; data: Buffer }> {
  let at = 2;
  while (at + 4 <= bytes.length) {
    const marker = bytes.readUInt8(at + 1);
    // Decoders skip padding and stray bytes between segments.
    if (bytes[at] !== 0xff || marker === 0xff || marker === 0) {
      at++;
      continue;
    }
    if (marker === JPEG_SCAN) return;
    const end = at + 2 + bytes.readUInt16BE(at + 2);
    yield { marker, data: bytes.subarray(at + 4, end) };
    at = end;
  }
}

function exifOrientation(segment: Buffer): number | undefined {
  if (segment.toString("latin1", 0, 6) !== "Exif\0\0") return undefined;
  const tiff = new DataView(segment.buffer, segment.byteOffset + 6, segment.length - 6);
  const isLittleEndian = segment.toString("latin1", 6, 8) === "II";
  const directory = tiff.getUint32(4, isLittleEndian);
  for (let index = 0; index < tiff.getUint16(directory, isLittleEndian); index++) {
    const field = directory + 2 + index * 12;
    if (tiff.getUint16(field, isLittleEndian) === EXIF_ORIENTATION)
      return tiff.getUint16(field + 8, isLittleEndian);
  }
  return undefined;
}
