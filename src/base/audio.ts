/** Each is the subtype of its media type. */
export const AUDIO_FORMATS = ["wav", "mpeg", "mp4", "webm", "ogg"] as const;

export type AudioFormat = (typeof AUDIO_FORMATS)[number];

/** By its first bytes, since a file's name and a declared type are often wrong. */
export function audioFormatOf(bytes: Buffer): AudioFormat | undefined {
  const head = bytes.toString("latin1", 0, 12);
  if (head.startsWith("RIFF") && head.endsWith("WAVE")) return "wav";
  if (head.startsWith("ID3") || startsWithMp3Frame(bytes)) return "mpeg";
  if (head.startsWith("ftyp", 4)) return "mp4";
  if (head.startsWith("\x1a\x45\xdf\xa3")) return "webm";
  return head.startsWith("OggS") ? "ogg" : undefined;
}

/** Eleven set bits, two of the version, and two that say layer III. */
function startsWithMp3Frame([first, second = 0]: Buffer): boolean {
  return first === 0xff && (second & 0b1110_0110) === 0b1110_0010;
}
