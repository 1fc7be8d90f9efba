const MAX_STEPS = 200;

export interface Snapshot {
  readonly text: string;
  /** In code units from the start of the text. */
  readonly cursor: number;
}

/** The states that undo and redo go back to. */
export class UndoHistory {
  readonly #past: Snapshot[] = [];
  #future: Snapshot[] = [];
  #isStepOpen = false;

  /** While a step is open, later changes become part of it. */
  record(before: Snapshot, staysOpen: boolean): void {
    if (!this.#isStepOpen) this.#past.push(before);
    if (this.#past.length > MAX_STEPS) this.#past.shift();
    this.#future = [];
    this.#isStepOpen = staysOpen;
  }

  closeStep(): void {
    this.#isStepOpen = false;
  }

  undo(now: Snapshot): Snapshot {
    return this.#move(this.#past, this.#future, now);
  }

  redo(now: Snapshot): Snapshot {
    return this.#move(this.#future, this.#past, now);
  }

  #move(from: Snapshot[], to: Snapshot[], now: Snapshot): Snapshot {
    this.closeStep();
    const next = from.pop();
    if (next) to.push(now);
    return next ?? now;
  }
}
