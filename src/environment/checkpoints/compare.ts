// Turns the snapshots around a turn into its changes, and says which of them no undo can take back.
import { constants } from "node:fs";
import { join, relative } from "node:path";
import { isInside } from "../../base/paths.ts";
import { isSame, stateAt, statsAt } from "./disk.ts";
import { type Entry, entryOf, find, GAPS, type Gap, listingOf, stateOf } from "./listing.ts";
import { DamageError, type PackReader, type PackWriter } from "./packs.ts";
import type { Change, ChangeSet, OpenTurn, Snapshot, State } from "./records.ts";

const MAX_NOTES = 50;
// A file's times come from a clock that lags by up to a tick.
const CLOCK_LAG_MS = 20;

export interface SnapshotPair {
  readonly before: Snapshot;
  readonly after: Snapshot | undefined;
  readonly packs: PackReader;
}

interface Difference {
  readonly path: string;
  readonly before: Entry | undefined;
  readonly after: Entry | undefined;
  readonly packs: PackReader;
}

/** How a path is shown: relative to the turn's folder, if it lies there. */
export function shownPath(path: string, cwd: string): string {
  return isInside(path, cwd) ? relative(cwd, path) || "." : path;
}

export class Comparison {
  /** Whether a mirror has lost some content. */
  foundDamage = false;
  readonly #turn: OpenTurn;
  readonly #contents: PackWriter;
  readonly #changes = new Map<string, Change>();
  readonly #notes = new Map<string, { text: string; isLoss: boolean }>();

  /** The contents of both sides are copied to `contents`. */
  constructor(turn: OpenTurn, contents: PackWriter) {
    this.#turn = turn;
    this.#contents = contents;
  }

  run(pairs: readonly SnapshotPair[]): ChangeSet {
    const all = pairs.flatMap(({ before, after, packs }) => [
      ...differences({ path: before.root, before: entryOf(before), after: after && entryOf(after), packs }),
    ]);
    const formerFiles = new Map(
      all.flatMap(({ before }) => (before ? [[identityOf(before), before] as const] : [])),
    );
    for (const difference of all) this.#add(difference, formerFiles);
    // An outer root takes a root that it ignores for a gap.
    for (const { before } of pairs) this.#notes.delete(before.root);
    for (const named of this.#turn.named) this.#addNamed(named, pairs);
    for (const { root, reason } of this.#turn.skipped)
      this.#notes.set(root, {
        text: `What commands did in ${root} is not covered: ${reason}.`,
        isLoss: true,
      });

    const notes = [...this.#notes.values()].sort((a, b) => Number(b.isLoss) - Number(a.isLoss));
    const rest = notes.length > MAX_NOTES ? [`${notes.length - MAX_NOTES} more paths are not covered.`] : [];
    return {
      cwd: this.#turn.cwd,
      changes: [...this.#changes.values()].sort((a, b) => (a.path < b.path ? -1 : 1)),
      notes: [...notes.slice(0, MAX_NOTES).map(({ text }) => text), ...rest],
      hasLosses: notes.some(({ isLoss }) => isLoss),
    };
  }

  #add({ path, before, after, packs }: Difference, formerFiles: ReadonlyMap<number | string, Entry>): void {
    const [was, is] = [stateOf(before), stateOf(after)];
    if (was === undefined || is === undefined) {
      const reason = (was === undefined ? before : after)?.[2] as Gap;
      const staysFolder = isFolder(before) && isFolder(after) && was === undefined;
      const verb = before ? (after ? "changed" : "removed") : "created";
      this.#note(
        path,
        `was ${verb}, and is not covered: ${GAPS[reason]}`,
        before !== undefined && !staysFolder,
      );
    } else if (!was && after && this.#wasMovedIn(path, after, formerFiles.get(identityOf(after)))) {
      this.#note(path, "stays: it was moved there from a place that is not covered", true);
    } else if (!isSame(was, is)) {
      this.#keep(path, () => ({ before: this.#copy(was, packs), after: this.#copy(is, packs) }));
    }
  }

  /** Such a file may be the only copy of one that existed before the turn. */
  #wasMovedIn(path: string, file: Entry, sameInode: Entry | undefined): boolean {
    if (file[1] === "folder" || sameInode?.[1] === file[1]) return false;
    if (sameInode?.[5] === file[5] && sameInode[6] === file[6]) return true;
    const stats = statsAt(path);
    return (
      stats?.nlink === 1 && stats.birthtimeMs > 0 && stats.birthtimeMs < this.#turn.startedAt - CLOCK_LAG_MS
    );
  }

  /** A path that a patch wrote counts only where the snapshots have a gap, since they are the older witness. */
  #addNamed({ path, state, ctime }: OpenTurn["named"][number], pairs: readonly SnapshotPair[]): void {
    const pair = pairs.findLast(({ before }) => isInside(path, before.root));
    const first = pair && find(pair.before, path, pair.packs);
    const last = pair?.after && find(pair.after, path, pair.packs);
    const wasCovered = first !== undefined && stateOf(first.entry) !== undefined;
    if (wasCovered && last && stateOf(last.entry) !== undefined) return;
    // A command got to it before the patch did, so what the patch found is not how it was.
    if (!wasCovered && first?.isExact && first.entry?.[4] !== ctime) return;

    const after = stateAt(path, this.#contents);
    const before = wasCovered ? stateOf(first.entry) : state;
    if (before === undefined || after === undefined) {
      this.#note(path, "was patched, and is not covered: it is too large, or could not be read", true);
      return;
    }
    if (after?.type !== "folder") this.#notes.delete(path);
    if (isSame(before, after)) return;
    this.#keep(path, () => ({ before: wasCovered && pair ? this.#copy(before, pair.packs) : before, after }));
  }

  #keep(path: string, sides: () => Omit<Change, "path">): void {
    try {
      this.#changes.set(path, { path, ...sides() });
    } catch (error) {
      if (!(error instanceof DamageError)) throw error;
      this.foundDamage = true;
      this.#note(path, "was changed, and its stored copy is damaged", true);
    }
  }

  #copy(state: State, packs: PackReader): State {
    return state?.type === "file"
      ? { ...state, content: this.#contents.add(packs.read(state.content)) }
      : state;
  }

  #note(path: string, clause: string, isLoss: boolean): void {
    this.#notes.set(path, { text: `${shownPath(path, this.#turn.cwd)} ${clause}.`, isLoss });
  }
}

/** What stays the same through a move: the inode, or for a link, which has no stamp, its target. */
function identityOf(entry: Entry): number | string {
  return entry[1] === "link" ? entry[2] : entry[7];
}

function isFolder(entry: Entry | undefined): boolean {
  return ((entry?.[3] ?? 0) & constants.S_IFMT) === constants.S_IFDIR;
}

function* differences(at: Difference): Generator<Difference> {
  const { path, before, after, packs } = at;
  yield at;
  if (before?.[1] === "gap" || after?.[1] === "gap") return;
  if (before?.[1] === after?.[1] && before?.[2] === after?.[2]) return;
  const [was, is] = [listingOf(packs, before), listingOf(packs, after)];
  const names = [...new Set([...(was?.names ?? []), ...(is?.names ?? [])])];
  for (let index = 0; index < names.length; index++) {
    const name = names[index] ?? "";
    if (is && was?.sharesFileWith(is, index)) continue;
    const [from, to] = [was?.get(name, index), is?.get(name, index)];
    if (from && to && from.every((field, at) => field === to[at])) continue;
    yield* differences({ path: join(path, name), before: from, after: to, packs });
  }
}
