import * as v from "valibot";
import type { Homes } from "../config/config.ts";
import type { Decision } from "../protocol/decisions.ts";
import type { StoredTimeline } from "../protocol/stored-threads.ts";
import { shownItem, textOfInput } from "./line-items.ts";
import { rewoundCount, startedTurnId } from "./live-lines.ts";
import { readPast } from "./past.ts";
import type { RolloutFile } from "./rollout-files.ts";
import type { StoredLine } from "./rollout-format.ts";
import { whole } from "./rollout-reader.ts";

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

interface Part {
  readonly turn: { readonly id: string; readonly number: number; prompt: string } | null;
  readonly decisions: Decision[];
  isRewound?: true;
}

/** A stored thread's decisions, turn by turn. It takes no lock, so it can read a thread that is running. */
export function readTimeline(homes: Homes, thread: RolloutFile): StoredTimeline {
  const warnings: string[] = [];
  const parts: Part[] = [];
  const liveTurns: Part[] = [];

  for (const line of readPast(thread, homes, warnings).lines) {
    const id = startedTurnId(line);
    if (id !== undefined) {
      const part = { turn: { id, number: liveTurns.length + 1, prompt: "" }, decisions: [] };
      parts.push(part);
      liveTurns.push(part);
    } else if (line.type === "tiro_decision") {
      const { payload } = whole(line);
      if (v.is(DecisionSchema, payload)) file(payload, parts);
    } else if (rewoundCount(line) > 0) {
      for (const part of liveTurns.splice(-rewoundCount(line))) part.isRewound = true;
    } else {
      notePrompt(line, liveTurns.at(-1));
    }
  }
  return { threadId: thread.id, parts, warnings };
}

/** A command that outlives its turn can add to that turn's decisions later. */
function file(decision: Decision, parts: Part[]): void {
  const candidates = decision.turnId === null ? parts.slice(-1) : parts;
  const part = candidates.findLast(({ turn }) => (turn?.id ?? null) === decision.turnId);
  if (part) part.decisions.push(decision);
  else parts.push({ turn: null, decisions: [decision] });
}

function notePrompt(line: StoredLine, part: Part | undefined): void {
  if (part?.turn?.prompt !== "") return;
  const item = shownItem(line);
  if (item?.type === "userMessage") part.turn.prompt = textOfInput(item.content);
}
