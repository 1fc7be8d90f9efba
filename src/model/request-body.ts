// Builds a request's JSON so that a step serialises only what the history has gained.
import { type HistoryEntry, isCall } from "../protocol/history.ts";

/** Turns a round into a wire's items. A round is what the model said in one step, and all that came back. */
type Translate = (round: readonly HistoryEntry[], place: Place) => readonly unknown[];

/** Where a round stands. Its items may depend on what came before it, and on nothing after. */
export interface Place {
  readonly history: readonly HistoryEntry[];
  readonly start: number;
}

/** JSON that only the last `rounds` rounds carry. It goes in ahead of `before`, the text that ends each round. */
export interface Ending {
  readonly rounds: number;
  readonly before: string;
  readonly json: string;
}

const COMMA = 0x2c;
const MAX_BYTES_PER_CHARACTER = 3;
const GROWTH = 4;

/** An escaped backslash, or half of a surrogate pair, which JSON.stringify escapes and many parsers refuse. */
const BACKSLASH_OR_HALF_PAIR = /(\\\\)|\\ud[89a-f][0-9a-f]{2}/g;
/** Faster than `includes`, which stops at each backslash: in a command's output, at each line. */
const MAY_HOLD_HALF_PAIR = /\\ud[89a-f]/;

export function isFromModel(entry: HistoryEntry | undefined): boolean {
  if (!entry) return false;
  if (entry.type === "message") return entry.role === "assistant";
  return entry.type === "reasoning" || entry.type === "opaque" || isCall(entry);
}

export class BodyBuilder {
  readonly #listKey: string;
  readonly #translate: Translate;
  /** The latest history alone, by its first entry: the bytes go with the thread, or when it is replaced. */
  #latest = new WeakMap<HistoryEntry, EncodedHistory>();

  constructor(listKey: string, translate: Translate) {
    this.#listKey = listKey;
    this.#translate = translate;
  }

  /** The JSON of `fields` with one more key, which lists `leadingItems` and then the history. */
  build(
    fields: { readonly model: string },
    leadingItems: readonly unknown[],
    history: readonly HistoryEntry[],
    ending?: Ending,
  ): Buffer[] {
    const unclosed = wellFormedJson({ ...fields, [this.#listKey]: leadingItems }).slice(0, -"]}".length);
    const [items = Buffer.alloc(0), ...moreItems] = this.#piecesOf(history, ending);
    return [
      Buffer.from(unclosed),
      leadingItems.length > 0 ? items : items.subarray(",".length),
      ...moreItems,
      Buffer.from("]}"),
    ];
  }

  #piecesOf(history: readonly HistoryEntry[], ending: Ending | undefined): Buffer[] {
    const [first] = history;
    if (!first) return [];
    const encoded = this.#latest.get(first) ?? new EncodedHistory();
    this.#latest = new WeakMap([[first, encoded]]);
    encoded.update(history, this.#translate);
    return encoded.pieces(ending);
  }
}

/** A history's items as JSON, each with a comma before it. */
class EncodedHistory {
  #entries: readonly HistoryEntry[] = [];
  readonly #roundEnds: { readonly entries: number; readonly bytes: number }[] = [];
  #buffer = Buffer.alloc(0);

  update(history: readonly HistoryEntry[], translate: Translate): void {
    this.#forgetChangedRounds(history);
    this.#entries = [...history];
    for (let start = this.#end().entries, end = start + 1; end <= history.length; end++) {
      if (!endsRound(history, end)) continue;
      this.#append(end, translate(history.slice(start, end), { history, start }));
      start = end;
    }
  }

  pieces(ending: Ending | undefined): Buffer[] {
    const pieces: Buffer[] = [];
    let start = 0;
    if (ending) {
      for (const { bytes } of this.#roundEnds.slice(-ending.rounds)) {
        const cut = bytes - ending.before.length;
        pieces.push(this.#buffer.subarray(start, cut), Buffer.from(ending.json));
        start = cut;
      }
    }
    return [...pieces, this.#buffer.subarray(start, this.#end().bytes)];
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
    let { bytes } = this.#end();
    for (const item of items) {
      const json = wellFormedJson(item);
      this.#makeRoom(bytes, ",".length + json.length * MAX_BYTES_PER_CHARACTER);
      this.#buffer[bytes++] = COMMA;
      bytes += this.#buffer.write(json, bytes);
    }
    this.#roundEnds.push({ entries, bytes });
  }

  /** Room that is never written takes no memory, and each move copies the whole, so it grows in large steps. */
  #makeRoom(used: number, wanted: number): void {
    if (used + wanted <= this.#buffer.length) return;
    const larger = Buffer.allocUnsafeSlow(Math.max(GROWTH * used, used + wanted));
    this.#buffer.copy(larger, 0, 0, used);
    this.#buffer = larger;
  }
}

export function wellFormedJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!MAY_HOLD_HALF_PAIR.test(json)) return json;
  return json.replace(BACKSLASH_OR_HALF_PAIR, (_match, backslash?: string) => backslash ?? "\ufffd");
}

function endsRound(history: readonly HistoryEntry[], index: number): boolean {
  return index === history.length || (isFromModel(history[index]) && !isFromModel(history[index - 1]));
}
