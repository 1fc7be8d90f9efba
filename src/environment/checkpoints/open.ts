import { rmSync } from "node:fs";
import { join } from "node:path";
import type { ProcessEnv } from "../../config/config.ts";
import { userFolder } from "../../config/homes.ts";
import type { Checkpoints, Scope } from "./port.ts";
import { Store } from "./store.ts";
import type { TurnKeeper } from "./turns.ts";

/** The checkpoints of this machine's files, kept under `tiroHome`. It holds nothing open, and loads on demand. */
export function openCheckpoints(tiroHome: string, env: ProcessEnv): Checkpoints {
  const home = userFolder(env);
  const user = { home, ignoreFile: join(env.XDG_CONFIG_HOME || join(home, ".config"), "git", "ignore") };
  const storeOf = ({ scratch }: Scope): Store => new Store(tiroHome, scratch);
  const keeper = async (scope: Scope): Promise<TurnKeeper> =>
    new (await import("./turns.ts")).TurnKeeper(storeOf(scope), user, scope);

  return {
    begin: async (start) => (await keeper(start)).begin(start),
    async cover(request) {
      await (await keeper(request)).cover(request.turnId, request.paths);
      return null;
    },
    finish: async (turn) => (await keeper(turn)).finish(turn.turnId),
    diff: async (turn) => (await keeper(turn)).diff(turn.turnId),
    async list(turns) {
      const turnKeeper = await keeper(turns);
      const found = [];
      for (const turnId of turns.turnIds) found.push(await turnKeeper.describe(turnId));
      return found.filter((checkpoint) => checkpoint !== undefined);
    },
    undo: async (request) => (await import("./restore.ts")).undo(storeOf(request), request),
    redo: async (request) => (await import("./restore.ts")).redo(storeOf(request), request),
    undos: async (turns) => storeOf(turns).undosOf(turns.turnIds),
    async drop(turns) {
      if (turns.scratch === undefined) (await import("./cap.ts")).forgetTurns(storeOf(turns), turns.turnIds);
      else rmSync(storeOf(turns).folder, { recursive: true, force: true });
      return null;
    },
  };
}
