import * as v from "valibot";
import type { Homes } from "../config/config.ts";
import type { Decision } from "../protocol/decisions.ts";
import type { ThreadQuery, Timeline, TurnDecisions } from "../protocol/requests.ts";
import { findThread } from "./find-thread.ts";
import type { StoredLine } from "./rollout-format.ts";
import { damageWarnings, readRollout } from "./rollout-reader.ts";

const DecisionSchema = v.object({
  at: v.string(),
  turnId: v.nullable(v.string()),
  kind: v.string(),
  by: v.string(),
  outcome: v.string(),
  subject: v.string(),
  reason: v.string(),
  source: v.optional(v.string()),
});

const TurnStartSchema = v.object({ type: v.literal("task_started"), turn_id: v.string() });

const UserItemSchema = v.object({
  turnId: v.string(),
  item: v.object({
    type: v.literal("userMessage"),
    content: v.array(v.object({ text: v.optional(v.string()) })),
  }),
});

type Part = TurnDecisions & { readonly decisions: Decision[] };

/** A stored thread's decisions, turn by turn. It takes no lock, so it can read a thread that is running. */
export function readTimeline(homes: Homes, query: ThreadQuery): Timeline {
  const thread = findThread(homes, query);
  const rollout = readRollout(thread.path);
  const prompts = firstPrompts(rollout.lines);
  const parts: Part[] = [];
  let turnCount = 0;

  for (const { type, payload } of rollout.lines) {
    if (type === "event_msg" && v.is(TurnStartSchema, payload)) {
      const turn = { id: payload.turn_id, number: ++turnCount, prompt: prompts.get(payload.turn_id) ?? "" };
      parts.push({ turn, decisions: [] });
    } else if (type === "tiro_decision" && v.is(DecisionSchema, payload)) {
      file(payload, parts);
    }
  }
  return { threadId: thread.id, parts, warnings: damageWarnings(rollout, thread.path) };
}

/** A command that outlives its turn can add to that turn's decisions later. */
function file(decision: Decision, parts: Part[]): void {
  const candidates = decision.turnId === null ? parts.slice(-1) : parts;
  const part = candidates.findLast(({ turn }) => (turn?.id ?? null) === decision.turnId);
  if (part) part.decisions.push(decision);
  else parts.push({ turn: null, decisions: [decision] });
}

function firstPrompts(lines: readonly StoredLine[]): Map<string, string> {
  const prompts = new Map<string, string>();
  for (const { type, payload } of lines) {
    if (type !== "tiro_item" || !v.is(UserItemSchema, payload) || prompts.has(payload.turnId)) continue;
    prompts.set(payload.turnId, payload.item.content.flatMap(({ text }) => text ?? []).join(" "));
  }
  return prompts;
}
