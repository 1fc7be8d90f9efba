import { describeError } from "../base/errors.ts";
import type { ThreadParts } from "./thread-parts.ts";

/** For a thread whose last turn has ended. What fails to close draws a warning, and the rest still closes. */
export async function closeThread(parts: ThreadParts): Promise<void> {
  const { sessions, settings, features, recorder, compaction, saved, request } = parts;
  const attempt = async (work: () => unknown): Promise<void> => {
    try {
      await work();
    } catch (error) {
      recorder.warn(`The thread did not close cleanly: ${describeError(error)}`);
    }
  };
  compaction.candidate?.cancel();
  await compaction.candidate?.done;
  await attempt(() => sessions.killAll(recorder));
  for (const feature of features) await attempt(() => feature.close?.());
  await attempt(() => settings.close());
  if (request.ephemeral) await attempt(() => saved.discard());
  recorder.close();
}
