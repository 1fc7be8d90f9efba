// What has been sent to a thread, until the thread has taken it up.

interface Sent {
  readonly text: string;
  readonly kind: "prompt" | "steer" | "other";
  /** Set once a turn has accepted it. */
  turnId?: string;
}

export class Submissions {
  readonly #byId = new Map<string, Sent>();

  get isEmpty(): boolean {
    return this.#byId.size === 0;
  }

  values(): Iterable<Sent> {
    return this.#byId.values();
  }

  add(submissionId: string, sent: Sent): void {
    this.#byId.set(submissionId, sent);
  }

  /** A message waits on, until its turn shows it. */
  accept(submissionId: string, turnId: string): void {
    const sent = this.#byId.get(submissionId);
    if (sent && sent.kind !== "other") sent.turnId = turnId;
    else this.#byId.delete(submissionId);
  }

  /** Returns its text. */
  withdraw(submissionId: string): string | undefined {
    const sent = this.#byId.get(submissionId);
    this.#byId.delete(submissionId);
    return sent?.text;
  }

  /** The turn has shown the oldest of its messages. */
  dropOldestOf(turnId: string): void {
    const [oldest] = this.#idsOf(turnId);
    if (oldest !== undefined) this.#byId.delete(oldest);
  }

  dropAllOf(turnId: string | undefined): void {
    for (const id of this.#idsOf(turnId)) this.#byId.delete(id);
  }

  #idsOf(turnId: string | undefined): string[] {
    return [...this.#byId].filter(([, sent]) => sent.turnId === turnId).map(([id]) => id);
  }
}
