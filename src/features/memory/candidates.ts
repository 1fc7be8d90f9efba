// Which stored threads may be read, and which memories may no longer be kept.
import { existsSync } from "node:fs";
import { heads } from "../../store/catalog.ts";
import { liveLines } from "../../store/live-lines.ts";
import { readPast } from "../../store/past.ts";
import { ownFileInPlace, type RolloutFile } from "../../store/rollout-files.ts";
import type { Head } from "../../store/rollout-head.ts";
import { dated } from "../../store/survey.ts";
import { type Mark, parseMark } from "./mark.ts";
import type { Run } from "./run.ts";
import { STATE_KEY } from "./switch.ts";

const MAX_FAILURES = 3;

export function markOf({ config }: Run, file: RolloutFile): Mark | undefined {
  const lines = liveLines(readPast(file, config.homes, []).lines);
  const line = lines.findLast(({ type, payload }) => type === "tiro_state" && payload.key === STATE_KEY);
  return parseMark(line?.payload.value);
}

/** Whether a thread has changed since it was last read, and is still worth an attempt. */
export function isUnread({ memory, job }: Run, head: Head): boolean {
  const record = memory.ledger.record(head.id);
  if (!record) return true;
  return record.sourceUpdatedAt !== head.updatedAt && (job.all === true || record.failures < MAX_FAILURES);
}

/** Tiro's own root threads inside the age window, the newest first, but those that have failed last. */
export function unreadThreads(run: Run): Head[] {
  const oldest = Date.now() - run.settings.maxAgeMs;
  const found: Head[] = [];
  for (const head of heads(run.config.homes)) {
    if (head.updatedAt < oldest) break;
    const isWanted = head.isOwn && head.isListed && head.id !== run.job.startedBy;
    if (isWanted && existsSync(head.path) && isUnread(run, head)) found.push(head);
  }
  const failuresOf = ({ id }: Head): number => run.memory.ledger.record(id)?.failures ?? 0;
  return found.sort((a, b) => failuresOf(a) - failuresOf(b));
}

export async function dropRuledOut(run: Run): Promise<void> {
  const { memory } = run;
  for (const { threadId, sourceUpdatedAt, isTainted } of memory.ledger.records()) {
    const file = ownFileInPlace(run.config.homes.tiro, threadId);
    const mayBeTainted = (present: RolloutFile): boolean =>
      isTainted || dated([present], 0)[0]?.updatedAt !== sourceUpdatedAt;
    const taint = file && run.settings.excludesTainted && mayBeTainted(file) && markOf(run, file)?.taint;
    if (file && !taint) continue;
    await memory.folder.change(() => memory.removeThreads([threadId]));
    run.record("dropped", threadId, taint ? `${taint} brought in outside content` : "the thread was deleted");
  }
}
