import { open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { randomHex } from "../base/ids.ts";
import { realPath } from "../base/paths.ts";
import { homeWriteError, makePrivateFolder, PRIVATE_FILE } from "../base/private-files.ts";

/** Replaces a file whole or not at all, readable only by its owner. A link stays, and its target changes. */
export async function writePrivateFile(file: string, text: string): Promise<void> {
  const target = realPath(file);
  const draft = `${target}.${randomHex(8)}.tmp`;
  try {
    makePrivateFolder(dirname(target));
    const handle = await open(draft, "wx", PRIVATE_FILE);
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
    throw homeWriteError(file, error);
  }
}
