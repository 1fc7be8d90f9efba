import { extname } from "node:path";
import { describeError, TiroError } from "../../base/errors.ts";
import { MAX_FILE_MIB, readLimited } from "../../base/read-limited.ts";
import type { UserInput } from "../../protocol/items.ts";

/** An image file as input for an engine whose files may not be this machine's. */
export function inlineImage(path: string): UserInput {
  const format = extname(path).slice(1).toLowerCase().replace("jpg", "jpeg");
  try {
    const data = readLimited(path, MAX_FILE_MIB).toString("base64");
    return { type: "image", url: `data:image/${format};base64,${data}` };
  } catch (error) {
    throw new TiroError(`Cannot attach the image ${path}: ${describeError(error)}.`);
  }
}
