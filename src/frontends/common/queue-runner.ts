// Gives each of a thread's queued messages a turn, whenever the thread is free.
import { isDeepStrictEqual } from "node:util";
import { TiroError } from "../../base/errors.ts";
import type { Event } from "../../protocol/events.ts";
import type { MessageQueue, QueuedMessage } from "../../store/details/queue.ts";

export type Outcome = Extract<Event, { type: "inputAccepted" | "submissionRefused" }>;
export type SubmitMessage = (message: QueuedMessage, onOutcome: (outcome: Outcome) => void) => void;

/** The thread has other work, or is shutting down. Nothing is wrong with the message. */
class NotNowError extends TiroError {}

export class QueueRunner {
  readonly #queue: MessageQueue;
  readonly #submit: SubmitMessage;
  /** Even if its file cannot be removed, no message runs twice. */
  readonly #taken = new Set<string>();
  /** It holds up the rest until it is changed or dropped, or until a turn has ended. */
  #refused: QueuedMessage | undefined;
  #isTurnRunning = false;
  #isStarting = false;
  #isPaused = false;

  constructor(queue: MessageQueue, submit: SubmitMessage) {
    this.#queue = queue;
    this.#submit = submit;
  }

  get isBusy(): boolean {
    return this.#isTurnRunning || this.#isStarting;
  }

  /** Whoever interrupts a turn wants the work to stop, so the queue waits until another turn has ended. */
  observe(event: Event): void {
    if (event.type === "inputAccepted" || event.type === "turnStarted") this.#isTurnRunning = true;
    if (event.type !== "turnCompleted") return;
    this.#isTurnRunning = false;
    this.#isPaused = event.end.status === "interrupted";
    this.#refused = undefined;
  }

  next(): QueuedMessage | undefined {
    return this.#queue.list().find(({ id }) => !this.#taken.has(id));
  }

  /** Starts the next message if its time has come, and says whether it did. Rejects if the thread refuses it. */
  async advance(): Promise<boolean> {
    const message = this.isBusy || this.#isPaused ? undefined : this.next();
    if (!message || isDeepStrictEqual(message, this.#refused)) return false;
    try {
      await this.start(message);
      return true;
    } catch (error) {
      if (error instanceof NotNowError) return false;
      this.#refused = message;
      throw error;
    }
  }

  /** `onAccepted` runs before anybody hears of the turn. */
  async start(message: QueuedMessage, onAccepted?: (turnId: string) => void): Promise<void> {
    this.#isStarting = true;
    try {
      await new Promise<void>((resolve, reject) =>
        this.#submit(message, (outcome) => {
          if (outcome.type === "inputAccepted") resolve(onAccepted?.(outcome.turnId));
          else reject(outcome.code ? new NotNowError(outcome.message) : new TiroError(outcome.message));
        }),
      );
    } finally {
      this.#isStarting = false;
    }
    this.#taken.add(message.id);
    this.#queue.remove(message.id);
  }
}

export function stuckQueueWarning(threadId: string, cause: string): string {
  return `A queued message did not start, and the queue waits. ${cause} To empty the queue, run: tiro queue --thread ${threadId} --clear`;
}
