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
  const gitFolder = join(env.XDG_CONFIG_HOME || join(home, ".config"), "git");
  const configs = env.GIT_CONFIG_GLOBAL
    ? [env.GIT_CONFIG_GLOBAL]
    : [join(gitFolder, "config"), join(home, ".gitconfig")];
  const user = { home, configs, ignoreFile: join(gitFolder, "ignore") };
  const beginning = new Map<string, AbortController>();
  const storeOf = ({ scratch }: Scope): Store => new Store(tiroHome, scratch);
  const keeper = async (scope: Scope): Promise<TurnKeeper> =>
    new (await import("./turns.ts")).TurnKeeper(storeOf(scope), user, scope);

  return {
    async begin(start) {
      const controller = new AbortController();
      beginning.set(start.turnId, controller);
      try {
        return await (await keeper(start)).begin(start, controller.signal);
      } finally {
        beginning.delete(start.turnId);
      }
    },
    async cover(request) {
      await (await keeper(request)).cover(request.turnId, request.paths);
      return null;
    },
    finish: async (turn) => (await keeper(turn)).finish(turn.turnId, turn.skipsDiff ?? false),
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
      for (const turnId of turns.turnIds) beginning.get(turnId)?.abort();
      if (turns.scratch !== undefined && turns.turnIds.length === 0)
        rmSync(storeOf(turns).folder, { recursive: true, force: true });
      else (await import("./cap.ts")).forgetTurns(storeOf(turns), turns.turnIds);
      return null;
    },
  };
}
