// Runs the queues of the loaded threads, and tells the clients when a queue changes.
import { once } from "../../../base/async.ts";
import { describeError } from "../../../base/errors.ts";
import type { Event } from "../../../protocol/events.ts";
import { MessageQueue, watchQueues } from "../../../store/details/queue.ts";
import { QueueRunner, stuckQueueWarning } from "../../common/queue-runner.ts";
import type { LoadedThread } from "./loaded-thread.ts";
import type { Broadcast, LoadedThreads, ThreadObserver } from "./loaded-threads.ts";

interface Running {
  readonly runner: QueueRunner;
  /** The ids that the queue had when the clients were last told, so that the watch repeats nothing. */
  announced: string;
}

export class Queues implements ThreadObserver {
  readonly #home: string;
  readonly #threads: LoadedThreads;
  readonly #broadcast: Broadcast;
  readonly #running = new WeakMap<LoadedThread, Running>();
  readonly #watch: () => void;

  constructor(home: string, threads: LoadedThreads, broadcast: Broadcast, stopping: AbortSignal) {
    this.#home = home;
    this.#threads = threads;
    this.#broadcast = broadcast;
    this.#watch = once(() => {
      const watcher = watchQueues(home, (threadId) => this.#advance(threadId));
      stopping.addEventListener("abort", () => watcher?.close());
    });
  }

  of(threadId: string): MessageQueue {
    return new MessageQueue(this.#home, threadId);
  }

  runnerOf(thread: LoadedThread): QueueRunner | undefined {
    return this.#running.get(thread)?.runner;
  }

  onOpen(thread: LoadedThread): void {
    if (thread.handle.info.path === null) return;
    const runner = new QueueRunner(this.of(thread.id), ({ input, clientId }, onOutcome) =>
      thread.submit({ type: "input", input }, onOutcome, clientId),
    );
    this.#running.set(thread, { runner, announced: "" });
    this.#watch();
    this.#advance(thread.id);
  }

  onEvent(thread: LoadedThread, event: Event): void {
    this.runnerOf(thread)?.observe(event);
    if (event.type === "turnCompleted") this.#advance(thread.id);
  }

  changed(threadId: string): void {
    this.#announce(threadId);
    this.#advance(threadId);
  }

  #announce(threadId: string): void {
    const running = this.#runningOf(threadId);
    if (running) running.announced = this.#contentsOf(threadId);
    this.#broadcast("thread/queue/changed", { threadId });
  }

  /** In order with the clients' calls, so that a turn that one of them is starting is not steered. */
  #advance(threadId: string): void {
    const advance = async (): Promise<void> => {
      const running = this.#runningOf(threadId);
      if (!running) return;
      if (running.announced !== this.#contentsOf(threadId)) this.#announce(threadId);
      if (await running.runner.advance()) this.#announce(threadId);
    };
    this.#threads.inOrder(threadId, advance).catch((error: unknown) => {
      this.#broadcast("warning", { threadId, message: stuckQueueWarning(threadId, describeError(error)) });
    });
  }

  #runningOf(threadId: string): Running | undefined {
    const thread = this.#threads.find(threadId);
    return thread && !thread.closing.aborted ? this.#running.get(thread) : undefined;
  }

  #contentsOf(threadId: string): string {
    return this.of(threadId).ids().sort().join();
  }
}
