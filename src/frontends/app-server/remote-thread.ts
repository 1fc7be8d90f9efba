import { AsyncQueue } from "../../base/async.ts";
import { describeError, TiroError } from "../../base/errors.ts";
import type { Event, Op, ThreadInfo } from "../../protocol/events.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import type { ThreadRequests } from "../../protocol/thread-requests.ts";

type CallServer = (method: string, params: object) => Promise<unknown>;

/** A thread that runs in an app server. */
export class RemoteThread implements ThreadHandle {
  readonly events = new AsyncQueue<Event>();
  readonly #call: CallServer;
  #info: ThreadInfo;
  #submissionCount = 0;
  #isClosing = false;

  constructor(info: ThreadInfo, call: CallServer) {
    this.#info = info;
    this.#call = call;
  }

  get info(): ThreadInfo {
    return this.#info;
  }

  submit(op: Op): string {
    const submissionId = String(++this.#submissionCount);
    if (this.#isClosing) return submissionId;
    this.#isClosing = op.type === "shutdown";
    this.#call("tiro/thread/submit", { threadId: this.#info.id, submissionId, op }).catch(
      (error: unknown) => {
        if (op.type === "shutdown") this.end();
        else
          this.receive({
            type: "submissionRefused",
            submissionId,
            op: op.type,
            message: describeError(error),
          });
      },
    );
    return submissionId;
  }

  async request<Name extends keyof ThreadRequests>(
    name: Name,
    params: ThreadRequests[Name]["params"],
  ): Promise<ThreadRequests[Name]["result"]> {
    if (this.#isClosing) throw new TiroError("The thread is closed.");
    const result = await this.#call("tiro/thread/request", { threadId: this.#info.id, name, params });
    if (name === "configure") this.#info = result as ThreadInfo;
    return result as ThreadRequests[Name]["result"];
  }

  receive(event: Event): void {
    if (event.type === "settingsChanged") this.#info = event.info;
    this.events.push(event);
  }

  end(): void {
    this.#isClosing = true;
    this.events.end();
  }
}
