import { randomHex } from "../base/ids.ts";
import type { HistoryEntry } from "../protocol/history.ts";
import type { ModelEvent } from "./model.ts";

/**
 * Makes the events of one response, and ties deltas to their entry. Servers omit, repeat and change their own
 * ids, but none streams two messages at once, so a delta belongs to the next entry of its kind.
 */
export class ItemEvents {
  #messageId = newItemId();
  #reasoningId = newItemId();

  textDelta(delta: string): ModelEvent {
    return { type: "textDelta", itemId: this.#messageId, delta };
  }

  reasoningDelta(delta: string): ModelEvent {
    return { type: "reasoningDelta", itemId: this.#reasoningId, delta };
  }

  /** Of the reasoning itself, and not of its summary. */
  rawReasoningDelta(delta: string): ModelEvent {
    return { type: "reasoningDelta", itemId: this.#reasoningId, delta, isRaw: true };
  }

  entry(entry: HistoryEntry): ModelEvent {
    let itemId = newItemId();
    if (entry.type === "message") [itemId, this.#messageId] = [this.#messageId, itemId];
    if (entry.type === "reasoning") [itemId, this.#reasoningId] = [this.#reasoningId, itemId];
    return { type: "entry", itemId, entry };
  }
}

function newItemId(): string {
  return `item_${randomHex(16)}`;
}
