// Builds a request's JSON so that a step serialises only what the history has gained.
import { type HistoryEntry, isCall } from "../protocol/history.ts";

/** Turns a round into a wire's items. A round is what the model said in one step, and all that came back. */
type Translate = (round: readonly HistoryEntry[]) => readonly unknown[];

export function isFromModel(entry: HistoryEntry | undefined): boolean {
  if (!entry) return false;
  if (entry.type === "message") return entry.role === "assistant";
  return entry.type === "reasoning" || entry.type === "opaque" || isCall(entry);
}

export class BodyBuilder {
  readonly #listKey: string;
  readonly #translate: Translate;
  /** By a history's first entry, so the bytes go when the thread does. */
  readonly #histories = new WeakMap<HistoryEntry, EncodedHistory>();

  constructor(listKey: string, translate: Translate) {
    this.#listKey = listKey;
    this.#translate = translate;
  }

  /** The JSON of `fields` with one more key, which lists `leadingItems` and then the history. */
  build(
    fields: { readonly model: string },
    leadingItems: readonly unknown[],
    history: readonly HistoryEntry[],
  ): Buffer[] {
    const unclosed = JSON.stringify({ ...fields, [this.#listKey]: leadingItems }).slice(0, -"]}".length);
    const items = this.#bytesOf(history);
    return [
      Buffer.from(unclosed),
      leadingItems.length > 0 ? items : items.subarray(",".length),
      Buffer.from("]}"),
    ];
  }

  #bytesOf(history: readonly HistoryEntry[]): Buffer {
    const [first] = history;
    if (!first) return Buffer.alloc(0);
    const encoded = this.#histories.get(first) ?? new EncodedHistory();
    this.#histories.set(first, encoded);
    return encoded.update(history, this.#translate);
  }
}

/** A history's items as JSON, each with a comma before it. */
class EncodedHistory {
  #entries: readonly HistoryEntry[] = [];
  readonly #roundEnds: { readonly entries: number; readonly bytes: number }[] = [];
  #buffer = Buffer.alloc(0);

  update(history: readonly HistoryEntry[], translate: Translate): Buffer {
    this.#forgetChangedRounds(history);
    this.#entries = [...history];
    for (let end = this.#end().entries + 1; end <= history.length; end++) {
      if (endsRound(history, end)) this.#append(end, translate(history.slice(this.#end().entries, end)));
    }
    return this.#buffer.subarray(0, this.#end().bytes);
  }

  #end(): { readonly entries: number; readonly bytes: number } {
    return this.#roundEnds.at(-1) ?? { entries: 0, bytes: 0 };
  }

  #forgetChangedRounds(history: readonly HistoryEntry[]): void {
    const firstChange = this.#entries.findIndex((entry, index) => entry !== history[index]);
    const unchanged = firstChange === -1 ? this.#entries.length : firstChange;
    const kept =
      1 + this.#roundEnds.findLastIndex(({ entries }) => entries <= unchanged && endsRound(history, entries));
    if (kept === this.#roundEnds.length) return;
    this.#roundEnds.length = kept;
    // With no room left, the next round moves to a new buffer: a request may still be sending the old one.
    this.#buffer = this.#buffer.subarray(0, this.#end().bytes);
  }

  #append(entries: number, items: readonly unknown[]): void {
    const json = items.map((item) => `,${JSON.stringify(item)}`).join("");
    const start = this.#end().bytes;
    const bytes = start + Buffer.byteLength(json);
    if (bytes > this.#buffer.length) {
      const larger = Buffer.alloc(2 * bytes);
      this.#buffer.copy(larger, 0, 0, start);
      this.#buffer = larger;
    }
    this.#buffer.write(json, start);
    this.#roundEnds.push({ entries, bytes });
  }
}

function endsRound(history: readonly HistoryEntry[], index: number): boolean {
  return index === history.length || (isFromModel(history[index]) && !isFromModel(history[index - 1]));
}
