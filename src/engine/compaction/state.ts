import type { Config } from "../../config/config.ts";
import type { HistoryEntry } from "../../protocol/history.ts";

/** The model that made the history's last entries. */
export interface FormerModel {
  readonly slug: string;
  readonly provider: string;
  /** Throws if it cannot be asked any more. */
  config(): Config["model"];
}

/** What stands for the dropped part of a history. */
export interface Summary {
  readonly entry: HistoryEntry;
  /** Empty where only the provider can read it. */
  readonly text: string;
}

/** A summary that is written while the thread goes on. */
export interface Candidate {
  /** The history that it was begun from. It is out of date once that, or the model, has been replaced. */
  readonly entries: readonly HistoryEntry[];
  readonly model: object;
  /** How many of the entries it stands for. */
  readonly length: number;
  /** Never rejects. */
  readonly done: Promise<void>;
  summary?: Summary;
  cancel(): void;
}

/** What one turn leaves to the next about the window. */
export interface CompactionState {
  /** Set from a switch of models until the new one's first step. */
  former?: FormerModel;
  candidate?: Candidate;
}
