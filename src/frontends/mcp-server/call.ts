import { randomUUID } from "node:crypto";
import type { CallToolResult, InputRequiredResult, ServerContext } from "@modelcontextprotocol/server";
import * as v from "valibot";
import { AsyncQueue, abortable } from "../../base/async.ts";
import type { Form } from "../common/forms.ts";

/** A person may take long to answer, but a client that never does must not hold a turn for ever. */
const ANSWER_WAIT_MS = 24 * 60 * 60 * 1000;
/** Clients time a call out unless it shows progress, and a command may be silent for minutes. */
const HEARTBEAT_MS = 15_000;
const FORM_KEY = "form";

export type Reply = CallToolResult | InputRequiredResult;

/** The calls that have returned a question, by the state with which the client will come back. */
export type WaitingCalls = Map<string, (request: ServerContext) => Promise<Reply>>;

export interface Peer {
  readonly hasForms: boolean;
  /** Set from MCP 2026-07-28 on, where a server asks by returning, and the client calls again with the answer. */
  readonly waiting: WaitingCalls | undefined;
}

/** One call of a tool, which may span several requests. It is the turn's way to the client. */
export class Call {
  readonly hasForms: boolean;
  readonly #waiting: Peer["waiting"];
  readonly #cancellation = new AbortController();
  readonly #replies = new AsyncQueue<Reply>();
  readonly #nextReplies = this.#replies[Symbol.asyncIterator]();
  /** Undefined between two requests. */
  #request: ServerContext["mcpReq"] | undefined;
  #progress = 0;

  constructor({ hasForms, waiting }: Peer) {
    this.hasForms = hasForms;
    this.#waiting = waiting;
  }

  get signal(): AbortSignal {
    return this.#cancellation.signal;
  }

  /** Resolves with what this request returns: the next question, or the result. */
  async serve({ mcpReq }: ServerContext): Promise<Reply> {
    const cancel = (): void => this.#cancellation.abort();
    const heartbeat = setInterval(() => this.report("Working"), HEARTBEAT_MS);
    this.#request = mcpReq;
    mcpReq.signal.addEventListener("abort", cancel);
    if (mcpReq.signal.aborted) cancel();
    try {
      return (await this.#nextReplies.next()).value;
    } finally {
      this.#request = undefined;
      mcpReq.signal.removeEventListener("abort", cancel);
      clearInterval(heartbeat);
    }
  }

  finish(result: CallToolResult): void {
    this.#replies.push(result);
  }

  report(message: string): void {
    const progressToken = this.#request?._meta?.progressToken;
    if (progressToken === undefined) return;
    this.#notify("notifications/progress", { progressToken, progress: ++this.#progress, message });
  }

  /** Only the older protocol has clients that were written for Codex. */
  sendCodexEvent(threadId: string, msg: object): void {
    if (this.#waiting || !this.#request) return;
    const requestId = this.#request.id;
    this.#notify("codex/event", { _meta: { requestId, threadId }, id: String(requestId), msg });
  }

  /** Resolves with the client's reply, unchecked. */
  async show(form: Form, signal: AbortSignal): Promise<unknown> {
    if (this.#waiting) return this.#showByReturning(form, this.#waiting, signal);
    const request = { method: "elicitation/create", params: { ...form } };
    return this.#request?.send(request, v.unknown(), { signal, timeout: ANSWER_WAIT_MS });
  }

  async #showByReturning(form: Form, waiting: WaitingCalls, signal: AbortSignal): Promise<unknown> {
    const requestState = randomUUID();
    const abandon = (): void => {
      waiting.delete(requestState);
      this.#cancellation.abort();
    };
    const timer = setTimeout(abandon, ANSWER_WAIT_MS).unref();
    const answer = new Promise((resolve) => {
      // It stays when the question is withdrawn, since the client still comes back for the result.
      waiting.set(requestState, (request) => {
        waiting.delete(requestState);
        clearTimeout(timer);
        resolve(request.mcpReq.inputResponses?.[FORM_KEY]);
        return this.serve(request);
      });
    });
    const params = { mode: "form", message: form.message, requestedSchema: form.requestedSchema };
    const inputRequests = { [FORM_KEY]: { method: "elicitation/create", params } };
    this.#replies.push({ resultType: "input_required", requestState, inputRequests } as InputRequiredResult);
    return abortable(answer, signal);
  }

  #notify(method: string, params: Record<string, unknown>): void {
    // It fails only once the client has gone, which closes every thread.
    this.#request?.notify({ method, params }).catch(() => {});
  }
}
