import * as v from "valibot";
import { abortable } from "../base/async.ts";
import { describeError } from "../base/errors.ts";
import type { Effect, Permit } from "../permissions/effect.ts";
import type { Gate } from "../permissions/gate.ts";
import { type CallEntry, textOf } from "../protocol/history.ts";
import type { Reporter } from "../protocol/reporter.ts";
import { environmentIdIn } from "./environment-id.ts";
import { parseArguments } from "./function-tool.ts";
import {
  type GatedPlan,
  type Invocation,
  type PendingCall,
  type Tool,
  type ToolContext,
  ToolError,
  type ToolResult,
} from "./tool.ts";

/** What calls have in one environment. */
export interface Route {
  readonly gate: Gate;
  readonly context: ToolContext;
  /** An effect that has passed the gate waits for this. */
  beforeEffect(effect: Effect): Promise<void>;
}

export interface RouterSetup {
  readonly tools: readonly Tool[];
  /** The primary environment's first. */
  readonly routes: readonly Route[];
  readonly report: Reporter;
  readonly signal: AbortSignal;
  /** Wraps each call, when its turn to run has come. */
  around(pending: PendingCall): Promise<ToolResult>;
}

/** Runs the calls of one step: each as soon as it arrives, side by side unless one must run alone. */
export class Router {
  readonly #setup: RouterSetup;
  readonly #tools: readonly Tool[];
  readonly #signal: AbortSignal;
  readonly #dispatched = new Set<Promise<unknown>>();
  #lastExclusive: Promise<unknown> = Promise.resolve();

  constructor(setup: RouterSetup) {
    this.#setup = setup;
    this.#tools = setup.tools;
    this.#signal = setup.signal;
  }

  /** Never rejects: every call gets a result, so the history can always be sent again. */
  dispatch(made: CallEntry): Promise<ToolResult> {
    let invocation: Invocation;
    let call = made;
    const dispatchedAt = performance.now();
    const ended = (given: CallEntry, error: unknown): ToolResult =>
      this.#signal.aborted && error === this.#signal.reason
        ? cancelled(given, dispatchedAt)
        : this.#failed(given, error);
    try {
      const tool = this.#toolFor(made);
      // Hooks must see which tool it is, also where the model left out the namespace.
      call = { ...made, namespace: tool.namespace };
      invocation = tool.parse(call);
    } catch (error) {
      return Promise.resolve(this.#failed(call, error));
    }

    const turnToRun = invocation.isExclusive ? Promise.all(this.#dispatched) : this.#lastExclusive;
    const run = async (given: CallEntry): Promise<ToolResult> => {
      try {
        return await this.#run(given, given === call ? invocation : this.#toolFor(given).parse(given));
      } catch (error) {
        return ended(given, error);
      }
    };
    const result = turnToRun
      .then(() => this.#setup.around({ call, input: invocation.input ?? rawInput(call), run }))
      .catch((error: unknown) => ended(call, error));
    // What waits for this call thereby waits for all before it.
    if (invocation.isExclusive) this.#dispatched.clear();
    this.#dispatched.add(result);
    void result.then(() => this.#dispatched.delete(result));
    if (invocation.isExclusive) this.#lastExclusive = result;
    return result;
  }

  #toolFor(call: CallEntry): Tool {
    const isPlain = !call.namespace || call.namespace === "functions";
    const named = this.#tools.filter(({ name }) => name === call.name);
    // Models leave out a namespace, and are forgiven where that is unambiguous.
    const tool = isPlain
      ? (named.find(({ namespace }) => !namespace) ?? (named.length === 1 ? named[0] : undefined))
      : named.find(({ namespace }) => namespace === call.namespace);
    if (tool) return tool;

    const kind = call.type === "function_call" ? "call" : "custom tool call";
    const name = isPlain ? call.name : `${call.namespace}.${call.name}`;
    throw new ToolError(
      `unsupported ${kind}: ${name}\nThe tools are: ${this.#tools.map(({ name }) => name).join(", ")}`,
    );
  }

  #routeTo(id: string | undefined): Route {
    const { routes } = this.#setup;
    const route = routes.find(({ context }) => id === undefined || context.environment.id === id);
    if (route) return route;
    const ids = routes.map(({ context }) => context.environment.id);
    throw new ToolError(
      `unknown environment_id ${JSON.stringify(id)}\nThe environments are: ${ids.join(", ")}`,
    );
  }

  async #run(call: CallEntry, invocation: Invocation): Promise<ToolResult> {
    if (this.#signal.aborted) return { output: "aborted before dispatch", isError: true };
    const inArguments = environmentIdIn(call, this.#toolFor(call));
    const id = invocation.environmentId ?? inArguments;
    if (inArguments !== undefined && inArguments !== id)
      throw new ToolError(`${call.name} names two environments, ${id} and ${inArguments}. Name one.`);
    const route = this.#routeTo(id);
    // Planning changes nothing, so an interrupt need not wait for a machine that is slow to answer.
    const plan = await abortable(Promise.resolve(invocation.plan(route.context)), this.#signal);
    if (!plan.effect) return plan.run(this.#signal);
    return this.#runGated(plan, this.#routeTo(plan.environmentId ?? id));
  }

  async #runGated(plan: GatedPlan, route: Route): Promise<ToolResult> {
    const { report } = this.#setup;
    let shown: GatedPlan["item"];
    let wasTried = false;
    const onAdmitted = (): void => {
      shown = plan.item;
      if (shown) report.emit({ type: "itemStarted", item: shown });
    };
    const end = (status: "declined" | "failed", message: string): void => {
      const why = shown?.type === "mcpToolCall" && { error: { message } };
      if (shown) report.emit({ type: "itemCompleted", item: { ...shown, status, ...why } });
    };

    try {
      const work = {
        itemId: plan.itemId,
        onAdmitted,
        signal: this.#signal,
        attempt: async (permit: Permit) => {
          wasTried = true;
          await abortable(route.beforeEffect(plan.effect), this.#signal);
          return plan.run(permit, this.#signal);
        },
      };
      const passage = await route.gate.pass(plan.effect, work);
      if (passage.type !== "done") {
        end(passage.type === "declined" ? "declined" : "failed", passage.reason);
        return { output: plan.refusal(passage.reason, passage.type === "declined"), isError: true };
      }
      const { item, ...result } = passage.result;
      if (item) report.emit({ type: "itemCompleted", item });
      return passage.note ? withNote(result, passage.note) : result;
    } catch (error) {
      end(this.#signal.aborted && !wasTried ? "declined" : "failed", describeError(error));
      throw error;
    }
  }

  #failed(call: CallEntry, error: unknown): ToolResult {
    const output =
      error instanceof ToolError ? error.message : `${call.name} failed: ${describeError(error)}`;
    const reason = output.split("\n", 1).join();
    this.#setup.report.decide({ kind: "call", by: "code", outcome: "failed", subject: call.name, reason });
    return { output, isError: true };
  }
}

function cancelled({ name }: CallEntry, dispatchedAt: number): ToolResult {
  const seconds = ((performance.now() - dispatchedAt) / 1000).toFixed(1);
  const output =
    name === "exec_command"
      ? `Wall time: ${seconds} seconds\naborted by user`
      : `aborted by user after ${seconds}s`;
  return { output, isError: true };
}

function rawInput(call: CallEntry): unknown {
  return call.type === "function_call" ? parseArguments(call, v.unknown(), { keepsNull: true }) : call.input;
}

function withNote(result: ToolResult, note: string): ToolResult {
  return { ...result, output: `${textOf(result.output)}\n${note}`, notes: [...(result.notes ?? []), note] };
}
