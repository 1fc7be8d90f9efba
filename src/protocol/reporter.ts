import type { Ruling } from "./decisions.ts";
import type { TurnEvent } from "./events.ts";

/** How the parts of a turn tell the front end and the rollout what happened. No method throws. */
export interface Reporter {
  emit(event: TurnEvent): void;
  decide(ruling: Ruling): void;
  warn(message: string): void;
}
