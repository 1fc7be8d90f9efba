// Builds a request's JSON from pieces, so that the history is not serialised again at every step.
import type { HistoryEntry } from "../protocol/history.ts";

/** The members of a JSON array, each with a comma before it. */
export function serialise(items: readonly unknown[]): Buffer {
  return Buffer.from(items.map((item) => `,${JSON.stringify(item)}`).join(""));
}

/** Remembers the bytes of each entry, or run of entries, for as long as the thread holds on to it. */
export class PieceCache {
  readonly #pieces = new WeakMap<HistoryEntry, { run: readonly HistoryEntry[]; bytes: Buffer }>();

  bytesOf(run: readonly HistoryEntry[], translate: () => readonly unknown[]): Buffer {
    const [first] = run;
    const known = first && this.#pieces.get(first);
    if (known?.run.length === run.length && known.run.every((entry, index) => entry === run[index])) {
      return known.bytes;
    }
    const bytes = serialise(translate());
    if (first) this.#pieces.set(first, { run, bytes });
    return bytes;
  }
}

/** The JSON of `fields`, with one more key whose value is the array that `pieces` make up. */
export function joinBody(
  fields: { readonly model: string },
  listKey: string,
  pieces: readonly Buffer[],
): Buffer {
  const [first = Buffer.alloc(0), ...rest] = pieces.filter((piece) => piece.length > 0);
  const opening = Buffer.from(`${JSON.stringify(fields).slice(0, -1)},"${listKey}":[`);
  return Buffer.concat([opening, first.subarray(1), ...rest, Buffer.from("]}")]);
}
