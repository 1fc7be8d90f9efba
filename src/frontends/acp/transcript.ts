import { randomUUID } from "node:crypto";
import type { ClientCapabilities, PlanEntry, ToolCall } from "@agentclientprotocol/sdk/unstable";
import type { Event } from "../../protocol/events.ts";
import type { Item, PlanStep } from "../../protocol/items.ts";
import type { ContextUsage } from "../../protocol/usage.ts";
import { type CommandOutput, type Send, terminalOutput, textOutput } from "./command-output.ts";
import { blockOf } from "./content.ts";
import { toolCallOf } from "./tool-calls.ts";

const CHUNKS = {
  agentMessage: "agent_message_chunk",
  plan: "agent_message_chunk",
  reasoning: "agent_thought_chunk",
} as const;

type TextItem = Extract<Item, { type: keyof typeof CHUNKS }>;

/** Shows a thread's events to an editor, as session updates. */
export class Transcript {
  readonly #send: Send;
  readonly #cwd: string;
  readonly #capabilities: ClientCapabilities;
  readonly #texts = new Map<string, { readonly type: keyof typeof CHUNKS; hasStreamed: boolean }>();
  readonly #calls = new Map<string, { readonly call: ToolCall; readonly output?: CommandOutput }>();

  constructor(send: Send, cwd: string, capabilities: ClientCapabilities) {
    this.#send = send;
    this.#cwd = cwd;
    this.#capabilities = capabilities;
  }

  show(event: Event): void {
    if (event.type === "itemStarted") this.#start(event.item);
    else if (event.type === "itemDelta") this.#append(event.itemId, event.delta);
    else if (event.type === "itemCompleted") this.#complete(event.item);
    else if (event.type === "planUpdated")
      this.#send({ sessionUpdate: "plan", entries: event.plan.map(entryOf) });
    else if (event.type === "tokenUsage") this.showUsage(event.context, event.total.costUsd);
    else if (event.type === "rewound") this.showUsage(event.context);
    else if (event.type === "warning") this.warn(event.message);
    else if (event.type === "retrying")
      this.warn(`Trying again (${event.attempt}${event.limit > 0 ? `/${event.limit}` : ""}): ${event.cause}`);
  }

  /** Shows a stored item. Unlike a live turn, that includes what the user said. */
  replay(item: Item): void {
    if (item.type === "userMessage") {
      for (const content of item.content.flatMap(blockOf))
        this.#send({ sessionUpdate: "user_message_chunk", content, messageId: item.id });
    }
    this.#start(item);
    this.#complete(item);
  }

  /** A message of Tiro's own. */
  say(text: string): void {
    this.#chunk("agentMessage", randomUUID(), text);
  }

  warn(message: string): void {
    if (!this.#capabilities.session?.notices) this.say(`Warning: ${message}\n\n`);
    else this.#send({ sessionUpdate: "notice", severity: "warning", title: message });
  }

  showUsage({ used, window }: ContextUsage, costUsd?: number): void {
    const cost = costUsd === undefined ? undefined : { amount: costUsd, currency: "USD" };
    this.#send({ sessionUpdate: "usage_update", used, size: window, cost });
  }

  /** The tool call of an item that has started and not ended. */
  runningCall(itemId: string): ToolCall | undefined {
    return this.#calls.get(itemId)?.call;
  }

  #start(item: Item): void {
    if (isText(item)) this.#texts.set(item.id, { type: item.type, hasStreamed: false });
    const plain = toolCallOf(item, false, this.#cwd);
    if (!plain) return;
    const showOutput = this.#capabilities._meta?.terminal_output === true ? terminalOutput : textOutput;
    const output = item.type === "commandExecution" ? showOutput(item, this.#send) : undefined;
    const call = { ...plain, ...output?.opening };
    this.#calls.set(item.id, { call, output });
    this.#send({ sessionUpdate: "tool_call", ...call });
  }

  #append(itemId: string, delta: string): void {
    this.#calls.get(itemId)?.output?.append(delta);
    const text = this.#texts.get(itemId);
    if (!text) return;
    text.hasStreamed = true;
    this.#chunk(text.type, itemId, delta);
  }

  #complete(item: Item): void {
    if (isText(item) && !this.#texts.get(item.id)?.hasStreamed) this.#chunk(item.type, item.id, textOf(item));
    this.#texts.delete(item.id);
    const call = toolCallOf(item, true, this.#cwd);
    if (!call) return;

    const started = this.#calls.get(item.id);
    this.#calls.delete(item.id);
    const ending = item.type === "commandExecution" ? started?.output?.finish(item) : undefined;
    if (started) this.#send({ sessionUpdate: "tool_call_update", ...call, ...ending });
    else this.#send({ sessionUpdate: "tool_call", ...call });
    if (item.type === "contextCompaction" && item.context) this.showUsage(item.context);
  }

  #chunk(type: keyof typeof CHUNKS, messageId: string, text: string): void {
    if (text !== "") this.#send({ sessionUpdate: CHUNKS[type], content: { type: "text", text }, messageId });
  }
}

function isText(item: Item): item is TextItem {
  return item.type in CHUNKS;
}

function textOf(item: TextItem): string {
  return item.type === "reasoning" ? [...item.summary, ...item.content].join("\n\n") : item.text;
}

function entryOf({ step, status }: PlanStep): PlanEntry {
  return { content: step, priority: "medium", status: status === "inProgress" ? "in_progress" : status };
}
