import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { describeError, TiroError } from "../base/errors.ts";
import { randomHex } from "../base/ids.ts";
import { realPath } from "../base/paths.ts";

/** Replaces a file whole or not at all, readable only by its owner. A link stays, and its target changes. */
export async function writePrivateFile(file: string, text: string): Promise<void> {
  const target = realPath(file);
  const draft = `${target}.${randomHex(8)}.tmp`;
  try {
    await mkdir(dirname(target), { recursive: true, mode: 0o700 });
    const handle = await open(draft, "wx", 0o600);
    try {
      await handle.writeFile(text);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await rename(draft, target);
  } catch (error) {
    // The first failure is the one to report.
    await rm(draft, { force: true }).catch(() => {});
    throw new TiroError(
      `Cannot save ${file}: ${describeError(error)}. It is unchanged. Check the folder's permissions and free space.`,
    );
  }
}
