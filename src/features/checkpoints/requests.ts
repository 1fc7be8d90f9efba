// The requests that need no open thread.
import * as v from "valibot";
import type { RequestContext } from "../../engine/host.ts";
import type { CheckpointRequests } from "../../protocol/checkpoints.ts";
import { ConfigRequestSchema, ThreadQuerySchema } from "../../protocol/request-schemas.ts";
import type { Handlers } from "../../protocol/requester.ts";
import { withTurns } from "./stored-thread.ts";

const turnNumber = v.optional(v.pipe(v.number(), v.integer(), v.minValue(1)));
const flag = v.optional(v.boolean());
const ofThread = { config: ConfigRequestSchema, query: ThreadQuerySchema };
const restoring = { ...ofThread, force: flag, dryRun: flag };
const ofWorktree = { config: ConfigRequestSchema, id: v.string() };

const worktrees = () => import("../../environment/local/worktree.ts");

export const checkpointHandlers: Handlers<CheckpointRequests, RequestContext> = {
  readTurnDiff: {
    params: v.object({ ...ofThread, turn: turnNumber }),
    run: (params, context) => withTurns(params, context, (turns) => turns.diff(params.turn)),
  },
  undoTurns: {
    params: v.object({ ...restoring, toTurn: turnNumber }),
    run: (params, context) => withTurns(params, context, (turns) => turns.undo(params.toTurn, params)),
  },
  redoTurns: {
    params: v.object(restoring),
    run: (params, context) => withTurns(params, context, (turns) => turns.redo(params)),
  },
  listWorktrees: {
    params: v.object({ config: ConfigRequestSchema }),
    run: async ({ config }, { readConfig, env }) =>
      (await worktrees()).listWorktrees(readConfig(config), env),
  },
  applyWorktree: {
    params: v.object(ofWorktree),
    run: async ({ config, id }, { readConfig, env }) =>
      (await worktrees()).applyWorktree(readConfig(config), env, id),
  },
  removeWorktree: {
    params: v.object({ ...ofWorktree, force: flag }),
    run: async ({ config, id, force = false }, { readConfig, env }) =>
      (await worktrees()).removeWorktree(readConfig(config), env, id, force),
  },
};
