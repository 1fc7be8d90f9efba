import { TiroError } from "../../base/errors.ts";
import type { Inquiry, InquiryAnswer } from "../../protocol/inquiries.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import { AttendedThread } from "../common/attended-thread.ts";
import type * as api from "./api.ts";
import { askApproval, askQuestions, callTool, UNANSWERED } from "./handlers.ts";
import { inputOp } from "./options.ts";
import { TurnRecord } from "./turn.ts";

export class Thread implements api.Thread {
  readonly id: string;
  readonly #thread: AttendedThread;
  readonly #options: api.ThreadOptions;
  readonly #onClosed: () => void;
  /** Of the running turn, or else of the next, which so gets the warnings from between turns. */
  #record = new TurnRecord();
  /** Set while a turn runs. The turn rejects with its reason. */
  #stop: AbortController | undefined;

  constructor(handle: ThreadHandle, options: api.ThreadOptions, onClosed: () => void) {
    this.id = handle.info.id;
    this.#options = options;
    this.#onClosed = onClosed;
    this.#thread = new AttendedThread(handle, {
      onEvent: (event) => this.#record.add(event),
      approve: (request, signal) => this.#stopIfFails(askApproval(options, request, signal), signal),
      inquire: (inquiry, signal) => this.#inquire(inquiry, signal),
    });
  }

  async run<Output>(input: api.Input, options?: api.TurnOptions): Promise<api.TurnResult<Output>> {
    const events = this.#turn<Output>(input, options);
    for (;;) {
      const next = await events.next();
      if (next.done) return next.value;
    }
  }

  async *stream<Output>(input: api.Input, options?: api.TurnOptions): AsyncIterable<api.TurnEvent<Output>> {
    const result = yield* this.#turn<Output>(input, options);
    yield { type: "done", result };
  }

  async close(): Promise<void> {
    await this.#thread.close();
    this.#onClosed();
  }

  async *#turn<Output>(
    input: api.Input,
    options: api.TurnOptions = {},
  ): AsyncGenerator<api.TurnEvent<Output>, api.TurnResult<Output>> {
    const op = inputOp(input, options);
    const { signal } = options;
    signal?.throwIfAborted();
    if (this.#stop) throw new TiroError("A turn is running. Wait for it to end, or start another thread.");

    const record = this.#record;
    const stop = new AbortController();
    const onAbort = (): void => stop.abort(signal?.reason);
    const onEnded = (): void => {
      signal?.removeEventListener("abort", onAbort);
      this.#stop = undefined;
      this.#record = new TurnRecord();
      record.progress.end();
    };
    this.#stop = stop;
    signal?.addEventListener("abort", onAbort);
    const outcome = this.#thread.run(op, stop.signal);
    const ended = outcome.then(onEnded, onEnded);
    try {
      yield* record.progress;
      stop.signal.throwIfAborted();
      return record.result(await outcome, op.outputSchema !== undefined);
    } finally {
      stop.abort();
      await ended;
    }
  }

  async #inquire(inquiry: Inquiry, signal: AbortSignal): Promise<InquiryAnswer> {
    if (inquiry.type === "toolCall") return callTool(this.#options, inquiry, signal);
    if (inquiry.type !== "questions") return UNANSWERED;
    return this.#stopIfFails(askQuestions(this.#options, inquiry.questions, signal), signal);
  }

  /** A handler that throws is the host's fault, so the host gets the error and the model does not go on. */
  async #stopIfFails<Answer>(answer: Promise<Answer>, withdrawal: AbortSignal): Promise<Answer> {
    try {
      return await answer;
    } catch (error) {
      if (!withdrawal.aborted) this.#stop?.abort(error);
      throw error;
    }
  }
}
