// An order kept as a number in each record, so that a move to the end writes one file.
interface Ranked {
  readonly rank: number;
}

/** For a record that has yet to get its place. */
export const UNRANKED = Number.NEGATIVE_INFINITY;

/** The records that need a new rank for this order to hold, each with that rank. */
export function reranked<Entry extends Ranked>(ordered: readonly Entry[]): Entry[] {
  let last = 0;
  return ordered.flatMap((entry) => {
    last = Math.max(entry.rank, last + 1);
    return last === entry.rank ? [] : [{ ...entry, rank: last }];
  });
}

/** Two processes can give the same rank, and then the older record comes first. */
export function byRank(a: Ranked & { readonly id: string }, b: Ranked & { readonly id: string }): number {
  return a.rank - b.rank || a.id.localeCompare(b.id);
}
