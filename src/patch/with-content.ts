import { decodeWithLatin1 } from "./encoding.ts";
import { PlainText } from "./plain-text.ts";

const BEYOND_LATIN1 = /[\u0100-\uffff]/;

/** A file's bytes once all its text is replaced. It keeps its line ends, byte-order mark and encoding. */
export function withContent(before: Buffer | undefined, content: string): Buffer {
  const file = before && new PlainText(before);
  if (!before || !file || file.isBinary) return Buffer.from(content);
  // Latin-1 cannot hold this content, and a file in two encodings is of no use, so all of it becomes UTF-8.
  const outgrowsLatin1 =
    file.hasInvalidBytes && BEYOND_LATIN1.test(content) && !BEYOND_LATIN1.test(file.text);
  if (outgrowsLatin1) return withContent(Buffer.from(decodeWithLatin1(before.toString("latin1"))), content);
  return file.rewrite([{ start: 0, end: file.text.length, text: content }]);
}
