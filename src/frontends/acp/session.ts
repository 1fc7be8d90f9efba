import type {
  AgentContext,
  ClientCapabilities,
  ContentBlock,
  PromptResponse,
  SessionConfigOption,
  SessionModeState,
  SessionUpdate,
} from "@agentclientprotocol/sdk/unstable";
import type { ApprovalAnswer, ApprovalRequest } from "../../protocol/approvals.ts";
import type { Event } from "../../protocol/events.ts";
import type { Inquiry, InquiryAnswer } from "../../protocol/inquiries.ts";
import type { StoredThread } from "../../protocol/stored-threads.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import { AttendedThread } from "../common/attended-thread.ts";
import { type Form, inquireByForm } from "../common/forms.ts";
import { GoalRun } from "./goal-run.ts";
import { askPermission } from "./permission.ts";
import { availableCommands, runPrompt } from "./prompt.ts";
import { changeFor, modesOf, optionsOf } from "./session-options.ts";
import { Transcript } from "./transcript.ts";

export interface Editor {
  readonly client: AgentContext;
  readonly capabilities: ClientCapabilities;
}

export interface SessionState {
  readonly modes: SessionModeState;
  readonly configOptions: SessionConfigOption[];
}

/** One thread, as an editor sees it. */
export class Session {
  readonly id: string;
  readonly #editor: Editor;
  readonly #thread: AttendedThread;
  readonly #transcript: Transcript;
  readonly #goalRun: GoalRun;
  #models: readonly string[] = [];
  #cancellation = new AbortController();
  /** An editor drops the updates of a session that it does not know yet, so they wait here until `announce`. */
  #held: SessionUpdate[] | undefined = [];

  constructor(id: string, handle: ThreadHandle, editor: Editor) {
    this.id = id;
    this.#editor = editor;
    this.#transcript = new Transcript((update) => this.#send(update), handle.info.cwd, editor.capabilities);
    this.#goalRun = new GoalRun(handle, this.#transcript);
    this.#thread = new AttendedThread(handle, {
      onEvent: (event) => this.#show(event),
      approve: (request, signal) => this.#approve(request, signal),
      inquire: (inquiry, signal) => this.#inquire(inquiry, signal),
    });
  }

  get state(): SessionState {
    const { info } = this.#thread.handle;
    return { modes: modesOf(info), configOptions: optionsOf(info, this.#models) };
  }

  /** Sends a stored conversation at once, ahead of whatever is held. */
  replay({ turns, warnings }: StoredThread): void {
    const { cwd } = this.#thread.handle.info;
    const past = new Transcript((update) => this.#notify(update), cwd, this.#editor.capabilities);
    for (const item of turns.flatMap((turn) => turn.items)) past.replay(item);
    for (const warning of warnings) this.#transcript.warn(warning);
  }

  /** For when the editor has the session's id. */
  async announce(): Promise<void> {
    for (const update of this.#held ?? []) this.#notify(update);
    this.#held = undefined;
    const commands = await availableCommands(this.#thread.handle);
    this.#send({ sessionUpdate: "available_commands_update", availableCommands: commands });
  }

  offerModels(models: readonly string[]): void {
    this.#models = models;
    if (!this.#held)
      this.#send({ sessionUpdate: "config_option_update", configOptions: this.state.configOptions });
  }

  async prompt(prompt: readonly ContentBlock[], request: AbortSignal): Promise<PromptResponse> {
    const cancel = (): void => this.cancel();
    request.addEventListener("abort", cancel);
    try {
      const { signal } = this.#cancellation;
      const response = await runPrompt(prompt, this.#thread, this.#transcript, signal);
      await this.#goalRun.ended(signal);
      return signal.aborted ? { ...response, stopReason: "cancelled" } : response;
    } finally {
      request.removeEventListener("abort", cancel);
    }
  }

  cancel(): void {
    this.#cancellation.abort();
    this.#cancellation = new AbortController();
  }

  async setOption(optionId: string, value: unknown): Promise<void> {
    const { handle } = this.#thread;
    await handle.request("configure", changeFor(handle.info, optionId, value));
  }

  async close(): Promise<void> {
    await this.#thread.close();
    this.#goalRun.close();
  }

  #show(event: Event): void {
    this.#transcript.show(event);
    this.#goalRun.observe(event);
    if (event.type !== "settingsChanged") return;
    const { modes, configOptions } = this.state;
    this.#send({ sessionUpdate: "current_mode_update", currentModeId: modes.currentModeId });
    this.#send({ sessionUpdate: "config_option_update", configOptions });
  }

  #approve(request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalAnswer> {
    return askPermission(request, {
      transcript: this.#transcript,
      send: (update) => this.#send(update),
      ask: (question) =>
        this.#editor.client.request(
          "session/request_permission",
          { sessionId: this.id, ...question },
          { cancellationSignal: signal },
        ),
    });
  }

  #inquire(inquiry: Inquiry, signal: AbortSignal): Promise<InquiryAnswer> {
    const { client, capabilities } = this.#editor;
    const show = (form: Form): Promise<unknown> =>
      client.request(
        "elicitation/create",
        { mode: "form", sessionId: this.id, ...form },
        { cancellationSignal: signal },
      );
    return inquireByForm(inquiry, capabilities.elicitation?.form ? show : undefined);
  }

  #send(update: SessionUpdate): void {
    if (this.#held) this.#held.push(update);
    else this.#notify(update);
  }

  #notify(update: SessionUpdate): void {
    // It fails only once the editor has gone, which closes every session.
    this.#editor.client.notify("session/update", { sessionId: this.id, update }).catch(() => {});
  }
}
