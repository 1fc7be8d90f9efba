// One review, in a read-only thread of its own.
import { describeError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import { readOnlyConfig } from "../../engine/read-only.ts";
import { BUNDLED_MODELS, DEFAULT_SLUG } from "../../model/catalog/bundled.ts";
import { findEntry } from "../../model/catalog/catalog.ts";
import type { Event } from "../../protocol/events.ts";
import type { ReviewEnd } from "../../protocol/extensions/auto-review.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import { modelPolicy } from "./model-policy.ts";
import defaultPolicy from "./policy.md";
import instructions from "./reviewer.md";
import { readVerdict, VERDICT_JSON_SCHEMA } from "./verdict.ts";

const ATTEMPTS = 3;
// An action that was cut to fit would be allowed on the strength of what was left.
const MAX_ACTION_CHARACTERS = 100_000;
const TRY_AGAIN = "That gave no valid verdict. Answer with the JSON object alone.";

/** Never rejects. `matter` is shown to the reviewer as JSON. */
export async function runReview(
  context: FeatureContext,
  matter: object,
  transcript: string,
  signal: AbortSignal,
): Promise<ReviewEnd> {
  const described = JSON.stringify(matter);
  if (described.length > MAX_ACTION_CHARACTERS)
    return { outcome: "failed", reason: "the action is too large to review" };

  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), context.config.permissions.autoReview.timeoutMs);
  const stop = AbortSignal.any([signal, deadline.signal]);
  const end = await converse(context, `Conversation:\n${transcript}\n\nAction:\n${described}`, stop).catch(
    (error: unknown): ReviewEnd => ({ outcome: "failed", reason: describeError(error) }),
  );
  clearTimeout(timer);
  if (end.outcome !== "failed" || !stop.aborted) return end;
  return stop.reason === deadline.signal.reason
    ? { outcome: "failed", reason: "it did not answer in time", isLate: true }
    : { outcome: "aborted", reason: "it was no longer needed" };
}

/** Ends as `failed` when `signal` aborts. */
async function converse(context: FeatureContext, request: string, signal: AbortSignal): Promise<ReviewEnd> {
  const thread = await context.openSideThread(reviewerConfig(context));
  const shutDown = (): void => void thread.submit({ type: "shutdown" });
  const events = thread.events[Symbol.asyncIterator]();
  signal.addEventListener("abort", shutDown);
  try {
    let problem = "";
    for (let attempt = 1; attempt <= ATTEMPTS && !signal.aborted; attempt++) {
      const { answer, error } = await ask(thread, events, attempt === 1 ? request : TRY_AGAIN);
      const verdict = readVerdict(answer);
      if (verdict && !signal.aborted) return verdict;
      problem = error ?? "its answer was not a valid verdict";
    }
    return { outcome: "failed", reason: problem };
  } finally {
    signal.removeEventListener("abort", shutDown);
    shutDown();
    while (!(await events.next()).done);
  }
}

async function ask(
  thread: ThreadHandle,
  events: AsyncIterator<Event>,
  text: string,
): Promise<{ answer?: string; error?: string }> {
  thread.submit({ type: "input", input: [{ type: "text", text }], outputSchema: VERDICT_JSON_SCHEMA });
  let answer: string | undefined;
  for (let next = await events.next(); !next.done; next = await events.next()) {
    const event = next.value;
    if (event.type === "itemCompleted" && event.item.type === "agentMessage") answer = event.item.text;
    if (event.type === "submissionRefused") return { error: event.message };
    if (event.type !== "turnCompleted") continue;
    if (event.end.status === "failed") return { error: event.end.error.message };
    return event.end.status === "completed" ? { answer } : {};
  }
  return {};
}

/** The thread's own config with nothing writable, no network, no way out, and no instructions from the project. */
function reviewerConfig({ config, model }: FeatureContext): Config {
  const { permissions, ...readOnly } = readOnlyConfig(config);
  return {
    ...readOnly,
    model: sideModel(config, permissions.autoReview.model ?? modelPolicy(model).model),
    approvalPolicy: "never",
    permissions: {
      ...permissions,
      ruleFiles: [],
      restrictOnlyRuleFiles: [...permissions.ruleFiles, ...permissions.restrictOnlyRuleFiles],
      mayLeaveSandbox: false,
    },
    instructions: {
      ...config.instructions,
      base: withPolicy(instructions, config),
      developer: undefined,
      projectDocMaxBytes: 0,
    },
  };
}

export function withPolicy(prompt: string, { permissions }: Config): string {
  return `${prompt}\n${permissions.autoReview.policy ?? defaultPolicy}`;
}

/** Another model of the same provider, or the thread's own, at low effort if it takes one at all. */
export function sideModel(config: Config, slug: string | undefined): Config["model"] {
  const model = config.rootModel ?? config.model;
  const own = slug === undefined ? model : { ...model, slug, contextWindow: undefined };
  const takesEffort = findEntry(BUNDLED_MODELS, own.slug ?? DEFAULT_SLUG)?.reasoningEffort !== undefined;
  return { ...own, reasoningEffort: takesEffort ? "low" : undefined };
}
