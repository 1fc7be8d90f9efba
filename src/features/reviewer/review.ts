// One review, in a read-only thread of its own.
import * as v from "valibot";
import type { Config } from "../../config/config.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import { readOnlyConfig } from "../../engine/read-only.ts";
import { BUNDLED_MODELS, DEFAULT_SLUG } from "../../model/catalog/bundled.ts";
import { findEntry } from "../../model/catalog/catalog.ts";
import type { Question, Review } from "../../permissions/approver.ts";
import type { Event } from "../../protocol/events.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import instructions from "./reviewer.md";
import { transcriptOf } from "./transcript.ts";

const ATTEMPTS = 3;
// An action that was cut to fit would be allowed on the strength of what was left.
const MAX_ACTION_CHARACTERS = 100_000;
const TRY_AGAIN = "That gave no valid verdict. Answer with the JSON object alone.";

const oneOf = (...values: string[]): object => ({ type: "string", enum: values });
const PROPERTIES = {
  outcome: oneOf("allow", "deny"),
  risk_level: oneOf("low", "medium", "high", "critical"),
  user_authorization: oneOf("unknown", "low", "medium", "high"),
  rationale: { type: "string" },
};
const OUTPUT_SCHEMA = {
  type: "object",
  properties: PROPERTIES,
  required: Object.keys(PROPERTIES),
  additionalProperties: false,
};

const VerdictSchema = v.pipe(
  v.string(),
  // Servers that ignore the schema let the model wrap its answer in a code fence.
  v.transform((text) => text.trim().replace(/^```(?:json)?\s*|\s*```$/g, "")),
  v.parseJson(),
  v.object({ outcome: v.picklist(["allow", "deny"]), rationale: v.nullish(v.string()) }),
);

/** Ends as `failed` when `signal` aborts. */
export async function runReview(
  context: FeatureContext,
  policy: string,
  { action, reason, choices }: Question,
  signal: AbortSignal,
): Promise<Review> {
  const described = JSON.stringify({ action, why_it_needs_approval: reason, allowing_grants: choices[0] });
  if (described.length > MAX_ACTION_CHARACTERS)
    return { outcome: "failed", reason: "the action is too large to review" };

  const thread = await context.openSideThread(reviewerConfig(context.config, policy));
  const shutDown = (): void => void thread.submit({ type: "shutdown" });
  const events = thread.events[Symbol.asyncIterator]();
  signal.addEventListener("abort", shutDown);
  try {
    let text = `Conversation:\n${transcriptOf(context.history())}\n\nAction:\n${described}`;
    let problem = "";
    for (let attempt = 1; attempt <= ATTEMPTS && !signal.aborted; attempt++) {
      const { answer, error } = await ask(thread, events, text);
      const verdict = v.safeParse(VerdictSchema, answer);
      if (verdict.success && !signal.aborted) {
        return {
          outcome: verdict.output.outcome,
          reason: verdict.output.rationale?.replace(/\.$/, "") || "it gave no reason",
        };
      }
      problem = error ?? "its answer was not a valid verdict";
      text = TRY_AGAIN;
    }
    return { outcome: "failed", reason: signal.aborted ? "it did not answer in time" : problem };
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
  thread.submit({ type: "input", input: [{ type: "text", text }], outputSchema: OUTPUT_SCHEMA });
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
function reviewerConfig(config: Config, policy: string): Config {
  const { permissions, ...readOnly } = readOnlyConfig(config);
  return {
    ...readOnly,
    model: sideModel(config.model, permissions.autoReview.model),
    approvalPolicy: "never",
    permissions: {
      ...permissions,
      ruleFiles: [],
      restrictOnlyRuleFiles: [...permissions.ruleFiles, ...permissions.restrictOnlyRuleFiles],
      mayLeaveSandbox: false,
    },
    instructions: {
      ...config.instructions,
      base: `${instructions}\n${policy}`,
      developer: undefined,
      projectDocMaxBytes: 0,
    },
  };
}

/** Another model of the same provider, or the thread's own, at low effort if it takes one at all. */
export function sideModel(model: Config["model"], slug: string | undefined): Config["model"] {
  const own = slug === undefined ? model : { ...model, slug, contextWindow: undefined };
  const takesEffort = findEntry(BUNDLED_MODELS, own.slug ?? DEFAULT_SLUG)?.reasoningEffort !== undefined;
  return { ...own, reasoningEffort: takesEffort ? "low" : undefined };
}
