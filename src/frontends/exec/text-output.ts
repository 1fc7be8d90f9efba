// Plain `exec`: progress for a person on stderr, and the final message alone on stdout.

import { relative } from "node:path";
import { isInside } from "../../base/paths.ts";
import { printable } from "../../base/printable.ts";
import { VERSION } from "../../base/version.ts";
import type { Config } from "../../config/config.ts";
import type { Decision } from "../../protocol/decisions.ts";
import type { Event, ThreadInfo } from "../../protocol/events.ts";
import { agentCallTitle, agentLine } from "../../protocol/extensions/agent-text.ts";
import type { CommandItem, FileChangeItem, Item, PlanStep } from "../../protocol/items.ts";
import { SANDBOX_MODES } from "../../protocol/policies.ts";
import { type Colour, type Paint, printableOutput } from "../terminal-text.ts";
import { describeUsage, diffColour, diffOf, excerpt, scriptOf } from "./item-text.ts";
import { failureMessage, type Outcome, type Output, refusalMessage, retryMessage } from "./output.ts";

const MAX_OUTPUT_LINES = 20;
const MAX_DIFF_LINES = 60;
const PLAN_MARKS = { pending: "[ ]", inProgress: "[>]", completed: "[x]" };

export class TextOutput implements Output {
  readonly #display: Config["display"];
  readonly #paint: Paint;
  #cwd = "";
  /** The command whose heading was printed last, so that its result needs no heading of its own. */
  #lastHeading: string | undefined;
  /** Held back until it is known whether it is the final one, which a terminal should not show twice. */
  #heldMessage: string | undefined;

  constructor(display: Config["display"], paint: Paint) {
    this.#display = display;
    this.#paint = paint;
  }

  begin(thread: ThreadInfo): void {
    this.#cwd = thread.cwd;
    const approval = typeof thread.approvalPolicy === "string" ? thread.approvalPolicy : "granular";
    const facts = {
      workdir: thread.cwd,
      model: thread.reasoningEffort ? `${thread.model} (${thread.reasoningEffort})` : thread.model,
      provider: thread.modelProvider,
      approval,
      sandbox: SANDBOX_MODES[thread.sandbox.type],
      "session id": thread.id,
    };
    this.#line("bold", `Tiro ${VERSION}`);
    for (const [name, value] of Object.entries(facts)) this.#line("dim", `${name}: ${value}`);
  }

  event(event: Event): void {
    if (event.type === "itemStarted" && event.item.type === "commandExecution")
      this.#commandHeading(event.item);
    if (event.type === "itemCompleted") this.#completed(event.item);
    if (event.type === "agentUpdated") this.#block("dim", agentLine(event.agent));
    if (event.type === "planUpdated") this.#plan(event.plan);
    if (event.type === "decision") this.#decision(event.decision);
    if (event.type === "retrying") this.#block("yellow", retryMessage(event));
    if (event.type === "warning") this.#block("yellow", `warning: ${event.message}`);
  }

  goOn(): void {
    this.#block("cyan", "going on with the goal");
  }

  finish({ end, usage, turnUsage, finalMessage }: Outcome): void {
    const isCompleted = end.status === "completed";
    if (isCompleted && process.stdout.isTTY) this.#heldMessage = undefined;
    if (turnUsage.inputTokens > 0) this.#block("dim", `tokens used: ${describeUsage(turnUsage)}`);
    if (usage.inputTokens > turnUsage.inputTokens)
      this.#line("dim", `in the whole thread: ${describeUsage(usage)}`);
    if (!isCompleted) this.#block("red", `error: ${failureMessage(end)}`);
    if (!isCompleted || finalMessage === undefined) return;

    if (process.stdout.isTTY) process.stdout.write(`\n${printable(finalMessage)}\n`);
    else process.stdout.write(`${finalMessage}\n`);
  }

  #completed(item: Item): void {
    if (item.type === "commandExecution") this.#commandResult(item);
    if (item.type === "fileChange") this.#fileChange(item);
    const summary = this.#summaryOf(item);
    if (summary) this.#block("cyan", summary);
    if (item.type === "contextCompaction" && item.status === "completed")
      this.#block("dim", "context compacted");
    if ((item.type === "agentMessage" || item.type === "plan") && !item.cutShort) {
      this.#releaseMessage();
      this.#heldMessage = item.text;
    }
    if (item.type === "reasoning" && !this.#display.hideReasoning) {
      const text = [...item.summary, ...(this.#display.showRawReasoning ? item.content : [])].join("\n");
      if (text) this.#block("dim", text);
    }
  }

  /** For the items that one line tells. */
  #summaryOf(item: Item): string | undefined {
    if (item.type === "fileRead" || item.type === "imageView") return `read ${this.#shortPath(item.path)}`;
    if (item.type === "mcpToolCall") return `${item.server}.${item.tool}: ${item.status}`;
    if (item.type === "collabAgentToolCall" && item.tool !== "spawnAgent" && item.status === "completed")
      return agentCallTitle(item);
    if (item.type === "webSearch") return `web search: ${item.query}`;
    return item.type === "imageGeneration" && item.savedPath ? `generated ${item.savedPath}` : undefined;
  }

  #commandHeading(item: CommandItem): void {
    const place = item.cwd === this.#cwd ? "" : `  (in ${this.#shortPath(item.cwd)})`;
    this.#block("cyan", `$ ${scriptOf(item.command)}${place}`);
    this.#lastHeading = item.id;
  }

  #commandResult(item: CommandItem): void {
    if (this.#lastHeading !== item.id) this.#commandHeading(item);
    for (const line of excerpt(printableOutput(item.aggregatedOutput ?? ""), MAX_OUTPUT_LINES)) {
      this.#line("dim", `  ${line}`);
    }
    const seconds = `${((item.durationMs ?? 0) / 1000).toFixed(1)} s`;
    if (item.durationMs === null) this.#line("red", "  not run");
    else if (item.exitCode === null) this.#line("red", `  stopped after ${seconds}`);
    else this.#line(item.exitCode === 0 ? "green" : "red", `  exit ${item.exitCode} in ${seconds}`);
  }

  #fileChange({ changes, status }: FileChangeItem): void {
    for (const change of changes) {
      const { kind, path } = change;
      const destination =
        kind.type === "update" && kind.move_path ? ` -> ${this.#shortPath(kind.move_path)}` : "";
      const heading = `${kind.type} ${this.#shortPath(path)}${destination}`;
      this.#block("cyan", status === "completed" ? heading : `${heading}: not applied`);
      if (status !== "completed") continue;
      for (const line of excerpt(diffOf(change), MAX_DIFF_LINES)) this.#line(diffColour(line), `  ${line}`);
    }
  }

  #plan(plan: readonly PlanStep[]): void {
    this.#block("cyan", "plan");
    for (const { step, status } of plan) this.#line("plain", `  ${PLAN_MARKS[status]} ${step}`);
  }

  /** The decisions that no item shows. */
  #decision(decision: Decision): void {
    const { kind, by, outcome, subject, reason } = decision;
    const refusal = refusalMessage(decision);
    if (refusal) this.#block("yellow", refusal);
    else if (by === "reviewer" && outcome === "approved")
      this.#block("dim", `The reviewer approved ${subject}: ${reason}`);
    else if (kind === "goal" && (outcome === "complete" || outcome === "unmet"))
      this.#block("cyan", `goal ${outcome}: ${reason}`);
    else if (kind === "call" || outcome === "warned")
      this.#block("yellow", reason.startsWith(subject) ? reason : `${subject} ${outcome}: ${reason}`);
  }

  #shortPath(path: string): string {
    return isInside(path, this.#cwd) ? relative(this.#cwd, path) : path;
  }

  #releaseMessage(): void {
    const message = this.#heldMessage;
    this.#heldMessage = undefined;
    if (message) this.#block("plain", message);
  }

  #block(colour: Colour, text: string): void {
    this.#releaseMessage();
    this.#lastHeading = undefined;
    process.stderr.write("\n");
    this.#line(colour, text);
  }

  #line(colour: Colour, text: string): void {
    process.stderr.write(`${this.#paint(colour, printable(text))}\n`);
  }
}
