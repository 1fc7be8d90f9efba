// Drops a thread's checkpoints when the thread is deleted.
import { createReadStream } from "node:fs";
import { isMissing } from "../../base/errors.ts";
import { openCheckpoints } from "../../environment/checkpoints/open.ts";
import { filesIn, foldersOf } from "../../store/rollout-files.ts";

const ID_LENGTH = 36;

/**
 * Call it once the thread's rollout is gone. A fork keeps its parent's turn ids, so a turn that any other rollout
 * names keeps its checkpoint. Those on another machine are left to that machine's size cap.
 */
export async function forgetCheckpoints(home: string, turnIds: readonly string[]): Promise<void> {
  const port = openCheckpoints(home, {});
  const unused = new Set(turnIds);
  for (const { path } of foldersOf(home, true).flatMap(filesIn)) {
    if (unused.size === 0) return;
    for (const id of await turnsNamedIn(path)) unused.delete(id);
  }
  await port.drop({ turnIds: [...unused] });
}

async function turnsNamedIn(rollout: string): Promise<Set<string>> {
  const ids = new Set<string>();
  let tail = "";
  try {
    for await (const chunk of createReadStream(rollout, "latin1")) {
      const text = tail + chunk;
      for (const [, id = ""] of text.matchAll(/"turn_id":"([0-9a-f-]{36})"/g)) ids.add(id);
      tail = text.slice(-2 * ID_LENGTH);
    }
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
  return ids;
}
