// An open thread, shared by any number of clients. It alone reads the thread's events.
import { isDeepStrictEqual } from "node:util";
import { TiroError } from "../../../base/errors.ts";
import type { Event, Op } from "../../../protocol/events.ts";
import type { ThreadHandle } from "../../../protocol/thread-handle.ts";
import type { Outcome } from "../../common/queue-runner.ts";
import type { Connection } from "../connection.ts";
import { isToolCall, type ThreadStatus, ThreadView } from "./thread-view.ts";

/** Tells one client of a thread, in that client's protocol. */
export interface Subscriber {
  event(event: Event): void;
  /** It will hear no more. */
  end(): void;
}

interface Keeper {
  /** Once the view has it, and before any client does. */
  onEvent(event: Event): void;
  onStatus(status: ThreadStatus): void;
}

export class LoadedThread {
  readonly id: string;
  readonly handle: ThreadHandle;
  readonly view = new ThreadView();
  readonly loadedAt = Date.now();
  /** Resolves after its last event. */
  readonly closed: Promise<void>;
  /** The client's name, if this server began the thread. */
  readonly originator: string | undefined;
  readonly #keeper: Keeper;
  readonly #closing = new AbortController();
  readonly #subscribers = new Map<Connection, Subscriber>();
  readonly #submissions = new Map<string, (outcome: Outcome) => void>();
  /** What it said while it opened, for its first client. */
  #unheard: Event[] | undefined = [];
  #status: ThreadStatus = { type: "idle" };
  /** The client that brought the thread's tools. While it is subscribed, no other is asked to run them. */
  toolOwner: Connection | undefined;

  constructor(handle: ThreadHandle, keeper: Keeper, originator: string | undefined) {
    this.id = handle.info.id;
    this.handle = handle;
    this.originator = originator;
    this.#keeper = keeper;
    this.closed = this.#readEvents();
  }

  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  get clientCount(): number {
    return this.#subscribers.size;
  }

  subscriberOf(connection: Connection): Subscriber | undefined {
    return this.#subscribers.get(connection);
  }

  /** `backlog` is what the client must hear first. */
  subscribe(connection: Connection, subscriber: Subscriber, backlog: readonly Event[]): void {
    if (connection.closed.aborted) return;
    this.#subscribers.get(connection)?.end();
    this.#subscribers.set(connection, subscriber);
    for (const event of [...(this.#unheard ?? []), ...backlog])
      if (this.#isFor(connection, event)) subscriber.event(event);
    this.#unheard = undefined;
  }

  unsubscribe(connection: Connection): boolean {
    this.#subscribers.get(connection)?.end();
    if (!this.#subscribers.delete(connection)) return false;
    if (connection === this.toolOwner)
      for (const call of this.view.questions.filter(isToolCall)) this.#tell(call);
    return true;
  }

  /** `onOutcome` runs before any client hears of a later event. Some ops have an outcome only if refused. */
  submit(op: Op, onOutcome: (outcome: Outcome) => void, clientId?: string): void {
    if (this.closing.aborted) throw new TiroError(`Thread ${this.id} is closing. Resume it first.`);
    this.#submissions.set(this.handle.submit(op), (outcome) => {
      if (op.type === "input" && op.input.length > 0 && outcome.type === "inputAccepted")
        this.view.expectMessage(clientId);
      onOutcome(outcome);
    });
  }

  /** Interrupts its turn, and ends its processes. */
  close(): Promise<void> {
    this.#closing.abort(new TiroError(`Thread ${this.id} was closed. Resume it first.`));
    this.handle.submit({ type: "shutdown" });
    return this.closed;
  }

  async #readEvents(): Promise<void> {
    for await (const event of this.handle.events) {
      if (event.type === "inputAccepted" || event.type === "submissionRefused") this.#settle(event);
      else this.#publish(event);
    }
    for (const connection of this.#subscribers.keys()) this.unsubscribe(connection);
  }

  /** Ops are taken in order, so the earlier ones that have had no outcome will get none. */
  #settle(outcome: Outcome): void {
    this.#keeper.onEvent(outcome);
    const onOutcome = this.#submissions.get(outcome.submissionId);
    if (!onOutcome) return;
    for (const id of this.#submissions.keys()) {
      this.#submissions.delete(id);
      if (id === outcome.submissionId) break;
    }
    onOutcome(outcome);
  }

  #publish(event: Event): void {
    this.view.observe(event);
    this.#keeper.onEvent(event);
    if (event.type === "warning") this.#unheard?.push(event);
    // As in Codex, a change of status precedes its cause, unless that is an answer.
    const isAnswer = event.type === "approvalResolved" || event.type === "inquiryResolved";
    if (!isAnswer && event.type !== "itemDelta") this.#updateStatus();
    this.#tell(event);
    if (isAnswer) this.#updateStatus();
  }

  #tell(event: Event): void {
    // Chosen first, since a send can drop the owner, which hands its calls on.
    const hearers = [...this.#subscribers].filter(([connection]) => this.#isFor(connection, event));
    for (const [, subscriber] of hearers) subscriber.event(event);
  }

  #isFor(connection: Connection, event: Event): boolean {
    const owner = this.toolOwner;
    return !isToolCall(event) || !owner || connection === owner || !this.#subscribers.has(owner);
  }

  #updateStatus(): void {
    const { status } = this.view;
    if (isDeepStrictEqual(status, this.#status)) return;
    this.#status = status;
    this.#keeper.onStatus(status);
  }
}
