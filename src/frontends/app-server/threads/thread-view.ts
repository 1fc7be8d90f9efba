// What is going on in a loaded thread, kept for the clients that join in the middle of it.
import type { Decision } from "../../../protocol/decisions.ts";
import type { Event } from "../../../protocol/events.ts";
import type { Item } from "../../../protocol/items.ts";
import type { StoredTurn } from "../../../protocol/stored-threads.ts";

export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;
export type Question = EventOf<"approvalRequested" | "inquiryRequested">;

export type ThreadStatus =
  | { readonly type: "notLoaded" | "idle" | "systemError" }
  | { readonly type: "active"; readonly activeFlags: readonly string[] };

interface OpenItem {
  readonly started: EventOf<"itemStarted">;
  /** A message's text so far. A command's output is not kept. */
  text: string;
}

export function questionId(question: Question): string {
  return question.type === "approvalRequested" ? question.request.id : question.requestId;
}

export function isToolCall(event: Event): boolean {
  return event.type === "inquiryRequested" && event.inquiry.type === "toolCall";
}

export class ThreadView {
  readonly #openItems = new Map<string, OpenItem>();
  readonly #questions = new Map<string, Question>();
  /** What clients call the inputs that have not become items yet, oldest first. */
  readonly #awaitedClientIds: (string | undefined)[] = [];
  readonly #clientIds = new Map<string, string | undefined>();
  readonly #losses = new Map<string, string>();
  #turn: StoredTurn | undefined;
  #items = new Map<string, Item>();
  #usage: EventOf<"tokenUsage"> | undefined;

  /** The running turn, or else the last one that ran here. */
  get latestTurn(): StoredTurn | undefined {
    return this.#turn && { ...this.#turn, items: [...this.#items.values()].map((item) => this.#soFar(item)) };
  }

  get runningTurnId(): string | undefined {
    return this.#turn?.status === "inProgress" ? this.#turn.id : undefined;
  }

  get questions(): Question[] {
    return [...this.#questions.values()];
  }

  get usage(): EventOf<"tokenUsage"> | undefined {
    return this.#usage;
  }

  get status(): ThreadStatus {
    if (!this.runningTurnId) return { type: this.#turn?.status === "failed" ? "systemError" : "idle" };
    const flags = this.questions.flatMap((question) => {
      if (question.type === "approvalRequested") return ["waitingOnApproval"];
      return question.inquiry.type === "toolCall" ? [] : ["waitingOnUserInput"];
    });
    return { type: "active", activeFlags: [...new Set(flags)] };
  }

  get openItems(): Item[] {
    return [...this.#openItems.values()].map(({ started }) => started.item);
  }

  openItem(id: string): Item | undefined {
    return this.#openItems.get(id)?.started.item;
  }

  /** Why the connection to that environment is down, if it is. */
  lossOf(environmentId: string): string | undefined {
    return this.#losses.get(environmentId);
  }

  /** Each accepted input becomes one user's message, in the same order. */
  expectMessage(clientId: string | undefined): void {
    this.#awaitedClientIds.push(clientId);
  }

  clientIdOf(itemId: string): string | undefined {
    return this.#clientIds.get(itemId);
  }

  /** The events that bring a newcomer up to date on what has not ended yet. */
  unfinished(): Event[] {
    const events: Event[] = [];
    if (this.#turn?.status === "inProgress")
      events.push({ type: "turnStarted", turnId: this.#turn.id, task: this.#turn.task });
    for (const [itemId, { started, text }] of this.#openItems) {
      events.push(started);
      if (text) events.push({ type: "itemDelta", turnId: started.turnId, itemId, delta: text });
    }
    return [...events, ...this.questions];
  }

  observe(event: Event): void {
    switch (event.type) {
      case "turnStarted": {
        const { turnId: id, task } = event;
        const times = { startedAt: Date.now(), completedAt: null };
        this.#turn = { id, task, status: "inProgress", error: null, items: [], ...times };
        this.#items = new Map();
        break;
      }
      case "turnCompleted": {
        const error = event.end.status === "failed" ? event.end.error : null;
        this.#turn &&= { ...this.#turn, status: event.end.status, error, completedAt: Date.now() };
        this.#awaitedClientIds.length = 0;
        this.#clientIds.clear();
        break;
      }
      case "rewound":
        this.#turn = undefined;
        this.#items = new Map();
        break;
      case "itemStarted":
      case "itemDelta":
      case "itemCompleted":
        this.#observeItem(event);
        break;
      case "approvalRequested":
      case "inquiryRequested":
        this.#questions.set(questionId(event), event);
        break;
      case "approvalResolved":
      case "inquiryResolved":
        this.#questions.delete(event.requestId);
        break;
      case "decision":
        this.#observeDecision(event.decision);
        break;
      case "tokenUsage":
        this.#usage = event;
    }
  }

  #observeDecision({ kind, outcome, subject, reason }: Decision): void {
    if (kind !== "environment") return;
    if (outcome === "lost") this.#losses.set(subject, reason);
    if (outcome === "reconnected") this.#losses.delete(subject);
  }

  #observeItem(event: EventOf<"itemStarted" | "itemDelta" | "itemCompleted">): void {
    if (event.type === "itemDelta") {
      const open = this.#openItems.get(event.itemId);
      if (open && open.started.item.type !== "commandExecution") open.text += event.delta;
      return;
    }
    const { item, turnId } = event;
    if (event.type === "itemStarted") this.#openItems.set(item.id, { started: event, text: "" });
    else this.#openItems.delete(item.id);
    if (event.type === "itemStarted" && item.type === "userMessage")
      this.#clientIds.set(item.id, this.#awaitedClientIds.shift());
    // A background command can end during a later turn.
    if (turnId === this.#turn?.id) this.#items.set(item.id, item);
  }

  #soFar(item: Item): Item {
    const text = this.#openItems.get(item.id)?.text;
    if (text && item.type === "agentMessage") return { ...item, text };
    return text && item.type === "reasoning" ? { ...item, summary: [text] } : item;
  }
}
