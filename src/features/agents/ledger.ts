// What the root's rollout keeps of its tree. Each entry has a key of its own, so a change costs one short line.
import * as v from "valibot";
import type { FeatureContext } from "../../engine/feature.ts";
import { AGENT_STATUSES } from "../../protocol/extensions/agents.ts";

const maybeText = v.nullable(v.string());

const AgentSchema = v.object({
  type: v.literal("agent"),
  /** What models call it: its first thread's id. */
  id: v.string(),
  threadId: v.string(),
  /** The root that its thread belongs to. A fork of that root takes a copy. */
  rootThreadId: v.string(),
  path: v.string(),
  nickname: v.string(),
  role: maybeText,
  model: maybeText,
  effort: maybeText,
  isReadOnly: v.boolean(),
  worktree: maybeText,
  state: v.object({ status: v.picklist(AGENT_STATUSES), message: maybeText }),
});
const LetterSchema = v.object({
  type: v.literal("letter"),
  to: v.string(),
  kind: v.picklist(["message", "report", "notice"]),
  text: v.string(),
});
const PostSchema = v.object({ type: v.literal("post"), author: v.string(), text: v.string() });
const EntrySchema = v.variant("type", [AgentSchema, LetterSchema, PostSchema]);
const IndexSchema = v.object({
  version: v.literal(1),
  count: v.pipe(v.number(), v.integer(), v.maxValue(1_000_000)),
});

export type AgentRecord = v.InferOutput<typeof AgentSchema>;
export type Letter = v.InferOutput<typeof LetterSchema>;
type Entry = v.InferOutput<typeof EntrySchema>;

export class Ledger {
  readonly #context: FeatureContext;
  readonly #entries = new Map<number, Entry>();
  #count: number;
  #isFrozen = false;

  constructor(context: FeatureContext) {
    this.#context = context;
    const index = context.readState("agents");
    this.#count = v.is(IndexSchema, index) ? index.count : 0;
    for (let slot = 0; slot < this.#count; slot++) {
      const entry = context.readState(`agents.${slot}`);
      if (v.is(EntrySchema, entry)) this.#entries.set(slot, entry);
    }
  }

  /** Oldest first, each with its slot. */
  all<Type extends Entry["type"]>(type: Type): [number, Extract<Entry, { type: Type }>][] {
    return [...this.#entries].filter(
      (pair): pair is [number, Extract<Entry, { type: Type }>] => pair[1].type === type,
    );
  }

  add(entry: Entry): number {
    const slot = this.#count++;
    this.#save("agents", { version: 1, count: this.#count });
    this.set(slot, entry);
    return slot;
  }

  set(slot: number, entry: Entry): void {
    this.#entries.set(slot, entry);
    this.#save(`agents.${slot}`, entry);
  }

  remove(slot: number): void {
    this.#entries.delete(slot);
    this.#save(`agents.${slot}`, null);
  }

  /** After a rewind, what this tree still does is no part of the thread. */
  freeze(): void {
    this.#isFrozen = true;
  }

  #save(key: string, value: unknown): void {
    if (!this.#isFrozen) this.#context.saveState(key, value);
  }
}
