// One question to the model about a thread's conversation, which leaves the conversation as it is.
import { TiroError } from "../base/errors.ts";
import { loadConfig } from "../config/load-config.ts";
import { History } from "../context/history.ts";
import type { Model, ToolSpec } from "../model/model.ts";
import { type HistoryEntry, isCall, lastAnswer, textMessage } from "../protocol/history.ts";
import type { TokenUsage } from "../protocol/usage.ts";
import { openThreadModel } from "./open-thread-model.ts";
import type { ThreadParts } from "./thread-parts.ts";

export interface SampleRequest {
  readonly prompt: string;
  /** Another model of the thread's provider. */
  readonly model?: string;
  onText(delta: string): void;
}

export interface Sample {
  /** Null if the model wanted a tool instead. No call is run. */
  readonly text: string | null;
  readonly usage: TokenUsage | undefined;
}

export async function sample(
  parts: ThreadParts,
  asked: SampleRequest,
  isMidTurn: boolean,
  signal: AbortSignal,
): Promise<Sample> {
  const { threadId, instructions, settings, budget, recorder } = parts;
  if (budget.isSpent) throw new TiroError("The thread's budget is spent. Resume the thread to go on.");
  const other = await otherModel(parts, asked.model);
  const tools = other ? [] : await usualTools(parts, isMidTurn);
  const history = [...withEveryResult(parts), textMessage("user", asked.prompt)];
  const request = { threadId, instructions, history, tools };

  const entries: HistoryEntry[] = [];
  let usage: TokenUsage | undefined;
  try {
    for await (const event of (other ?? settings.current.model).stream(request, signal)) {
      if (event.type === "textDelta") asked.onText(event.delta);
      else if (event.type === "entry") entries.push(event.entry);
      else if (event.type === "usage") usage = event.usage;
      else if (event.type === "notice") recorder.decide(event.ruling);
    }
  } finally {
    if (usage) budget.spend(usage);
    other?.close();
  }
  return { text: entries.some(isCall) ? null : lastAnswer(entries), usage };
}

/** Those of a step, so that the provider's cache of the prompt serves. */
async function usualTools(parts: ThreadParts, isMidTurn: boolean): Promise<readonly ToolSpec[]> {
  if (isMidTurn) return parts.window.tools;
  return (await parts.toolbox.forStep(parts.settings.current, undefined)).specs;
}

async function otherModel(
  { settings, env }: ThreadParts,
  slug: string | undefined,
): Promise<Model | undefined> {
  const { config, model, rig } = settings.current;
  if (slug === undefined || slug === model.info.slug) return undefined;
  const flags = { ...config.options.flags, model: slug };
  const keptProvider = config.model.provider.id;
  const chosen = loadConfig({ ...config.options, flags, local: false, oss: undefined, keptProvider });
  return (await openThreadModel(chosen.model, env, rig.confinement)).model;
}

/** In a running turn some calls have no result yet, and servers refuse that. */
function withEveryResult({ history, settings }: ThreadParts): readonly HistoryEntry[] {
  const copy = new History(settings.current.model.info.toolOutputTokenLimit);
  copy.restore(history.entries);
  return copy.entries;
}
