// One content block as it streams in.
import type { HistoryEntry, ReasoningEntry } from "../../protocol/history.ts";
import { ItemEvents } from "../item-events.ts";
import { isJsonObject, parseJson } from "../json.ts";
import type { ModelEvent } from "../model.ts";
import type { callMaker } from "../new-calls.ts";
import type { Block, Delta } from "./events.ts";

export class DraftBlock {
  /** Its own, since a reply may have several blocks of one kind open. */
  readonly events = new ItemEvents();
  readonly start: Block;
  text = "";
  thinking = "";
  #hasWords = false;
  #signature = "";
  #json = "";

  constructor(start: Block) {
    this.start = start;
  }

  get isCall(): boolean {
    return this.start.type === "tool_use";
  }

  get isBrokenCall(): boolean {
    return this.isCall && !isJsonObject(this.#arguments());
  }

  *add({ text, thinking, signature, partial_json }: Delta): Iterable<ModelEvent> {
    this.#signature += signature ?? "";
    this.#json += partial_json ?? "";
    if (thinking) {
      this.thinking += thinking;
      yield this.events.reasoningDelta(thinking);
    }
    if (text) {
      // Blank lines before a call are no message, so they are held back until words follow.
      const hadWords = this.#hasWords;
      this.text += text;
      this.#hasWords ||= text.trim() !== "";
      if (this.#hasWords) yield this.events.textDelta(hadWords ? text : this.text);
    }
  }

  /** Undefined if it is not whole. */
  get input(): unknown {
    return parseJson(this.#arguments());
  }

  /** Undefined for blank text, and for the blocks of server tools. */
  entry(makeCall: ReturnType<typeof callMaker>): HistoryEntry | undefined {
    const { type, id, name, data } = this.start;
    switch (type) {
      case "text":
        if (!this.#hasWords) return undefined;
        return { type: "message", role: "assistant", content: [{ type: "output_text", text: this.text }] };
      case "thinking":
        return this.#reasoning(this.#signature);
      case "redacted_thinking":
        return this.#reasoning(data ?? "");
      case "tool_use":
        return makeCall({ id: id ?? "", name: name ?? "", arguments: this.#arguments() });
      default:
        return undefined;
    }
  }

  #reasoning(encrypted_content: string): ReasoningEntry {
    const summary = this.thinking ? [{ type: "summary_text", text: this.thinking } as const] : [];
    return { type: "reasoning", summary, encrypted_content, anthropic_block: this.start.type };
  }

  #arguments(): string {
    return this.#json || JSON.stringify(this.start.input ?? {});
  }
}
