// The work that each kind of turn does.
import { sectionUpdates } from "../context/sections.ts";
import type { TaskKind } from "../protocol/events.ts";
import { WindowKeeper } from "./compaction/window-keeper.ts";
import type { TurnContext } from "./turn-context.ts";
import { runTurnLoop, waitForUserCommands } from "./turn-loop.ts";
import { WorldState } from "./world-state.ts";

export const TASKS: Readonly<Record<TaskKind, (turn: TurnContext) => Promise<void>>> = {
  regular: runTurnLoop,

  async compact(turn) {
    turn.parts.budget.check(turn.recorder);
    await new WindowKeeper(turn, new WorldState(turn.parts, turn.recorder)).onDemand();
    await waitForUserCommands(turn);
  },

  /** Input that arrives meanwhile is answered in the same turn. */
  async shell(turn) {
    const { parts, recorder, inbox } = turn;
    // The standing context comes first in a prompt, even where a command starts the thread.
    const sections = await new WorldState(parts, recorder).sections();
    for (const update of sectionUpdates(sections, parts.history.entries)) recorder.record(update);
    await waitForUserCommands(turn);
    if (!inbox.closeIfEmpty()) await runTurnLoop(turn);
  },
};
