import type { PlanItem } from "../protocol/extensions/plan.ts";
import { type HistoryEntry, type MessageEntry, textOf } from "../protocol/history.ts";
import type { AgentMessageItem, ReasoningItem } from "../protocol/items.ts";
import type { Reporter } from "../protocol/reporter.ts";
import { hostedSearchItem } from "../protocol/web-search.ts";
import type { Span } from "./feature.ts";
import { type Part, partsOf, StreamedParts, StreamedWords } from "./message-parts.ts";
import { SpanSplitter } from "./span-splitter.ts";

type StreamedItem = AgentMessageItem | ReasoningItem | PlanItem;

/** Shows the messages and reasoning of one response as items, and completes each however the response ends. */
export class ResponseItems {
  readonly #report: Pick<Reporter, "emit">;
  readonly #spans: readonly Span[];
  readonly #expectsSpans: boolean;
  readonly #open = new Map<string, { readonly type: StreamedItem["type"]; text: string }>();
  readonly #streams = new Map<string, StreamedParts | StreamedWords>();

  constructor(report: Pick<Reporter, "emit">, spans: readonly Span[]) {
    this.#report = report;
    this.#spans = spans;
    this.#expectsSpans = spans.some(({ isStray }) => !isStray);
  }

  delta(id: string, type: "agentMessage" | "reasoning", delta: string): void {
    if (type === "reasoning") {
      this.#extend(id, type, delta);
      return;
    }
    const Stream = this.#expectsSpans ? StreamedParts : StreamedWords;
    const stream = this.#streams.get(id) ?? new Stream(id, this.#spans);
    this.#streams.set(id, stream);
    for (const part of stream.push(delta)) this.#extend(part.id, part.type, part.text);
  }

  rawReasoningDelta(id: string, delta: string): void {
    this.#start(id, "reasoning").text += delta;
    this.#report.emit({ type: "itemDelta", itemId: id, delta, isRaw: true });
  }

  complete(id: string, entry: HistoryEntry): void {
    const search = hostedSearchItem(entry, id);
    if (search) {
      this.#report.emit({ type: "itemStarted", item: search });
      this.#report.emit({ type: "itemCompleted", item: search });
    }
    if (entry.type === "message") this.#completeMessage(id, entry);
    if (entry.type !== "reasoning") return;
    const summary = entry.summary.map((part) => part.text);
    this.#finish({ type: "reasoning", id, summary, content: entry.content?.map((part) => part.text) ?? [] });
  }

  /** Completes what is still open with the text that it has so far. */
  cutShort(): void {
    for (const [id, { type, text }] of this.#open) {
      const item = itemOf(type, id, text);
      this.#finish(item.type === "reasoning" ? item : { ...item, cutShort: true });
    }
  }

  #completeMessage(id: string, entry: MessageEntry): void {
    const phase = entry.phase ?? null;
    // The finished message is what counts: a server need not have streamed it.
    const splitter = new SpanSplitter(this.#spans).push(textOf(entry.content, "")).end();
    const words: Part = { type: "agentMessage", id, text: splitter.shown };
    for (const part of this.#expectsSpans ? partsOf(id, splitter) : [words]) {
      const text = splitter.found.length > 0 ? part.text.trimEnd() : part.text;
      if (this.#streams.has(id)) this.#catchUp({ ...part, text });
      this.#finish(
        part.type === "plan" ? { type: "plan", id: part.id, text } : { type: part.type, id, text, phase },
      );
    }
    for (const { span, text } of splitter.found) span.onText?.(text);
  }

  #catchUp({ id, type, text }: Part): void {
    const streamed = this.#open.get(id)?.text ?? "";
    if (text !== streamed && text.startsWith(streamed)) this.#extend(id, type, text.slice(streamed.length));
  }

  #extend(id: string, type: StreamedItem["type"], delta: string): void {
    this.#start(id, type).text += delta;
    this.#report.emit({ type: "itemDelta", itemId: id, delta });
  }

  #finish(item: StreamedItem): void {
    this.#start(item.id, item.type);
    this.#open.delete(item.id);
    this.#report.emit({ type: "itemCompleted", item });
  }

  #start(id: string, type: StreamedItem["type"]): { text: string } {
    const known = this.#open.get(id);
    if (known) return known;

    const started = { type, text: "" };
    this.#open.set(id, started);
    this.#report.emit({ type: "itemStarted", item: itemOf(type, id, "") });
    return started;
  }
}

function itemOf(type: StreamedItem["type"], id: string, text: string): StreamedItem {
  if (type === "agentMessage") return { type, id, text, phase: null };
  if (type === "plan") return { type, id, text };
  return { type, id, summary: text === "" ? [] : [text], content: [] };
}
