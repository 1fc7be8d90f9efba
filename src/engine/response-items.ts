import { type HistoryEntry, textOf } from "../protocol/history.ts";
import type { AgentMessageItem, ReasoningItem } from "../protocol/items.ts";
import type { Reporter } from "../protocol/reporter.ts";
import { hostedSearchItem } from "../protocol/web-search.ts";

type StreamedItem = AgentMessageItem | ReasoningItem;

/** Shows the messages and reasoning of one response as items, and completes each however the response ends. */
export class ResponseItems {
  readonly #report: Reporter;
  readonly #open = new Map<string, { readonly type: StreamedItem["type"]; text: string }>();

  constructor(report: Reporter) {
    this.#report = report;
  }

  delta(id: string, type: StreamedItem["type"], delta: string): void {
    this.#start(id, type).text += delta;
    this.#report.emit({ type: "itemDelta", itemId: id, delta });
  }

  complete(id: string, entry: HistoryEntry): void {
    const search = hostedSearchItem(entry, id);
    if (search) {
      this.#report.emit({ type: "itemStarted", item: search });
      this.#report.emit({ type: "itemCompleted", item: search });
    }
    const item = itemOf(id, entry);
    if (!item) return;
    this.#start(id, item.type);
    this.#open.delete(id);
    this.#report.emit({ type: "itemCompleted", item });
  }

  /** Completes what is still open with the text that it has so far. */
  cutShort(): void {
    for (const [id, { type, text }] of this.#open) {
      const item: StreamedItem =
        type === "agentMessage"
          ? { type, id, text, phase: null, cutShort: true }
          : { type, id, summary: [text], content: [] };
      this.#report.emit({ type: "itemCompleted", item });
    }
    this.#open.clear();
  }

  #start(id: string, type: StreamedItem["type"]): { text: string } {
    const known = this.#open.get(id);
    if (known) return known;

    const started = { type, text: "" };
    this.#open.set(id, started);
    const item: StreamedItem =
      type === "agentMessage" ? { type, id, text: "", phase: null } : { type, id, summary: [], content: [] };
    this.#report.emit({ type: "itemStarted", item });
    return started;
  }
}

function itemOf(id: string, entry: HistoryEntry): StreamedItem | undefined {
  if (entry.type === "message") {
    return { type: "agentMessage", id, text: textOf(entry.content, ""), phase: entry.phase ?? null };
  }
  if (entry.type !== "reasoning") return undefined;
  const summary = entry.summary.map((part) => part.text);
  return { type: "reasoning", id, summary, content: entry.content?.map((part) => part.text) ?? [] };
}
