import { TiroError } from "../../base/errors.ts";
import type { Client } from "../../protocol/client.ts";
import type { ConfigRequest, ThreadQuery, ThreadRequest } from "../../protocol/requests.ts";
import { Conversation } from "./conversation.ts";

/** MCP has no way to close a thread, so the idle ones past this many are closed, and resumed when wanted. */
const MAX_IDLE_THREADS = 16;

/** The threads of one client. */
export class Conversations {
  readonly #client: Client;
  readonly #defaults: ConfigRequest;
  /** The least recently used first. */
  readonly #open = new Map<string, Conversation>();
  readonly #closed = new Map<string, Promise<void>>();
  readonly #configs = new Map<string, ConfigRequest>();
  readonly #starting = new Set<Promise<unknown>>();
  #isClosed = false;

  constructor(client: Client, defaults: ConfigRequest) {
    this.#client = client;
    this.#defaults = defaults;
  }

  start(config: ConfigRequest, isAttended: boolean): Promise<Conversation> {
    return this.#openThread({ type: "new" }, config, isAttended);
  }

  /** The open thread, or else the stored one. */
  async find(threadId: string, isAttended: boolean): Promise<Conversation> {
    const open = this.#open.get(threadId);
    if (open) {
      this.#open.delete(threadId);
      this.#open.set(threadId, open);
      return open;
    }
    await this.#closed.get(threadId);
    const query: ThreadQuery = { type: "named", idOrName: threadId };
    const config = this.#configs.get(threadId) ?? {
      ...this.#defaults,
      cwd: (await this.#client.request("describeThread", { query })).cwd,
    };
    return this.#openThread({ type: "resume", query }, config, isAttended);
  }

  closeSurplus(): void {
    const idle = [...this.#open.values()].filter(({ isIdle }) => isIdle);
    for (const conversation of idle.slice(0, -MAX_IDLE_THREADS)) this.#close(conversation);
  }

  async closeAll(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled(this.#starting);
    for (const conversation of this.#open.values()) this.#close(conversation);
    await Promise.all(this.#closed.values());
  }

  #close(conversation: Conversation): void {
    this.#open.delete(conversation.id);
    this.#closed.set(conversation.id, conversation.close());
  }

  async #openThread(
    start: ThreadRequest["start"],
    config: ConfigRequest,
    isAttended: boolean,
  ): Promise<Conversation> {
    if (this.#isClosed) throw new TiroError("Tiro is shutting down.");
    const request = { start, isAttended, ephemeral: false, hearsOnlyTurns: true, source: "mcp" };
    const starting = this.#client.startThread(config, request).then((handle) => {
      const conversation = new Conversation(handle);
      this.#open.set(conversation.id, conversation);
      this.#configs.set(conversation.id, config);
      return conversation;
    });
    this.#starting.add(starting);
    return starting.finally(() => this.#starting.delete(starting));
  }
}
