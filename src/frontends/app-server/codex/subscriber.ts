// A thread's events as Codex's notifications and requests, for one client.
import type { Event, Op } from "../../../protocol/events.ts";
import type { Connection, Reply } from "../connection.ts";
import type { LoadedThread, Subscriber } from "../threads/loaded-thread.ts";
import { type EventOf, isToolCall, type Question, questionId } from "../threads/thread-view.ts";
import { approvalPrompt } from "./approvals.ts";
import { inquiryPrompt } from "./inquiries.ts";
import { codexItem } from "./items.ts";
import { notificationsOf } from "./notifications.ts";
import type { Prompt } from "./prompt.ts";
import { codexError, codexTurn } from "./shapes.ts";

/** From now on the client hears of the thread, first of all of the questions that wait for an answer. */
export function subscribe(thread: LoadedThread, connection: Connection): void {
  const { usage, questions } = thread.view;
  thread.subscribe(connection, new CodexSubscriber(thread, connection), [usage ?? [], questions].flat());
}

class CodexSubscriber implements Subscriber {
  readonly #thread: LoadedThread;
  readonly #connection: Connection;
  /** The id of the request to the client, by the id of the thread's question. */
  readonly #asked = new Map<string, number>();
  readonly #begunReasoning = new Set<string>();

  constructor(thread: LoadedThread, connection: Connection) {
    this.#thread = thread;
    this.#connection = connection;
  }

  event(event: Event): void {
    switch (event.type) {
      case "turnStarted":
      case "turnCompleted":
        this.#turn(event);
        break;
      case "itemStarted":
      case "itemCompleted":
        this.#item(event);
        break;
      case "itemDelta":
        this.#delta(event);
        break;
      case "approvalRequested":
      case "inquiryRequested":
        this.#ask(event);
        break;
      case "approvalResolved":
      case "inquiryResolved":
        this.#resolve(event.requestId);
        break;
      default:
        for (const notification of notificationsOf(event, this.#thread)) this.#notify(...notification);
    }
  }

  end(): void {
    for (const id of this.#asked.keys()) this.#resolve(id);
  }

  #notify(method: string, params: object): void {
    this.#connection.notify(method, { threadId: this.#thread.id, ...params });
  }

  #turn({ type, turnId }: EventOf<"turnStarted" | "turnCompleted">): void {
    const turn = this.#thread.view.latestTurn;
    if (!turn) return;
    const { cwd } = this.#thread.handle.info;
    if (type === "turnStarted") {
      this.#notify("turn/started", { turn: codexTurn(turn, "notLoaded", cwd) });
      return;
    }
    if (turn.error) this.#notify("error", { turnId, error: codexError(turn.error), willRetry: false });
    const items = turn.items.filter((item) => item.type === "agentMessage" && !item.cutShort);
    this.#notify("turn/completed", { turn: codexTurn({ ...turn, items }, "summary", cwd) });
  }

  #item({ type, turnId, item }: EventOf<"itemStarted" | "itemCompleted">): void {
    const isOpen = type === "itemStarted";
    const { handle, view } = this.#thread;
    const shown = codexItem(item, { cwd: handle.info.cwd, isOpen, clientId: view.clientIdOf(item.id) });
    if (isOpen) {
      this.#notify("item/started", { turnId, item: shown, startedAtMs: Date.now() });
      return;
    }
    this.#begunReasoning.delete(item.id);
    this.#notify("item/completed", { turnId, item: shown, completedAtMs: Date.now() });
  }

  #delta({ turnId, itemId, delta, isRaw }: EventOf<"itemDelta">): void {
    const type = this.#thread.view.openItem(itemId)?.type;
    if (type === "agentMessage") this.#notify("item/agentMessage/delta", { turnId, itemId, delta });
    if (type === "plan") this.#notify("item/plan/delta", { turnId, itemId, delta });
    if (type === "commandExecution")
      this.#notify("item/commandExecution/outputDelta", { turnId, itemId, delta });
    if (type === "mcpToolCall") this.#notify("item/mcpToolCall/progress", { turnId, itemId, message: delta });
    if (isRaw) this.#notify("item/reasoning/textDelta", { turnId, itemId, delta, contentIndex: 0 });
    if (type !== "reasoning" || isRaw) return;

    const part = { turnId, itemId, summaryIndex: 0 };
    if (!this.#begunReasoning.has(itemId)) this.#notify("item/reasoning/summaryPartAdded", part);
    this.#begunReasoning.add(itemId);
    this.#notify("item/reasoning/summaryTextDelta", { ...part, delta });
  }

  /** An error, or an answer that cannot be read, is a refusal. */
  #ask(question: Question): void {
    const requestId = questionId(question);
    if (question.type === "approvalRequested") {
      const prompt = approvalPrompt(question.request, this.#thread.handle.info.cwd);
      this.#send(question, prompt, (answer, note) => ({
        type: "answerApproval",
        requestId,
        answer: answer ?? { type: "decline", note },
      }));
      return;
    }
    const prompt = inquiryPrompt(question.inquiry, requestId, this.#thread.handle.info.mode);
    this.#send(question, prompt, (answer, message) => ({
      type: "answerInquiry",
      requestId,
      answer: answer ?? { type: "refused", message },
    }));
  }

  #send<Answer>(
    question: Question,
    { method, params, read }: Prompt<Answer>,
    toOp: (answer: Answer | undefined, failure: string) => Op,
  ): void {
    const onReply = (reply: Reply): void => {
      const op =
        "error" in reply
          ? toOp(undefined, `the client answered with an error: ${reply.error}`)
          : toOp(read(reply.result), "the client's answer had the wrong shape");
      // As in Codex, a client is not told that the tool call which it has just answered is over.
      if (isToolCall(question)) this.#asked.delete(questionId(question));
      this.#thread.handle.submit(op);
    };
    const place = { threadId: this.#thread.id, turnId: question.turnId };
    this.#asked.set(questionId(question), this.#connection.ask(method, { ...place, ...params }, onReply));
  }

  #resolve(id: string): void {
    const requestId = this.#asked.get(id);
    if (requestId === undefined) return;
    this.#asked.delete(id);
    this.#connection.withdraw(requestId);
    this.#notify("serverRequest/resolved", { requestId });
  }
}
