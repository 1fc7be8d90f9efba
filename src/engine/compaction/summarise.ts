// Asks a model for what stands for a history: the provider's own item, or a summary in words.
import { isOpaqueSummary } from "../../context/compaction/kinds.ts";
import { summaryMessage } from "../../context/compaction/summary.ts";
import { trimOldest } from "../../context/compaction/trim.ts";
import defaultPrompt from "../../context/prompts/compact.md";
import { tokensOfEntries } from "../../context/tokens.ts";
import { truncateMiddle } from "../../context/truncate.ts";
import { type Model, ModelError, type ModelRequest } from "../../model/model.ts";
import { type HistoryEntry, isCall, textMessage, textOf } from "../../protocol/history.ts";
import type { TokenUsage } from "../../protocol/usage.ts";
import type { RequestEnd } from "../feature.ts";
import type { TurnRecorder } from "../recorder.ts";
import { Retries } from "../retries.ts";
import type { Summary } from "./state.ts";

const TRIGGER: HistoryEntry = { type: "opaque", item: { type: "compaction_trigger" } };
const MAX_TRIMS = 4;

export interface SummaryOrder {
  readonly model: Model;
  /** As a step would send it, so that the provider's cache serves the most of it. */
  readonly request: ModelRequest;
  /** How many tokens of the history, by Tiro's estimate, the request can hold. */
  readonly historyLimit: number;
  readonly summaryLimit: number;
  readonly isRemote: boolean;
  readonly prompt: string | undefined;
  readonly recorder: TurnRecorder;
  readonly signal: AbortSignal;
  /** Tells the features of a request, and gives what tells them of its end. */
  announce(): Promise<(end: RequestEnd) => Promise<unknown>>;
}

/** Throws a `ModelError` if the model gives none. */
export async function summarise(order: SummaryOrder): Promise<Summary> {
  const opaque = order.isRemote ? await askProvider(order) : undefined;
  if (opaque) return { entry: opaque, text: "" };

  const question = textMessage("user", order.prompt ?? defaultPrompt);
  let answer = await ask(order, question);
  if (answer.some(isCall))
    answer = await ask({ ...order, request: { ...order.request, tools: [] } }, question);
  const message = answer.findLast((entry) => entry.type === "message");
  const text = truncateMiddle(textOf(message?.content ?? "").trim(), order.summaryLimit);
  if (text === "") throw new ModelError({ kind: "rejected" }, "The model wrote no summary.");
  return { entry: summaryMessage(text), text };
}

async function askProvider(order: SummaryOrder): Promise<HistoryEntry | undefined> {
  let reason = "the provider answered with no compaction item";
  try {
    const item = (await ask(order, TRIGGER)).find(isOpaqueSummary);
    if (item) return item;
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    reason = error.message;
  }
  const subject = "the provider's compaction";
  order.recorder.decide({ kind: "compaction", by: "code", outcome: "downgraded", subject, reason });
  return undefined;
}

/** Halves the history each time that it overflows. */
async function ask(order: SummaryOrder, question: HistoryEntry): Promise<HistoryEntry[]> {
  const { model, request, recorder, signal } = order;
  // Its notes for a step, such as to write a shorter patch, do not belong in the history.
  const retries = new Retries(() => model.retryLimits, { ...recorder, record: () => {} });
  let history = trimmed(order, order.historyLimit);
  for (let trims = 0; ; ) {
    const answer = await sample(order, { ...request, history: [...history, question] });
    if (!(answer instanceof ModelError)) return answer;
    if (answer.failure.kind !== "overflow") await retries.after(answer, signal);
    else if (++trims > MAX_TRIMS) throw answer;
    else history = trimmed(order, Math.floor(tokensOfEntries(history) / 2));
  }
}

function trimmed({ request, recorder }: SummaryOrder, tokenLimit: number): readonly HistoryEntry[] {
  const history = trimOldest(request.history, tokenLimit);
  if (history === request.history) return history;
  const subject = `${request.history.length - history.length} entries`;
  const reason = `the request for a summary has room for about ${tokenLimit} tokens of history`;
  recorder.decide({ kind: "compaction", by: "code", outcome: "trimmed", subject, reason });
  return history;
}

async function sample(order: SummaryOrder, request: ModelRequest): Promise<HistoryEntry[] | ModelError> {
  const entries: HistoryEntry[] = [];
  const tellEnd = await order.announce();
  let usage: TokenUsage | undefined;
  try {
    for await (const event of order.model.stream(request, order.signal)) {
      if (event.type === "entry") entries.push(event.entry);
      if (event.type === "usage") usage = event.usage;
      if (event.type === "usage") order.recorder.countUsage(event.usage, "side");
      if (event.type === "notice") order.recorder.decide(event.ruling);
    }
    await tellEnd({ status: "completed", error: undefined, usage });
    return entries;
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    await tellEnd({ status: "failed", error: error.message, usage });
    // Most of a summary is better than none.
    return error.failure.kind === "truncated" && entries.some(({ type }) => type === "message")
      ? entries
      : error;
  }
}
