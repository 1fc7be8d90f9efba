// A rewind removes nothing from a rollout. It appends a line that says how many turns to pass over.
import * as v from "valibot";
import type { StoredLine } from "./rollout-format.ts";

const RewindSchema = v.object({ num_turns: v.pipe(v.number(), v.integer(), v.minValue(1)) });

/** The id of the turn that this line starts, if it starts one. */
export function startedTurnId({ type, payload }: StoredLine): string | undefined {
  const isStart = type === "event_msg" && payload.type === "task_started";
  return isStart && typeof payload.turn_id === "string" ? payload.turn_id : undefined;
}

/** How many turns this line rewinds. */
export function rewoundCount({ type, payload }: StoredLine): number {
  const isRewind = type === "event_msg" && payload.type === "thread_rolled_back";
  return isRewind && v.is(RewindSchema, payload) ? payload.num_turns : 0;
}

/** The lines without the turns that were rewound. */
export function liveLines(lines: readonly StoredLine[]): StoredLine[] {
  const live: StoredLine[] = [];
  const turnStarts: number[] = [];
  for (const line of lines) {
    const count = rewoundCount(line);
    if (count > 0) {
      live.length = turnStarts.splice(-count)[0] ?? live.length;
      continue;
    }
    if (startedTurnId(line) !== undefined) turnStarts.push(live.length);
    live.push(line);
  }
  return live;
}
