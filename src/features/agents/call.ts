// One call of an agent tool: who makes it, how it is shown, and what the two sets of tools have in common.
import type { AgentItem } from "../../protocol/extensions/agents.ts";
import type { UserInput } from "../../protocol/items.ts";
import type { Reporter } from "../../protocol/reporter.ts";
import { ToolError, type ToolResult } from "../../tools/tool.ts";
import type { Agent } from "./agent.ts";
import { isBelow, parentOf, ROOT } from "./paths.ts";
import { type Caller, refusal } from "./shared.ts";
import { shortened } from "./shorten.ts";
import type { Tree } from "./tree.ts";
import { messageText, taskText } from "./wording.ts";

const MAX_MESSAGES = 30;

export interface Task {
  readonly text: string;
  readonly attachments?: readonly UserInput[];
}

interface Occasion {
  readonly id: string;
  readonly report: Reporter;
  readonly signal: AbortSignal;
}

export class Call {
  readonly tree: Tree;
  readonly caller: Caller;
  readonly signal: AbortSignal;
  /** Whom its item names. */
  receivers: readonly Agent[] = [];
  readonly #occasion: Occasion;
  #shown: Pick<AgentItem, "tool" | "prompt"> | undefined;
  #isPoll = false;

  constructor(tree: Tree, caller: Caller, occasion: Occasion) {
    this.tree = tree;
    this.caller = caller;
    this.signal = occasion.signal;
    this.#occasion = occasion;
  }

  /** `work` gives the result as JSON, or nothing. */
  async perform(work: () => unknown): Promise<ToolResult> {
    try {
      const value = await work();
      this.#emit("completed");
      return { output: JSON.stringify(value) ?? "", value, ...(this.#isPoll && { fingerprint: null }) };
    } catch (error) {
      this.#emit("failed");
      throw error;
    }
  }

  show(tool: AgentItem["tool"], receivers: readonly Agent[], prompt: string | null = null): void {
    this.receivers = receivers;
    this.#shown = { tool, prompt };
    this.#emit("inProgress");
  }

  refusal(subject: string, reason: string): ToolError {
    return refusal(this.tree.shared, subject, reason);
  }

  /** By its id, its path, or its path below the caller or the caller's parent. */
  find(target: string): Agent | undefined {
    const { tree, caller } = this;
    const paths = [target, `${caller.path}/${target}`, `${parentOf(caller.path)}/${target}`];
    const byPath = paths.map((path) => tree.at(path)).find(Boolean);
    return byPath ?? tree.below(ROOT).find(({ record }) => record.id === target);
  }

  isRoot(target: string): boolean {
    return [ROOT, "root", this.tree.root.threadId].includes(target) && !this.find(target);
  }

  /** A child other than the caller. */
  other(target: string): Agent {
    const agent = this.find(target);
    if (this.isRoot(target) || agent?.path === this.caller.path)
      throw this.refusal(target, "An agent cannot do that to the root or to itself.");
    if (agent) return agent;
    const known = this.tree.below(ROOT).map(({ record }) => `${record.path} (${record.id})`);
    throw new ToolError(
      `Agent ${target} was not found. The agents are: ${known.slice(-20).join(", ") || "none"}`,
    );
  }

  /** Loads the agent if need be, and starts or steers its turn. */
  async assign(agent: Agent, task: Task): Promise<void> {
    const { tree, caller } = this;
    const own = tree.at(caller.path)?.record;
    const { isReadOnly, worktree } = agent.record;
    if (own && ((own.isReadOnly && !isReadOnly) || (own.worktree && own.worktree !== worktree)))
      throw this.refusal(agent.path, `${agent.path} may do more than you may, so you cannot give it tasks.`);
    this.countMessage();
    await tree.residency.inOrder(async () => {
      if (agent.record.state.status === "shutdown")
        throw new ToolError(`${agent.path} is closed. Resume it first.`);
      await tree.residency.load(agent);
      this.start(agent, task);
    }, this.signal);
  }

  /** The agent must be loaded. */
  start(agent: Agent, { text, attachments = [] }: Task): void {
    this.signal.throwIfAborted();
    if (isBelow(agent.path, this.caller.path)) agent.sentCount = 0;
    agent.assign([{ type: "text", text: taskText(this.caller.path, agent.path, text) }, ...attachments]);
  }

  /** Throws once the caller has sent too much, and tells its parent the first time. */
  countMessage(): void {
    const { tree, caller } = this;
    const sender = tree.at(caller.path);
    if (!sender || ++sender.sentCount <= MAX_MESSAGES) return;
    const reason = `it has sent ${MAX_MESSAGES} messages in one task`;
    if (sender.sentCount === MAX_MESSAGES + 1) {
      const parent = parentOf(caller.path);
      tree.shared.report.decide({
        kind: "mail",
        by: "code",
        outcome: "refused",
        subject: caller.path,
        reason,
      });
      const notice = `Tiro holds back this agent's further mail, because ${reason}.`;
      tree.mailbox.send(parent, "notice", messageText(caller.path, parent, notice));
    }
    throw new ToolError(
      `Not sent: you have sent ${MAX_MESSAGES} messages. Put the rest in your final answer.`,
    );
  }

  /** A message as it may be sent. */
  fitted(message: string): string {
    return shortened(filled(message), "message", this.caller.path, this.tree.shared.report);
  }

  /** The user's input ends the wait too, so that the model can be steered. Returns whether the time ran out. */
  async wait(isDone: () => boolean, ms: number): Promise<boolean> {
    const { tree, caller, signal } = this;
    const ended = AbortSignal.any([signal, caller.turn?.arrival() ?? signal]);
    // Waiting again is right while somebody works. Otherwise it is a loop.
    this.#isPoll = tree.hasWorkBelow(caller.path);
    await tree.until(isDone, ended, ms);
    signal.throwIfAborted();
    return !isDone() && !ended.aborted;
  }

  #emit(status: AgentItem["status"]): void {
    if (!this.#shown) return;
    const records = this.receivers.map(({ record }) => record);
    const isOpen = status === "inProgress";
    const item: AgentItem = {
      type: "collabAgentToolCall",
      id: this.#occasion.id,
      ...this.#shown,
      status,
      senderThreadId: this.caller.context.threadId,
      receiverThreadIds: records.map(({ threadId }) => threadId),
      receiverPaths: records.map(({ path }) => path),
      agentsStates: isOpen ? {} : Object.fromEntries(records.map(({ threadId, state }) => [threadId, state])),
    };
    this.#occasion.report.emit({ type: isOpen ? "itemStarted" : "itemCompleted", item });
  }
}

export function filled(message: string): string {
  if (message.trim() === "") throw new ToolError("`message` is empty. Say what the agent should know or do.");
  return message;
}
