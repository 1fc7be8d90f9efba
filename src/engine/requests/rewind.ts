import { TiroError } from "../../base/errors.ts";
import type { CoreThreadRequests, FilesRewound, Rewind } from "../../protocol/thread-requests.ts";
import { loadState, saveBranch } from "../../store/open-thread.ts";
import { activePath, dateBefore } from "../../store/rollout-files.ts";
import { readRollout } from "../../store/rollout-reader.ts";
import type { ThreadParts } from "../thread-parts.ts";

/** The files go first: they can be refused, and then the conversation stays too. */
export async function rewind(
  parts: ThreadParts,
  asked: Rewind,
): Promise<CoreThreadRequests["rewind"]["result"]> {
  const { beforeTurnId } = asked;
  if (!parts.recorder.turnIds.includes(beforeTurnId))
    throw new TiroError(`The thread has no turn with the id ${beforeTurnId}.`);
  if (asked.conversation && !parts.journal)
    throw new TiroError("An ephemeral thread is not stored, so its conversation cannot be rewound.");

  const files = asked.files ? await rewindFiles(parts, asked) : { restored: [], notes: [] };
  return { ...files, branchThreadId: asked.conversation ? dropTurns(parts, beforeTurnId) : null };
}

function rewindFiles({ features }: ThreadParts, asked: Rewind): Promise<FilesRewound> {
  const rewound = features.find((feature) => feature.rewindFiles)?.rewindFiles?.(asked);
  if (!rewound) throw new TiroError("This thread keeps no checkpoints, so its files cannot be rewound.");
  return rewound;
}

function dropTurns(
  { journal, recorder, settings, window }: ThreadParts,
  beforeTurnId: string,
): string | null {
  if (!journal) return null;
  const home = settings.current.config.homes.tiro;
  const count = recorder.turnIds.length - recorder.turnIds.indexOf(beforeTurnId);
  const branchId = saveBranch(home, journal.path);
  // `resume --last` must find the thread, and not the turns that it has dropped.
  dateBefore(activePath(home, branchId), journal.path);
  const failure = journal.rewind(count);
  if (failure) throw failure;

  const warnings: string[] = [];
  recorder.restore(loadState(readRollout(journal.path).lines, home, warnings));
  for (const warning of warnings) recorder.warn(warning);
  const subject = count === 1 ? "1 turn" : `${count} turns`;
  const reason = `the conversation as it was is now thread ${branchId}`;
  recorder.decide({ kind: "rewind", by: "user", outcome: "dropped", subject, reason });
  recorder.send({ type: "rewound", beforeTurnId, context: window.usage });
  return branchId;
}
