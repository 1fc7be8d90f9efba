// The work that each kind of turn does.
import { TiroError } from "../base/errors.ts";
import type { TaskKind } from "../protocol/events.ts";
import type { ReviewTarget } from "../protocol/extensions/review.ts";
import type { Reporter } from "../protocol/reporter.ts";
import { WindowKeeper } from "./compaction/window-keeper.ts";
import { tellSections } from "./prompt-updates.ts";
import type { TurnRecorder } from "./recorder.ts";
import type { TurnContext } from "./turn-context.ts";
import { runTurnLoop, waitForUserCommands } from "./turn-loop.ts";
import { WorldState } from "./world-state.ts";

export interface Task {
  readonly kind: TaskKind;
  run(turn: TurnContext): Promise<void>;
}

const WORK = {
  regular: runTurnLoop,

  async compact(turn: TurnContext): Promise<void> {
    turn.parts.budget.check(turn.recorder);
    await new WindowKeeper(turn, new WorldState(turn.parts, turn.recorder)).onDemand();
    await waitForUserCommands(turn);
  },

  /** Input that arrives meanwhile is answered in the same turn. */
  async shell(turn: TurnContext): Promise<void> {
    await tellStandingContext(turn);
    await waitForUserCommands(turn);
    if (!turn.inbox.closeIfEmpty()) await runTurnLoop(turn);
  },
};

/** It comes first in a prompt, even where a command or a review starts the thread. */
async function tellStandingContext(turn: TurnContext): Promise<void> {
  tellSections(turn, await new WorldState(turn.parts, turn.recorder).sections());
}

export function task(kind: keyof typeof WORK): Task {
  return { kind, run: WORK[kind] };
}

export function reviewTask(target: ReviewTarget): Task {
  return {
    kind: "review",
    async run(turn) {
      const reviewer = turn.parts.features.find(({ review }) => review);
      if (!reviewer?.review) throw new TiroError("This thread cannot review.");
      await tellStandingContext(turn);
      await reviewer.review(target, { ...turn.featureTurn, report: countingUsage(turn.recorder) });
      await waitForUserCommands(turn);
    },
  };
}

/** The usage that a review reports is that of its own thread, and is added to this one's. */
function countingUsage(recorder: TurnRecorder): Reporter {
  return {
    ...recorder,
    emit: (event) =>
      event.type === "tokenUsage" ? recorder.countUsage(event.last, "child") : recorder.emit(event),
  };
}
