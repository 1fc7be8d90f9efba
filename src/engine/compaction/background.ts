// A summary that is written while the thread goes on, at most once for each window and model.
import { describeError } from "../../base/errors.ts";
import type { TurnContext } from "../turn-context.ts";
import { type Room, summaryFrom } from "./orders.ts";
import type { Candidate } from "./state.ts";

/** The summary in the making, unless its history or its model has been replaced. */
export function currentCandidate({ parts }: TurnContext): Candidate | undefined {
  const { candidate } = parts.compaction;
  const isCurrent =
    candidate?.entries === parts.history.entries && candidate.model === parts.settings.current.model;
  if (isCurrent) return candidate;
  candidate?.cancel();
  parts.compaction.candidate = undefined;
  return undefined;
}

export function startCandidate(turn: TurnContext, room: Room): Candidate {
  const { parts, recorder } = turn;
  const { config, model } = parts.settings.current;
  // It may outlive the turn, and the user is not waiting for it.
  const stop = new AbortController();
  const quiet = { ...turn, signal: stop.signal, recorder: { ...recorder, emit: () => {} } };
  const candidate: Candidate = {
    entries: parts.history.entries,
    length: parts.history.entries.length,
    model,
    cancel: () => stop.abort(new Error("its history or its model is no longer the thread's")),
    done: summaryFrom(quiet, room, { other: config.model, isInBackground: true }).then(
      (summary) => {
        candidate.summary = summary;
      },
      (error: unknown) => {
        const ruling = { subject: "in the background", reason: describeError(error) };
        recorder.decide({ kind: "compaction", by: "code", outcome: "skipped", ...ruling });
      },
    ),
  };
  parts.compaction.candidate = candidate;
  return candidate;
}
