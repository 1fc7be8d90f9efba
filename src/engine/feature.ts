import type { Config } from "../config/config.ts";
import type { Model, ModelInfo } from "../model/model.ts";
import type { GateTurn, Reviewer } from "../permissions/approver.ts";
import type { ThreadHandle } from "../protocol/events.ts";
import type { HistoryEntry } from "../protocol/history.ts";
import type { Tool } from "../tools/tool.ts";

/** What a feature may use of the thread that it joins. */
export interface FeatureContext {
  readonly config: Config;
  readonly model: ModelInfo;
  /** The folder of the running bundle, which holds the workers. */
  readonly distFolder: string;
  history(): readonly HistoryEntry[];
  /** A thread that is not stored, has only the features that its model needs, and has nobody to ask. */
  openSideThread(config: Config): Promise<ThreadHandle>;
  openModel(config: Config["model"]): Promise<Model>;
}

/** What a feature adds to one thread. */
export interface Contribution {
  readonly tools?: readonly Tool[];
  /** Given all of the thread's tools, gives those to declare to the model instead. The others stay callable. */
  wrapTools?(tools: readonly Tool[]): readonly Tool[];
  readonly reviewer?: Reviewer;
  /**
   * Hears of each call that the model makes, once it is in the history and before it runs. Not in code mode,
   * where the history does not show which calls a cell will make.
   */
  onCall?(turn: GateTurn): void;
  /** What the model should be told before its next step. */
  takeNews?(): string | undefined;
  close?(): Promise<void>;
}

/** The seam by which features plug in. The engine imports none of them; main.ts passes them in. */
export type Feature = (context: FeatureContext) => Contribution | Promise<Contribution>;
