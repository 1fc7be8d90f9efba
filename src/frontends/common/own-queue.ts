import type { FSWatcher } from "node:fs";
import type { Event } from "../../protocol/events.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import { MessageQueue, watchQueues } from "../../store/details/queue.ts";
import { type Outcome, QueueRunner, stuckQueueWarning } from "./queue-runner.ts";

/** The queue of a thread that runs in this process, for one front end. */
export class OwnQueue {
  readonly #threadId: string;
  readonly #runner: QueueRunner;
  readonly #mayStart: () => boolean;
  readonly #watcher: FSWatcher | undefined;
  #submitted: { readonly id: string; onOutcome(outcome: Outcome): void } | undefined;

  constructor(thread: ThreadHandle, home: string, mayStart: () => boolean) {
    this.#threadId = thread.info.id;
    this.#mayStart = mayStart;
    this.#runner = new QueueRunner(new MessageQueue(home, this.#threadId), ({ input }, onOutcome) => {
      this.#submitted = { id: thread.submit({ type: "input", input }), onOutcome };
    });
    this.#watcher = watchQueues(home, (threadId) => threadId === this.#threadId && this.advance());
  }

  /** Gives the event as the front end should hear it. */
  observe(event: Event): Event {
    this.#runner.observe(event);
    if (!("submissionId" in event) || event.submissionId !== this.#submitted?.id) return event;
    this.#submitted.onOutcome(event);
    if (event.type === "inputAccepted") return event;
    return { type: "warning", message: stuckQueueWarning(this.#threadId, event.message) };
  }

  advance(): void {
    // A refusal has become a warning. With a folder that cannot be read, nothing can be queued either.
    if (this.#mayStart()) this.#runner.advance().catch(() => {});
  }

  close(): void {
    this.#watcher?.close();
  }
}
