import type { JsonSchema } from "../model/model.ts";
import type { FeatureTurn } from "./feature.ts";
import type { Inbox } from "./inbox.ts";
import type { TurnRecorder } from "./recorder.ts";
import type { ThreadParts } from "./thread-parts.ts";

/** What the parts of one turn share. */
export interface TurnContext {
  readonly parts: ThreadParts;
  readonly recorder: TurnRecorder;
  readonly featureTurn: FeatureTurn;
  readonly inbox: Inbox;
  /** The user's own commands that are running. The turn does not end before them. */
  readonly userCommands: Set<Promise<void>>;
  readonly outputSchema: JsonSchema | undefined;
  /** Aborts when the turn is stopped or has ended. */
  readonly signal: AbortSignal;
}
