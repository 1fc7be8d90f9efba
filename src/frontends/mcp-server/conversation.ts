import { TiroError } from "../../base/errors.ts";
import { printableLine } from "../../base/printable.ts";
import type { ApprovalAnswer, ApprovalRequest } from "../../protocol/approvals.ts";
import type { Event } from "../../protocol/events.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import { AttendedThread, type TurnOutcome } from "../common/attended-thread.ts";
import { scriptOf } from "../common/command-words.ts";
import { type Form, inquireByForm } from "../common/forms.ts";
import { printWarning } from "../terminal-text.ts";
import { approvalForm, readApproval } from "./approval-form.ts";
import type { Call } from "./call.ts";
import { codexEventOf, sessionConfigured, turnEnded } from "./codex-events.ts";

const PROGRESS_CHARACTERS = 200;

/** An open thread, which serves one call at a time. */
export class Conversation {
  readonly id: string;
  readonly #thread: AttendedThread;
  #call: Call | undefined;
  #turn: Promise<TurnOutcome> | undefined;

  constructor(handle: ThreadHandle) {
    this.id = handle.info.id;
    this.#thread = new AttendedThread(handle, {
      onEvent: (event) => this.#report(event),
      approve: (request, signal) => this.#approve(request, signal),
      inquire: (inquiry, signal) => inquireByForm(inquiry, (form) => this.#show(form, signal)),
    });
  }

  get isIdle(): boolean {
    return this.#turn !== undefined && this.#call === undefined;
  }

  async run(prompt: string, call: Call): Promise<TurnOutcome> {
    // A client that has cancelled a call gets no word of its end, and may send the next at once.
    if (this.#call?.signal.aborted) await Promise.allSettled([this.#turn]);
    if (this.#call) throw new TiroError("This thread is still working on another call. Wait for its result.");
    if (!this.#turn) call.sendCodexEvent(this.id, sessionConfigured(this.#thread.handle.info));

    this.#call = call;
    this.#turn = this.#thread
      .run({ type: "input", input: [{ type: "text", text: prompt }] }, call.signal)
      .finally(() => {
        this.#call = undefined;
      });
    const outcome = await this.#turn;
    call.sendCodexEvent(this.id, turnEnded(outcome));
    return outcome;
  }

  close(): Promise<void> {
    return this.#thread.close();
  }

  #report(event: Event): void {
    if (event.type === "warning") printWarning(event.message);
    const message = codexEventOf(event);
    if (message) this.#call?.sendCodexEvent(this.id, message);
    const progress = progressOf(event);
    if (progress) this.#call?.report(printableLine(progress.slice(0, PROGRESS_CHARACTERS)));
  }

  async #approve(request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalAnswer> {
    return readApproval(request, await this.#show(approvalForm(request, this.id), signal));
  }

  async #show(form: Form, signal: AbortSignal): Promise<unknown> {
    if (!this.#call?.hasForms) throw new TiroError("the client cannot show a question");
    return this.#call.show(form, signal);
  }
}

function progressOf(event: Event): string | undefined {
  if (event.type === "turnStarted") return "Started";
  if (event.type === "retrying") return `Trying again: ${event.cause}`;
  if (event.type === "itemCompleted" && event.item.type === "agentMessage") return event.item.text;
  if (event.type !== "itemStarted") return undefined;
  const { item } = event;
  if (item.type === "commandExecution") return `$ ${scriptOf(item.command)}`;
  return item.type === "fileChange"
    ? `Editing ${item.changes.map(({ path }) => path).join(", ")}`
    : undefined;
}
