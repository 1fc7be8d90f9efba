// Picks the turns that a diff, an undo or a rewind is about, for an open thread and a stored one alike.
import { TiroError } from "../../base/errors.ts";
import type { Checkpoints, Scope, TurnCheckpoint } from "../../environment/checkpoints/port.ts";
import {
  describeConflicts,
  type NumberedRestoration,
  type Restoration,
  type TurnDiff,
  warningsOf,
} from "../../protocol/checkpoints.ts";
import type { FilesRewound, Rewind } from "../../protocol/thread-requests.ts";
import { lockThread } from "../../store/thread-lock.ts";
import { underHome } from "../../store/under-home.ts";
import { checkpointIdsOf, type Memory } from "./memory.ts";

export interface KnownTurns extends Pick<Memory, "failed" | "later"> {
  readonly turnIds: readonly string[];
  /** Turns that have left the conversation. An undo of their files can still be taken back. */
  readonly rewound?: readonly string[];
}

interface Options {
  readonly force?: boolean;
  readonly dryRun?: boolean;
}

/** One checkpoint. What sub-agents patched after a turn has more, under the same number. */
interface Turn extends Pick<TurnCheckpoint, "turnId" | "hasChanges"> {
  readonly number: number;
  readonly status: TurnCheckpoint["status"] | "failed";
}

export class ThreadTurns {
  readonly #port: Checkpoints;
  readonly #scope: Scope;
  readonly #thread: KnownTurns;
  readonly #home: string;

  constructor(port: Checkpoints, scope: Scope, thread: KnownTurns, home: string) {
    this.#port = port;
    this.#scope = scope;
    this.#thread = thread;
    this.#home = home;
  }

  async diff(number: number | undefined): Promise<TurnDiff> {
    // Reading a turn that was killed completes its record.
    const turns = await underHome(this.#home, () => this.#from(number ?? 1, number !== undefined));
    const turn = turns.findLast((one) => (number === undefined ? one.hasChanges : one.number === number));
    if (!turn) return { files: [], notes: [] };
    const diffs: TurnDiff[] = [];
    for (const part of turns.filter((one) => one.number === turn.number)) {
      if (isLost(part)) throw new TiroError(`Turn ${part.number} has no diff: ${whyLost(part)}.`);
      diffs.push(await this.#port.diff({ ...this.#scope, turnId: part.turnId }));
    }
    return { files: diffs.flatMap(({ files }) => files), notes: diffs.flatMap(({ notes }) => notes) };
  }

  undo(toTurn: number | undefined, options: Options): Promise<NumberedRestoration> {
    return this.#alone(async () => {
      const standing = await this.#standing(toTurn);
      const changing = standing.filter(({ hasChanges }) => hasChanges);
      const first = toTurn === undefined ? changing.at(-1) : standing[0];
      if (!first)
        throw new TiroError("There is nothing to undo: no turn has changes to files that still stand.");
      const turns = standing.filter(({ number }) => number >= first.number);
      return this.#undo(turns, options, toTurn !== undefined);
    });
  }

  redo({ force = false, dryRun = false }: Options): Promise<NumberedRestoration> {
    return this.#alone(async () => {
      await this.#standing(undefined);
      const turnIds = [...(this.#thread.rewound ?? []), ...this.#checkpoints().map(({ turnId }) => turnId)];
      return this.#numbered(await this.#port.redo({ ...this.#scope, turnIds, force, dryRun }));
    });
  }

  rewind({ beforeTurnId, force }: Rewind): Promise<FilesRewound> {
    return this.#alone(async () => {
      const turns = await this.#standing(this.#thread.turnIds.indexOf(beforeTurnId) + 1);
      if (turns.some(({ status }) => status === "halfway"))
        throw new TiroError("An earlier undo stopped halfway. Undo again to finish it, and then rewind.");
      const result = await this.#undo(turns, { force }, true);
      if (!result.isDone) throw new TiroError(describeConflicts(result));
      return { restored: result.files.map(({ path }) => path), notes: warningsOf(result) };
    });
  }

  async #undo(
    turns: readonly Turn[],
    { force = false, dryRun = false }: Options,
    mayPassLost: boolean,
  ): Promise<NumberedRestoration> {
    const lost = turns.filter(isLost);
    const notes = [...new Set(lost.map((turn) => `Turn ${turn.number} cannot be undone: ${whyLost(turn)}.`))];
    if (lost.length > 0 && !(force && mayPassLost)) {
      const advice = "To undo other turns in spite of that, name the first of them and add --force.";
      throw new TiroError(`${notes.join(" ")} Nothing was written. ${advice}`);
    }
    const turnIds = turns.filter((turn) => !isLost(turn)).map(({ turnId }) => turnId);
    const result = await this.#port.undo({ ...this.#scope, turnIds, force, dryRun });
    return this.#numbered({ ...result, notes: [...notes, ...result.notes] });
  }

  /** The turns from `number` on that are not undone. */
  async #standing(number: number | undefined): Promise<Turn[]> {
    const turns = await this.#from(number ?? 1, number !== undefined);
    const running = turns.find(({ status }) => status === "running");
    if (running)
      throw new TiroError(`Turn ${running.number} is still running. Wait for it, or interrupt it.`);
    return turns.filter(({ status }) => status !== "undone");
  }

  async #from(first: number, mustExist: boolean): Promise<Turn[]> {
    const { turnIds, failed } = this.#thread;
    if (mustExist && first > turnIds.length)
      throw new TiroError(`The thread has no turn ${first}. It has ${turnIds.length}.`);
    const asked = this.#checkpoints().filter(({ number }) => number >= first);
    const ids = asked.map(({ turnId }) => turnId).filter((id) => !failed.includes(id));
    const listed = await this.#port.list({ ...this.#scope, turnIds: ids });
    const byId = new Map(listed.map((turn) => [turn.turnId, turn]));
    return asked.flatMap(({ turnId, number }): Turn[] => {
      if (failed.includes(turnId)) return [{ turnId, number, status: "failed", hasChanges: true }];
      const turn = byId.get(turnId);
      return turn ? [{ ...turn, number }] : [];
    });
  }

  #checkpoints(): Pick<Turn, "turnId" | "number">[] {
    const { turnIds, later } = this.#thread;
    return turnIds.flatMap((id, index) =>
      checkpointIdsOf(id, later).map((turnId) => ({ turnId, number: index + 1 })),
    );
  }

  #numbered(result: Restoration): NumberedRestoration {
    const numbers = new Map(this.#checkpoints().map(({ turnId, number }) => [turnId, number]));
    return { ...result, turns: [...new Set(result.turnIds.flatMap((id) => numbers.get(id) ?? []))] };
  }

  /** Threads share folders, and forks share turns, so there is one lock for all. */
  async #alone<Result>(work: () => Promise<Result>): Promise<Result> {
    const lock = await underHome(this.#home, () => lockThread(this.#home, "undo").catch(rewordRefusal));
    try {
      return await underHome(this.#home, work);
    } finally {
      lock.release();
    }
  }
}

function rewordRefusal(error: unknown): never {
  throw error instanceof TiroError
    ? new TiroError("Another undo is under way. Try again when it is done.")
    : error;
}

function isLost({ status }: Turn): boolean {
  return status === "failed" || status === "dropped";
}

function whyLost({ status }: Turn): string {
  return status === "failed" ? "its snapshot failed" : "the store no longer has its checkpoint";
}
