import { callInput, type HistoryEntry, isCall } from "../../protocol/history.ts";

const MAX_POOR_IN_A_ROW = 2;

/** Notices a turn that does little else but compact. */
export class Progress {
  #lastCalls: string | undefined;
  #poorInARow = 0;

  /**
   * For a window that is full again. The last compaction was poor if the window was full from its first request,
   * or if the model has only repeated the calls of the window before.
   */
  isStuck(history: readonly HistoryEntry[], wasFullAtOnce: boolean): boolean {
    const distinct = new Set(history.filter(isCall).map((call) => call.name + callInput(call)));
    const calls = [...distinct].sort().join("\n");
    const isPoor = this.#lastCalls !== undefined && (wasFullAtOnce || calls === this.#lastCalls);
    this.#lastCalls = calls;
    this.#poorInARow = isPoor ? this.#poorInARow + 1 : 0;
    return this.#poorInARow >= MAX_POOR_IN_A_ROW;
  }
}
