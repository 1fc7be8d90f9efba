// One step: a request to the model, and the tool calls that it makes.
import { ModelError, type ModelEvent } from "../model/model.ts";
import { type CallEntry, type HistoryEntry, isCall, outputFor } from "../protocol/history.ts";
import type { TokenUsage } from "../protocol/usage.ts";
import type { NestedCalls, ToolResult } from "../tools/tool.ts";
import { openCalls } from "./calls.ts";
import type { RequestEnd } from "./feature.ts";
import { ResponseItems } from "./response-items.ts";
import type { StepSettings } from "./settings.ts";
import type { StepTools } from "./toolbox.ts";
import type { TurnContext } from "./turn-context.ts";

interface StepInput extends TurnContext {
  readonly settings: StepSettings;
  readonly tools: StepTools;
  /** Ends the response alone. Calls that have started run on. */
  readonly preempt: AbortSignal;
}

export interface SettledCall {
  readonly call: CallEntry;
  readonly result: ToolResult;
}

export interface StepOutcome {
  readonly calls: readonly SettledCall[];
  readonly end:
    | { readonly type: "completed"; readonly endTurn: boolean }
    | { readonly type: "preempted" }
    | ModelError;
}

/** However the response ends, every call that it made has its result in the history afterwards. */
export async function runStep(turn: TurnContext): Promise<StepOutcome> {
  const preempt = turn.inbox.arrival;
  const settings = turn.parts.settings.current;
  const tools = await turn.parts.toolbox.forStep(settings, turn.featureTurn);
  const input = { ...turn, settings, tools, preempt };
  const response = new StreamedResponse(input);
  const listeners = [];
  for (const feature of turn.parts.features) listeners.push(await feature.onRequest?.(turn.featureTurn));
  const end = await response.read().catch((error: unknown) => ({ thrown: error }));
  // At once, since the calls may be children that share the budget.
  if (!("thrown" in end && end.thrown instanceof ModelError)) turn.parts.budget.countStep();
  const told = Promise.allSettled(listeners.map(async (listener) => listener?.(requestEnd(end, response))));

  const calls: SettledCall[] = [];
  for (const { call, pending } of response.calls) {
    const result = await pending;
    const { output, tokenLimit } = result;
    input.recorder.record({ ...outputFor(call, output), ...(tokenLimit && { token_limit: tokenLimit }) });
    calls.push({ call, result });
  }

  await told;
  input.signal.throwIfAborted();
  if (!("thrown" in end)) return { calls, end };
  if (end.thrown instanceof ModelError) return { calls, end: end.thrown };
  if (end.thrown === input.preempt.reason) return { calls, end: { type: "preempted" } };
  throw end.thrown;
}

function requestEnd(end: object, { usage, headroomPercent }: StreamedResponse): RequestEnd {
  if (!("thrown" in end)) return { status: "completed", error: undefined, usage, headroomPercent };
  if (end.thrown instanceof ModelError) return { status: "failed", error: end.thrown.message, usage };
  return { status: "cancelled", error: undefined, usage };
}

class StreamedResponse {
  usage: TokenUsage | undefined;
  headroomPercent: number | undefined;
  readonly calls: { readonly call: CallEntry; readonly pending: Promise<ToolResult> }[] = [];
  readonly #input: StepInput;
  readonly #items: ResponseItems;
  readonly #router: NestedCalls;
  /** Servers refuse reasoning that nothing follows, so it enters the history only with what it led to. */
  readonly #heldReasoning: HistoryEntry[] = [];

  constructor(input: StepInput) {
    this.#input = input;
    const spans = input.parts.features.flatMap((feature) => feature.spans?.() ?? []);
    this.#items = new ResponseItems(input.recorder, spans);
    this.#router = openCalls(input, input.settings, input.tools.callable);
  }

  async read(): Promise<{ type: "completed"; endTurn: boolean }> {
    const { parts, settings, outputSchema, signal, preempt } = this.#input;
    const { threadId, instructions, errand } = parts;
    const { model } = settings;
    const tools = this.#input.tools.specs;
    const history = [...parts.history.entries];
    const request = { threadId, instructions, history, tools, outputSchema, errand };

    let endTurn = true;
    try {
      for await (const event of model.stream(request, AbortSignal.any([signal, preempt]))) {
        if (event.type === "completed") {
          endTurn = event.endTurn;
          this.headroomPercent = event.headroomPercent;
        } else {
          this.#handle(event);
        }
      }
    } finally {
      this.#items.cutShort();
    }
    return { type: "completed", endTurn };
  }

  #handle(event: Exclude<ModelEvent, { type: "completed" }>): void {
    if (event.type === "usage") this.usage = event.usage;
    if (event.type === "usage") this.#input.recorder.countUsage(event.usage, "step");
    else if (event.type === "notice") this.#notice(event);
    else if (event.type === "entry") this.#accept(event.itemId, event.entry);
    else if (event.type === "textDelta") this.#items.delta(event.itemId, "agentMessage", event.delta);
    else if (event.isRaw) this.#items.rawReasoningDelta(event.itemId, event.delta);
    else this.#items.delta(event.itemId, "reasoning", event.delta);
  }

  #notice({ ruling, warning }: Extract<ModelEvent, { type: "notice" }>): void {
    this.#input.recorder.decide(ruling);
    if (warning) this.#input.recorder.warn(warning);
  }

  #accept(itemId: string, entry: HistoryEntry): void {
    const { recorder, parts, settings, featureTurn } = this.#input;
    if (entry.type === "reasoning") this.#heldReasoning.push(entry);
    else for (const ready of [...this.#heldReasoning.splice(0), entry]) recorder.record(ready);
    this.#items.complete(itemId, entry);
    if (!isCall(entry)) return;
    if (!settings.model.info.codeMode) for (const feature of parts.features) feature.onCall?.(featureTurn);
    this.calls.push({ call: entry, pending: this.#router.dispatch(entry) });
  }
}
