import { closeSync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { makePrivateFolder, PRIVATE_FILE, writeAll } from "../base/private-files.ts";
import { activePath } from "./rollout-files.ts";
import { type SessionMeta, type StoredLine, serialise } from "./rollout-format.ts";
import { whole } from "./rollout-reader.ts";

/** The new file holds the whole past, so it stands alone. It appears whole or not at all. */
export function createRollout(home: string, meta: SessionMeta, past: readonly StoredLine[]): string {
  const path = activePath(home, meta.id);
  const staging = `${path}.tmp`;
  makePrivateFolder(dirname(path));
  const fd = openSync(staging, "w", PRIVATE_FILE);
  try {
    writeAll(fd, Buffer.from(serialise({ type: "session_meta", payload: meta })));
    for (const stored of past) {
      const { ordinal, ...line } = whole(stored);
      writeAll(fd, Buffer.from(`${JSON.stringify(line)}\n`));
    }
    // The original may be rewound or deleted next. A new thread has nothing to lose yet.
    if (past.length > 0) fsyncSync(fd);
    renameSync(staging, path);
  } finally {
    closeSync(fd);
    rmSync(staging, { force: true });
  }
  return path;
}
