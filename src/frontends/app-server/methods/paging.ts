import { TiroError } from "../../../base/errors.ts";

export interface PageRequest {
  readonly cursor?: string | null;
  readonly limit?: number | null;
}

export interface Page<Entry> {
  readonly data: Entry[];
  readonly nextCursor: string | null;
  /** Starts at this page's first entry, for reading in the other direction. */
  readonly backwardsCursor: string | null;
}

/** A cursor is the key of the entry that a page starts with, so it holds while the list grows. */
export function pageOf<Entry>(
  entries: readonly Entry[],
  keyOf: (entry: Entry) => string,
  { cursor, limit }: PageRequest,
  defaultLimit = entries.length,
): Page<Entry> {
  const start = cursor ? entries.findIndex((entry) => keyOf(entry) === cursor) : 0;
  if (start === -1) throw new TiroError("invalid cursor: its entry is gone. Start again with no cursor.");
  const end = start + (limit || defaultLimit);
  const cursorAt = (index: number): string | null => {
    const entry = entries[index];
    return entry === undefined ? null : keyOf(entry);
  };
  return { data: entries.slice(start, end), nextCursor: cursorAt(end), backwardsCursor: cursorAt(start) };
}
