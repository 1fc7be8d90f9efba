// A turn's checkpoint, from the snapshot before it to the record of what it changed.
import { existsSync, rmSync, statSync } from "node:fs";
import { ancestors, isInside, realPath } from "../../base/paths.ts";
import { makePrivateFolder, writePrivateFile } from "../../base/private-files.ts";
import type { TurnDiff } from "../../protocol/checkpoints.ts";
import { enforceCap, noteGrowth, sweepScratches } from "./cap.ts";
import { Comparison, type SnapshotPair } from "./compare.ts";
import { isGitPath, stateAt, statsAt } from "./disk.ts";
import type { UserGitFiles } from "./git-files.ts";
import { Hiding } from "./hiding.ts";
import { isRunning, keepTouching } from "./liveness.ts";
import { covers, folderOf, retire, type Surveyor, snapshotAfter, snapshotBefore } from "./mirror.ts";
import { appendNamed, readOpenTurn, snapshotGoneError } from "./open-turn.ts";
import { closing, DamageError, PackReader, PackWriter } from "./packs.ts";
import type { Limits, Scope, SkippedRoot, TurnCheckpoint, TurnStart } from "./port.ts";
import { type ChangeSet, ChangeSetSchema, type OpenTurn, type Snapshot } from "./records.ts";
import { flushInBackground, readRecord, type Store, writeQuickly } from "./store.ts";
import { TooLarge } from "./tally.ts";

/** What a killed turn may have written after its last heartbeat. */
const LAST_WRITES_MS = 3000;

export class TurnKeeper {
  readonly #store: Store;
  readonly #user: UserGitFiles;
  readonly #scope: Scope;
  #hidden: Hiding | undefined;

  constructor(store: Store, user: UserGitFiles, scope: Scope) {
    this.#store = store;
    this.#user = user;
    this.#scope = scope;
  }

  async begin(
    { turnId, cwd, roots, limits, skipped: known }: TurnStart,
    signal: AbortSignal,
  ): Promise<SkippedRoot[]> {
    sweepScratches(this.#store);
    makePrivateFolder(this.#store.records);
    const snapshots: Snapshot[] = [];
    const skipped: SkippedRoot[] = [];
    const startedAt = Date.now();
    for (const root of [...new Set(roots.map((path) => realPath(path)))].sort()) {
      if (isGitPath(root) || !statsAt(root)?.isDirectory() || this.#hiding.hides(root)) continue;
      if (snapshots.some((outer) => covers(this.#store, outer, root))) continue;
      const taken = known.find((one) => one.root === root) ?? (await this.#snapshot(root, limits, signal));
      if ("reason" in taken) skipped.push(taken);
      else snapshots.push(taken);
    }
    const path = this.#store.pathOf(turnId, "open");
    const turn: OpenTurn = {
      pid: process.pid,
      startedAt,
      cwd: realPath(cwd),
      limits,
      snapshots,
      skipped,
      named: [],
    };
    writeQuickly(path, turn);
    keepTouching(path);
    return skipped;
  }

  async cover(turnId: string, paths: readonly string[]): Promise<void> {
    const withNewFolders = paths.flatMap((path) =>
      ancestors(path).filter((step) => step === path || !statsAt(step)),
    );
    const covered = [...new Set(withNewFolders)].filter(
      (path) => !isGitPath(path) && !this.#hiding.hides(path),
    );
    const named = await closing(new PackWriter(this.#store.newPack(turnId)), (contents) => {
      const found = covered.map((path) => ({
        path,
        state: stateAt(path, contents),
        ctime: statsAt(path)?.ctimeMs ?? 0,
      }));
      noteGrowth(this.#store, contents.size);
      return found;
    });
    appendNamed(this.#store.pathOf(turnId, "open"), named);
  }

  async finish(turnId: string, skipsDiff: boolean): Promise<TurnDiff> {
    try {
      const record = await this.#seal(turnId, this.#openTurn(turnId), undefined);
      return await this.#render(skipsDiff ? undefined : record);
    } catch (error) {
      this.#giveUp(turnId);
      throw error;
    }
  }

  async diff(turnId: string): Promise<TurnDiff> {
    const running = await this.#stillRunning(turnId);
    if (!running) return this.#render(readRecord(this.#store.pathOf(turnId, "changes"), ChangeSetSchema));
    const pack = this.#store.newPack(turnId);
    try {
      return await this.#render(
        await closing(new PackWriter(pack), (contents) => this.#compare(running, contents)),
      );
    } finally {
      rmSync(pack, { force: true });
    }
  }

  async describe(turnId: string): Promise<TurnCheckpoint | undefined> {
    if (await this.#stillRunning(turnId)) return { turnId, status: "running", hasChanges: true, paths: [] };
    const path = this.#store.pathOf(turnId, "changes");
    if (!existsSync(path)) return undefined;
    const record = readRecord(path, ChangeSetSchema);
    const phase = this.#store.undoOf(turnId)?.phase ?? "redone";
    const statuses = {
      redone: record ? "kept" : "dropped",
      undone: "undone",
      undoing: "halfway",
      redoing: "halfway",
    } as const;
    const files = record?.changes.filter(({ before, after }) =>
      [before, after].some((state) => state && state.type !== "folder"),
    );
    return {
      turnId,
      status: statuses[phase],
      hasChanges: !record || record.hasLosses || record.changes.length > 0,
      paths: files?.map((change) => change.path).filter((file) => !this.#hiding.hides(file)) ?? [],
    };
  }

  get #hiding(): Hiding {
    this.#hidden ??= new Hiding(this.#scope.confinement, this.#store.home);
    return this.#hidden;
  }

  #surveyor(limits: Limits, signal?: AbortSignal): Surveyor {
    return { store: this.#store, limits, hiding: this.#hiding, userGitFiles: this.#user, signal };
  }

  async #snapshot(root: string, limits: Limits, signal: AbortSignal): Promise<Snapshot | SkippedRoot> {
    if (isInside(realPath(this.#user.home), root)) return { root, reason: "it holds the whole home folder" };
    try {
      return await snapshotBefore(root, this.#surveyor(limits, signal));
    } catch (error) {
      if (error instanceof TooLarge) return { root, reason: error.message };
      throw error;
    }
  }

  #openTurn(turnId: string): OpenTurn {
    const turn = readOpenTurn(this.#store.pathOf(turnId, "open"));
    if (!turn) throw snapshotGoneError();
    return turn;
  }

  /** Finishes the turn if it was killed. */
  async #stillRunning(turnId: string): Promise<OpenTurn | undefined> {
    const path = this.#store.pathOf(turnId, "open");
    const aliveAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
    if (aliveAt === undefined) return undefined;
    const turn = readOpenTurn(path);
    if (turn && isRunning(turn.pid, aliveAt)) return turn;
    try {
      if (turn) await this.#seal(turnId, turn, aliveAt + LAST_WRITES_MS);
      else this.#giveUp(turnId);
    } catch (error) {
      if (!(error instanceof DamageError)) throw error;
      this.#giveUp(turnId);
    }
    return undefined;
  }

  async #seal(turnId: string, turn: OpenTurn, killedAt: number | undefined): Promise<ChangeSet> {
    const [pack, path] = [this.#store.newPack(turnId), this.#store.pathOf(turnId, "changes")];
    const contents = new PackWriter(pack);
    const record = await closing(contents, () => this.#compare(turn, contents));
    if (killedAt !== undefined) doubtLaterChanges(record, killedAt);
    if (record.changes.length > 0 || record.notes.length > 0) {
      noteGrowth(this.#store, contents.size + writeQuickly(path, record));
      flushInBackground(contents.size > 0 ? [pack, path] : [path]);
    }
    rmSync(this.#store.pathOf(turnId, "open"), { force: true });
    enforceCap(this.#store, turn.limits.maxStoreBytes, turnId);
    return record;
  }

  /** Leaves the turn as one whose checkpoint is gone. */
  #giveUp(turnId: string): void {
    rmSync(this.#store.pathOf(turnId, "open"), { force: true });
    const path = this.#store.pathOf(turnId, "changes");
    if (!existsSync(path)) writePrivateFile(path, "");
  }

  async #compare(turn: OpenTurn, contents: PackWriter): Promise<ChangeSet> {
    const pairs: SnapshotPair[] = [];
    try {
      for (const before of turn.snapshots) {
        const after = await snapshotAfter(before, this.#surveyor(turn.limits));
        pairs.push({ before, after, packs: new PackReader(folderOf(this.#store, before)) });
      }
      const comparison = new Comparison(turn, contents);
      const record = comparison.run(pairs);
      if (comparison.foundDamage) for (const { before } of pairs) retire(folderOf(this.#store, before));
      return record;
    } finally {
      for (const { packs } of pairs) packs.close();
    }
  }

  async #render(record: ChangeSet | undefined): Promise<TurnDiff> {
    if (!record?.changes.length) return { files: [], notes: record?.notes ?? [] };
    const { renderDiff } = await import("./render-diff.ts");
    return closing(new PackReader(this.#store.records), (packs) => renderDiff(record, packs, this.#hiding));
  }
}

/** A file keeps its times when its folder is renamed, so a new folder's count too. */
function doubtLaterChanges({ changes }: ChangeSet, killedAt: number): void {
  for (const change of changes) {
    const staysFolder = change.before?.type === "folder" && change.after?.type === "folder";
    if (!staysFolder && (statsAt(change.path)?.ctimeMs ?? 0) > killedAt) change.isDoubtful = true;
  }
}
