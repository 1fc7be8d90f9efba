// `exec --json`: Codex's event stream, one object on each line of stdout.

import { printable } from "../../base/printable.ts";
import type { Event, ThreadInfo } from "../../protocol/events.ts";
import type { Goal } from "../../protocol/extensions/goals.ts";
import type { Item, ItemStatus, McpToolCallItem, PlanStep } from "../../protocol/items.ts";
import { snakeCaseUsage } from "../../protocol/usage.ts";
import { printJsonLine, printWarning } from "../terminal-text.ts";
import { collabCall } from "./collab-call.ts";
import { failureMessage, type Outcome, type Output, refusalMessage, retryMessage } from "./output.ts";

const STATUSES: Readonly<Record<ItemStatus, string>> = {
  inProgress: "in_progress",
  completed: "completed",
  failed: "failed",
  declined: "declined",
};

const SHOWN_FROM_START: readonly Item["type"][] = [
  "commandExecution",
  "fileChange",
  "webSearch",
  "collabAgentToolCall",
  "mcpToolCall",
];

export class JsonOutput implements Output {
  readonly #showsRawReasoning: boolean;
  /** The printed ids of the items that have started and not completed. */
  readonly #openIds = new Map<string, string>();
  #itemCount = 0;
  #goalStatus: Goal["status"] | undefined;
  #todoList: { readonly id: string } | undefined;

  constructor(showsRawReasoning: boolean) {
    this.#showsRawReasoning = showsRawReasoning;
  }

  begin(thread: ThreadInfo): void {
    printJsonLine({ type: "thread.started", thread_id: thread.id });
  }

  event(event: Event): void {
    switch (event.type) {
      case "turnStarted":
        printJsonLine({ type: "turn.started" });
        break;
      case "itemStarted":
        this.#itemStarted(event.item);
        break;
      case "itemCompleted":
        this.#itemCompleted(event.item);
        break;
      case "planUpdated":
        this.#planUpdated(event.plan);
        break;
      case "goalChanged":
        this.#goalChanged(event.goal);
        break;
      case "retrying":
        printJsonLine({ type: "error", message: retryMessage(event) });
        printWarning(retryMessage(event));
        break;
      case "decision": {
        const refusal = refusalMessage(event.decision);
        if (refusal) printWarning(refusal);
        break;
      }
      case "warning":
        printJsonLine({
          type: "item.completed",
          item: { id: this.#nextId(), type: "error", message: event.message },
        });
        printWarning(event.message);
        break;
    }
  }

  goOn(outcome: Outcome): void {
    this.finish(outcome);
    this.#todoList = undefined;
  }

  finish({ end, usage, turnUsage }: Outcome): void {
    if (this.#todoList) printJsonLine({ type: "item.completed", item: this.#todoList });
    if (end.status === "completed") {
      printJsonLine({
        type: "turn.completed",
        usage: snakeCaseUsage(usage),
        cost_usd: usage.costUsd ?? null,
        turn_usage: snakeCaseUsage(turnUsage),
        turn_cost_usd: turnUsage.costUsd ?? null,
      });
      return;
    }
    const message = failureMessage(end);
    printJsonLine({ type: "error", message });
    printJsonLine({ type: "turn.failed", error: { message } });
    process.stderr.write(`error: ${printable(message)}\n`);
  }

  #nextId(): string {
    return `item_${this.#itemCount++}`;
  }

  #itemStarted(item: Item): void {
    if (!SHOWN_FROM_START.includes(item.type)) return;
    const id = this.#nextId();
    this.#openIds.set(item.id, id);
    printJsonLine({ type: "item.started", item: { id, ...this.#fieldsOf(item) } });
  }

  #itemCompleted(item: Item): void {
    const fields = this.#fieldsOf(item);
    if (!fields) return;
    printJsonLine({
      type: "item.completed",
      item: { id: this.#openIds.get(item.id) ?? this.#nextId(), ...fields },
    });
    this.#openIds.delete(item.id);
  }

  #goalChanged(goal: Goal | null): void {
    if (!goal || goal.status === this.#goalStatus) return;
    this.#goalStatus = goal.status;
    const { objective, status, reason, tokensUsed, tokenBudget } = goal;
    const shown = { objective, status, reason, tokens_used: tokensUsed, token_budget: tokenBudget };
    printJsonLine({ type: "goal.updated", goal: shown });
  }

  #planUpdated(plan: readonly PlanStep[]): void {
    const items = plan.map(({ step, status }) => ({ text: step, completed: status === "completed" }));
    const item = { id: this.#todoList?.id ?? this.#nextId(), type: "todo_list", items };
    printJsonLine({ type: this.#todoList ? "item.updated" : "item.started", item });
    this.#todoList = item;
  }

  #fieldsOf(item: Item): object | undefined {
    switch (item.type) {
      case "agentMessage":
        if (item.cutShort) return undefined;
        return { type: "agent_message", text: item.text, ...(item.phase && { phase: item.phase }) };
      case "plan":
        return item.cutShort ? undefined : { type: "plan", text: item.text };
      case "reasoning": {
        const text = [...item.summary, ...(this.#showsRawReasoning ? item.content : [])].join("\n");
        return text ? { type: "reasoning", text } : undefined;
      }
      case "commandExecution":
        return {
          type: "command_execution",
          command: item.command,
          aggregated_output: item.aggregatedOutput ?? "",
          exit_code: item.exitCode,
          status: STATUSES[item.status],
        };
      case "fileChange": {
        const changes = item.changes.map(({ path, kind }) => ({ path, kind: kind.type }));
        return { type: "file_change", changes, status: STATUSES[item.status] };
      }
      case "mcpToolCall":
        return mcpFields(item);
      case "collabAgentToolCall":
        return { ...collabCall(item), status: STATUSES[item.status] };
      case "webSearch":
        return { type: "web_search", call_id: item.id, query: item.query, action: item.action };
      default:
        return undefined;
    }
  }
}

/** Codex has no status for a refused call: it has failed, with an error and no result. */
function mcpFields({ server, tool, arguments: input, status, result, error }: McpToolCallItem): object {
  const wasStopped = status !== "inProgress" && !result;
  return {
    type: "mcp_tool_call",
    server,
    tool,
    arguments: input,
    result: result && {
      content: result.content,
      _meta: result._meta,
      structured_content: result.structuredContent,
    },
    error: wasStopped ? (error ?? { message: "The call did not get approval, or was interrupted." }) : null,
    status: wasStopped ? "failed" : STATUSES[status],
  };
}
