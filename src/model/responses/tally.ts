// Unreadable events are skipped, so only a count can show that one of them held a call or the answer.
import * as v from "valibot";
import { type HistoryEntry, isCall } from "../../protocol/history.ts";
import type { Frame } from "./frame.ts";

const Announced = v.object({
  type: v.picklist(["message", "function_call", "custom_tool_call"]),
  id: v.optional(v.unknown()),
  call_id: v.optional(v.unknown()),
});

export class Tally {
  hasSkippedEvent = false;
  hasStreamedWords = false;
  readonly #announcedMessages = new Set<unknown>();
  readonly #announcedCalls = new Set<unknown>();

  announce({ item, output_index }: Frame): void {
    if (!v.is(Announced, item)) return;
    const announced = item.type === "message" ? this.#announcedMessages : this.#announcedCalls;
    announced.add(JSON.stringify([output_index, item.id, item.call_id]));
  }

  /** `listed` is the number of items that the response's last event names. */
  lacksAnItem(finished: readonly HistoryEntry[], listed: number): boolean {
    const calls = finished.filter(isCall).length;
    const messages = finished.filter((entry) => entry.type === "message").length;
    if (calls < this.#announcedCalls.size) return true;
    if (this.hasSkippedEvent && (finished.length < listed || calls + messages === 0)) return true;
    // Some servers open a message before a call, and never finish it.
    return calls === 0 && messages < Math.max(this.#announcedMessages.size, this.hasStreamedWords ? 1 : 0);
  }
}
