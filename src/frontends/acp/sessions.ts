import {
  type ListSessionsRequest,
  type ListSessionsResponse,
  RequestError,
} from "@agentclientprotocol/sdk/unstable";
import { waitAtMost } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import type { Client } from "../../protocol/client.ts";
import type { ConfigRequest, ThreadQuery, ThreadRequest } from "../../protocol/requests.ts";
import { type Editor, Session, type SessionState } from "./session.ts";
import { sessionConfig, type Workspace } from "./session-config.ts";

/** A slower list of models reaches the editor as an update. */
const MODEL_LIST_WAIT_MS = 1000;

type Stored = Workspace & { readonly sessionId: string };
type Opened = SessionState & { readonly sessionId: string };

/** The sessions of one editor. A session's id is its thread's. */
export class Sessions {
  readonly #client: Client;
  readonly #defaults: ConfigRequest;
  readonly #open = new Map<string, Session>();
  readonly #starting = new Set<Promise<unknown>>();
  #isClosed = false;

  constructor(client: Client, defaults: ConfigRequest) {
    this.#client = client;
    this.#defaults = defaults;
  }

  get(sessionId: string): Session {
    const session = this.#open.get(sessionId);
    if (!session) throw RequestError.sessionNotFound(sessionId);
    return session;
  }

  async start(params: Workspace, editor: Editor): Promise<Opened> {
    return opened(await this.#openSession({ type: "new" }, params, editor));
  }

  async fork(params: Stored, editor: Editor): Promise<Opened> {
    return opened(await this.#openSession({ type: "fork", query: named(params) }, params, editor));
  }

  async resume(params: Stored, editor: Editor): Promise<SessionState> {
    const session = await this.#reopen(params, editor);
    announceAfterReply(session);
    return session.state;
  }

  async load(params: Stored, editor: Editor): Promise<SessionState> {
    const session = await this.#reopen(params, editor);
    session.replay(await this.#client.request("readThread", { query: named(params) }));
    announceAfterReply(session);
    return session.state;
  }

  async list({ cwd, cursor }: ListSessionsRequest): Promise<ListSessionsResponse> {
    const filter = { cwds: cwd ? [cwd] : undefined, cursor: cursor ?? undefined, limit: 50 };
    const { threads, nextCursor } = await this.#client.request("listThreads", filter);
    const sessions = threads.map((thread) => ({
      sessionId: thread.id,
      cwd: thread.cwd,
      title: thread.name ?? thread.preview,
      updatedAt: new Date(thread.updatedAt).toISOString(),
    }));
    return { sessions, nextCursor };
  }

  cancel(sessionId: string): void {
    this.#open.get(sessionId)?.cancel();
  }

  async close(sessionId: string): Promise<void> {
    const session = this.#open.get(sessionId);
    await session?.close();
    if (this.#open.get(sessionId) === session) this.#open.delete(sessionId);
  }

  async delete(sessionId: string): Promise<void> {
    await this.close(sessionId);
    await this.#client.request("deleteThread", { query: named({ sessionId }) });
  }

  async closeAll(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled(this.#starting);
    await Promise.all([...this.#open.keys()].map((sessionId) => this.close(sessionId)));
  }

  #reopen(params: Stored, editor: Editor): Promise<Session> {
    return this.#openSession({ type: "resume", query: named(params) }, params, editor, params.sessionId);
  }

  async #openSession(
    start: ThreadRequest["start"],
    workspace: Workspace,
    editor: Editor,
    knownId?: string,
  ): Promise<Session> {
    const config = sessionConfig(this.#defaults, workspace);
    // One that is open starts afresh, since the editor may bring other folders and servers.
    if (knownId !== undefined) await this.close(knownId);
    const request = { start, ephemeral: false, isAttended: true, hearsOnlyTurns: true, source: "acp" };
    if (this.#isClosed) throw new TiroError("Tiro is shutting down.");
    const starting = this.#client.startThread(config, request).then((handle) => {
      const session = new Session(knownId ?? handle.info.id, handle, editor);
      this.#open.set(session.id, session);
      return session;
    });
    this.#starting.add(starting);
    const session = await starting.finally(() => this.#starting.delete(starting));
    // Without a list the picker still has the current model.
    const listed = this.#models(config).then((models) => session.offerModels(models));
    await waitAtMost(MODEL_LIST_WAIT_MS, listed);
    return session;
  }

  async #models(config: ConfigRequest): Promise<string[]> {
    const { models } = await this.#client.request("listModels", { config });
    const served = models.filter(({ isServed }) => isServed);
    return (served.length > 0 ? served : models).map(({ model }) => model);
  }
}

function named({ sessionId }: { readonly sessionId: string }): ThreadQuery {
  return { type: "named", idOrName: sessionId };
}

function opened(session: Session): Opened {
  announceAfterReply(session);
  return { sessionId: session.id, ...session.state };
}

function announceAfterReply(session: Session): void {
  // It fails only if the session has been closed since.
  setImmediate(() => session.announce().catch(() => {}));
}
