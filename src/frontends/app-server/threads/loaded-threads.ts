// The threads that the server has open. Each stays loaded while it has a client or a turn.
import { existsSync } from "node:fs";
import { TiroError } from "../../../base/errors.ts";
import type { Client } from "../../../protocol/client.ts";
import type { Event } from "../../../protocol/events.ts";
import type { ConfigRequest, ThreadRequest } from "../../../protocol/requests.ts";
import { forgetDetails } from "../../../store/details/forget.ts";
import type { Connection } from "../connection.ts";
import { LoadedThread } from "./loaded-thread.ts";
import type { ThreadStatus } from "./thread-view.ts";

// A client that has lost its connection finds its grants and background commands again within this time.
const ABANDONED_MS = 5 * 60 * 1000;

export type Broadcast = (method: string, params: object) => void;

/** Hears of every loaded thread, before its clients do. */
export interface ThreadObserver {
  onOpen?(thread: LoadedThread): void;
  onEvent(thread: LoadedThread, event: Event): void;
}

export class LoadedThreads {
  readonly observers: ThreadObserver[] = [];
  readonly #engine: Client;
  readonly #home: string;
  readonly #broadcast: Broadcast;
  readonly #threads = new Map<string, LoadedThread>();
  readonly #queues = new Map<string, Promise<unknown>>();
  readonly #unloadTimers = new Map<string, NodeJS.Timeout>();
  readonly #onIdle: (() => void)[] = [];
  #isClosed = false;

  constructor(engine: Client, home: string, broadcast: Broadcast) {
    this.#home = home;
    this.#engine = engine;
    this.#broadcast = broadcast;
  }

  get all(): LoadedThread[] {
    return [...this.#threads.values()];
  }

  find(id: string): LoadedThread | undefined {
    return this.#threads.get(id);
  }

  /** Runs `work` after all earlier work on that thread, so that loading, using and closing it never overlap. */
  inOrder<Result>(id: string, work: () => Result | Promise<Result>): Promise<Result> {
    const result = (this.#queues.get(id) ?? Promise.resolve()).then(work);
    const done = Promise.allSettled([result]).then(() => {
      if (this.#queues.get(id) === done) this.#queues.delete(id);
    });
    this.#queues.set(id, done);
    return result;
  }

  withLoaded<Result>(id: string, work: (thread: LoadedThread) => Result | Promise<Result>): Promise<Result> {
    return this.inOrder(id, () => {
      const thread = this.find(id);
      if (!thread) throw new TiroError(`thread not found: ${id}`);
      return work(thread);
    });
  }

  async open(config: ConfigRequest, request: ThreadRequest): Promise<LoadedThread> {
    const handle = await this.#engine.startThread(config, request);
    const keeper = {
      onEvent: (event: Event): void => {
        for (const observer of this.observers) observer.onEvent(thread, event);
      },
      onStatus: (status: ThreadStatus): void => this.#onStatus(thread, status),
    };
    const thread: LoadedThread = new LoadedThread(handle, keeper, request.originator);
    if (this.#isClosed) {
      await thread.close();
      throw new TiroError("The server is shutting down.");
    }
    this.#threads.set(thread.id, thread);
    this.#unloadLater(thread);
    // Other clients know it as not loaded. A new thread is announced whole instead.
    if (request.start.type === "resume")
      this.#broadcast("thread/status/changed", { threadId: thread.id, status: thread.view.status });
    for (const observer of this.observers) observer.onOpen?.(thread);
    return thread;
  }

  /** Call it within `inOrder`. */
  async unload(thread: LoadedThread): Promise<void> {
    await thread.close();
    if (this.#threads.get(thread.id) !== thread) return;
    const threadId = thread.id;
    this.#threads.delete(threadId);
    clearTimeout(this.#unloadTimers.get(threadId));
    this.#unloadTimers.delete(threadId);
    // A thread in which nothing was said leaves no rollout.
    const { path } = thread.handle.info;
    if (path !== null && !existsSync(path)) forgetDetails(this.#home, threadId);
    this.#broadcast("thread/status/changed", { threadId, status: { type: "notLoaded" } });
    this.#broadcast("thread/closed", { threadId });
  }

  /** Call it within `inOrder`. */
  async unloadIfUnused(thread: LoadedThread): Promise<void> {
    if (thread.clientCount === 0 && !thread.view.runningTurnId) await this.unload(thread);
  }

  forget(connection: Connection): void {
    for (const thread of this.#threads.values())
      if (thread.unsubscribe(connection)) this.#unloadLater(thread);
  }

  /** Resolves when no turn runs. */
  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.#onIdle.push(resolve);
      this.#checkIdle();
    });
  }

  async closeAll(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.all.map((thread) => this.unload(thread)));
  }

  #onStatus(thread: LoadedThread, status: ThreadStatus): void {
    this.#broadcast("thread/status/changed", { threadId: thread.id, status });
    if (status.type === "active") return;
    if (thread.clientCount === 0) this.#unloadLater(thread);
    this.#checkIdle();
  }

  #checkIdle(): void {
    if (this.#onIdle.length === 0) return;
    if (this.all.some(({ view }) => view.runningTurnId)) return;
    for (const resolve of this.#onIdle.splice(0)) resolve();
  }

  #unloadLater(thread: LoadedThread): void {
    const unload = (): void => void this.inOrder(thread.id, () => this.unloadIfUnused(thread));
    clearTimeout(this.#unloadTimers.get(thread.id));
    this.#unloadTimers.set(thread.id, setTimeout(unload, ABANDONED_MS).unref());
  }
}
