import { abortable } from "../base/async.ts";
import { describeError } from "../base/errors.ts";
import type { Effect, Permit } from "../permissions/effect.ts";
import type { Gate } from "../permissions/gate.ts";
import { type CallEntry, textOf } from "../protocol/history.ts";
import {
  type GatedPlan,
  type Invocation,
  type Tool,
  type ToolContext,
  ToolError,
  type ToolResult,
} from "./tool.ts";

export interface RouterSetup {
  readonly tools: readonly Tool[];
  readonly gate: Gate;
  readonly context: ToolContext;
  readonly signal: AbortSignal;
  /** Wraps each call, when its turn to run has come. */
  around(call: CallEntry, run: (call: CallEntry) => Promise<ToolResult>): Promise<ToolResult>;
  /** An effect that has passed the gate waits for this. */
  beforeEffect(effect: Effect): Promise<void>;
}

/** Runs the calls of one step: each as soon as it arrives, side by side unless one must run alone. */
export class Router {
  readonly #setup: RouterSetup;
  readonly #tools: readonly Tool[];
  readonly #context: ToolContext;
  readonly #signal: AbortSignal;
  readonly #dispatched = new Set<Promise<unknown>>();
  #lastExclusive: Promise<unknown> = Promise.resolve();

  constructor(setup: RouterSetup) {
    this.#setup = setup;
    this.#tools = setup.tools;
    this.#context = setup.context;
    this.#signal = setup.signal;
  }

  /** Never rejects: every call gets a result, so the history can always be sent again. */
  dispatch(call: CallEntry): Promise<ToolResult> {
    let invocation: Invocation;
    try {
      invocation = this.#toolFor(call).parse(call);
    } catch (error) {
      return Promise.resolve(this.#failed(call, error));
    }

    const turnToRun = invocation.isExclusive ? Promise.all(this.#dispatched) : this.#lastExclusive;
    const run = async (given: CallEntry): Promise<ToolResult> => {
      try {
        return await this.#run(given === call ? invocation : this.#toolFor(given).parse(given));
      } catch (error) {
        return this.#failed(given, error);
      }
    };
    const result = turnToRun
      .then(() => this.#setup.around(call, run))
      .catch((error: unknown) => this.#failed(call, error));
    this.#dispatched.add(result);
    void result.then(() => this.#dispatched.delete(result));
    if (invocation.isExclusive) this.#lastExclusive = result;
    return result;
  }

  #toolFor(call: CallEntry): Tool {
    const isPlain = !call.namespace || call.namespace === "functions";
    const tool = this.#tools.find(
      ({ name, namespace }) => name === call.name && (isPlain || namespace === call.namespace),
    );
    if (tool) return tool;

    const kind = call.type === "function_call" ? "call" : "custom tool call";
    const name = isPlain ? call.name : `${call.namespace}.${call.name}`;
    throw new ToolError(
      `unsupported ${kind}: ${name}\nThe tools are: ${this.#tools.map(({ name }) => name).join(", ")}`,
    );
  }

  async #run(invocation: Invocation): Promise<ToolResult> {
    if (this.#signal.aborted) return { output: "aborted before dispatch", isError: true };
    const plan = await invocation.plan(this.#context);
    return plan.effect ? this.#runGated(plan) : plan.run(this.#signal);
  }

  async #runGated(plan: GatedPlan): Promise<ToolResult> {
    const { report } = this.#context;
    let shown: GatedPlan["item"];
    const onAdmitted = (): void => {
      shown = plan.item;
      if (shown) report.emit({ type: "itemStarted", item: shown });
    };
    const end = (status: "declined" | "failed"): void => {
      if (shown) report.emit({ type: "itemCompleted", item: { ...shown, status } });
    };

    try {
      const work = {
        itemId: plan.itemId,
        onAdmitted,
        signal: this.#signal,
        attempt: async (permit: Permit) => {
          await abortable(this.#setup.beforeEffect(plan.effect), this.#signal);
          return plan.run(permit, this.#signal);
        },
      };
      const passage = await this.#setup.gate.pass(plan.effect, work);
      if (passage.type !== "done") {
        end(passage.type === "declined" ? "declined" : "failed");
        return { output: plan.refusal(passage.reason, passage.type === "declined"), isError: true };
      }
      const { item, ...result } = passage.result;
      if (item) report.emit({ type: "itemCompleted", item });
      return passage.note ? withNote(result, passage.note) : result;
    } catch (error) {
      end("failed");
      throw error;
    }
  }

  #failed(call: CallEntry, error: unknown): ToolResult {
    if (this.#signal.aborted && error === this.#signal.reason)
      return { output: "aborted by user", isError: true };
    const output =
      error instanceof ToolError ? error.message : `${call.name} failed: ${describeError(error)}`;
    const reason = output.split("\n", 1).join();
    this.#context.report.decide({ kind: "call", by: "code", outcome: "failed", subject: call.name, reason });
    return { output, isError: true };
  }
}

function withNote(result: ToolResult, note: string): ToolResult {
  return { ...result, output: `${textOf(result.output)}\n${note}`, notes: [...(result.notes ?? []), note] };
}
