// One client's end of JSON-RPC, whatever carries it.
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { isNestedTooDeeply, MAX_NESTING } from "../../base/nesting.ts";
import { MAX_BACKLOG_BYTES, MAX_OPEN_REQUESTS } from "./limits.ts";
import { CODES, errorBody, RpcError } from "./rpc-error.ts";

export interface Link {
  send(text: string): void;
  /** How much was sent that the client has not taken yet. */
  backlogBytes(): number;
  /** Ends the link, and discards the backlog. */
  drop(): void;
}

export interface Request {
  readonly id: string | number;
  readonly method: string;
  readonly params: unknown;
  /** Answers at once, ahead of whatever is sent next. Only the first answer counts. */
  reply(result: unknown): void;
}

export type Reply = { readonly result: unknown } | { readonly error: string };

const Id = v.union([v.string(), v.number()]);
const HasId = v.object({ id: Id });
const Call = v.object({ id: v.nullish(Id), method: v.string(), params: v.optional(v.unknown()) });
const Failure = v.object({ error: v.object({ message: v.string() }) });

export class Connection {
  /** Set by `initialize`. */
  client: { readonly name: string; readonly mutedMethods: ReadonlySet<string> } | undefined;
  readonly #link: Link;
  readonly #handle: (request: Request) => unknown;
  /** Each request that is under way, and how to fail it. */
  readonly #open = new Map<Promise<void>, (error: unknown) => void>();
  readonly #asked = new Map<unknown, (reply: Reply) => void>();
  readonly #closing = new AbortController();
  #askedCount = 0;
  /** The bytes of the longest message since the client last had nothing left to read. */
  #longestUnread = 0;

  constructor(link: Link, handle: (request: Request) => unknown) {
    this.#link = link;
    this.#handle = handle;
  }

  /** Aborts when the client is gone. */
  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  get openRequestCount(): number {
    return this.#open.size;
  }

  receive(text: string): void {
    if (this.closed.aborted) return;
    let message: unknown;
    try {
      message = JSON.parse(text);
    } catch {
      this.refuse(new RpcError(CODES.parse, "The message is not JSON. Send one JSON object at a time."));
      return;
    }
    if (isNestedTooDeeply(message)) {
      const id = v.is(HasId, message) ? message.id : null;
      this.refuse(new TiroError(`Invalid request: it is nested more than ${MAX_NESTING} levels deep.`), id);
    } else {
      this.#route(message);
    }
  }

  /** With no `id`, for a message that could not be read. */
  refuse(error: unknown, id: string | number | null = null): void {
    this.#send({ id, error: errorBody(error) });
  }

  notify(method: string, params: object): void {
    if (this.client?.mutedMethods.has(method) === false)
      this.#send({ method, params, emittedAtMs: Date.now() });
  }

  /** Sends a request to the client, and returns its id. */
  ask(method: string, params: object, onReply: (reply: Reply) => void): number {
    const id = this.#askedCount++;
    this.#asked.set(id, onReply);
    this.#send({ id, method, params });
    return id;
  }

  /** A later reply to that request is ignored. */
  withdraw(id: number): void {
    this.#asked.delete(id);
  }

  /** Resolves when every request so far has its answer. */
  async answered(): Promise<void> {
    await Promise.all(this.#open.keys());
  }

  /** Answers every request that has no answer yet. */
  refuseOpen(error: Error): void {
    for (const fail of this.#open.values()) fail(error);
  }

  close(): void {
    this.#closing.abort();
  }

  #route(message: unknown): void {
    const id = v.is(HasId, message) ? message.id : null;
    if (v.is(Call, message)) {
      // No notification from a client needs an action.
      if (id !== null) this.#serve(id, message.method, message.params ?? {});
    } else if (v.is(HasId, message) && ("result" in message || "error" in message)) {
      const onReply = this.#asked.get(id);
      this.#asked.delete(id);
      onReply?.(replyIn(message));
    } else {
      this.refuse(new TiroError("Invalid request: send one object with an `id` and a `method`."), id);
    }
  }

  #serve(id: string | number, method: string, params: unknown): void {
    if (this.#open.size >= MAX_OPEN_REQUESTS) {
      this.refuse(new RpcError(CODES.overloaded, "Server overloaded; retry later."), id);
      return;
    }
    let isAnswered = false;
    const reply = (result: unknown): void => {
      if (!isAnswered) this.#send({ id, result: result ?? null });
      isAnswered = true;
    };
    const fail = (error: unknown): void => {
      if (!isAnswered) this.refuse(error, id);
      isAnswered = true;
    };
    const work = new Promise((resolve) => resolve(this.#handle({ id, method, params, reply })))
      .then(reply)
      .catch(fail)
      .finally(() => this.#open.delete(work));
    this.#open.set(work, fail);
  }

  #send(message: object): void {
    if (this.closed.aborted) return;
    const backlog = this.#link.backlogBytes();
    if (backlog === 0) this.#longestUnread = 0;
    // A long message is no sign of a slow client, and an item comes twice: when it starts and when it ends.
    if (backlog > MAX_BACKLOG_BYTES + 2 * this.#longestUnread) {
      this.close();
      this.#link.drop();
      return;
    }
    const text = JSON.stringify(message);
    this.#longestUnread = Math.max(this.#longestUnread, Buffer.byteLength(text));
    this.#link.send(text);
  }
}

function replyIn(message: object): Reply {
  if (v.is(Failure, message)) return { error: message.error.message };
  return "result" in message ? { result: message.result } : { error: "it gave no cause" };
}
