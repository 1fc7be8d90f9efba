// The requests that need no open thread.
import * as v from "valibot";
import type { RequestContext } from "../../engine/host.ts";
import { openCheckpoints } from "../../environment/checkpoints/open.ts";
import { openLocalEnvironment } from "../../environment/local/local-environment.ts";
import type { CheckpointRequests } from "../../protocol/checkpoints.ts";
import { ConfigRequestSchema, ThreadQuerySchema } from "../../protocol/request-schemas.ts";
import type { Handlers } from "../../protocol/requester.ts";
import type { ConfigRequest, ThreadQuery } from "../../protocol/requests.ts";
import { findThread } from "../../store/find-thread.ts";
import { startedTurnId } from "../../store/live-lines.ts";
import { readPast } from "../../store/past.ts";
import { replay } from "../../store/replay.ts";
import { memoryFrom, STATE_KEY } from "./memory.ts";
import { ThreadTurns } from "./thread-turns.ts";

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

/** It takes no lock on the thread, which may be open in another process. */
async function withTurns<Result>(
  params: { readonly config: ConfigRequest; readonly query: ThreadQuery },
  context: RequestContext,
  work: (turns: ThreadTurns) => Promise<Result>,
): Promise<Result> {
  const config = context.readConfig(params.config);
  const { lines } = readPast(await findThread(config.homes, params.query), config.homes, []);
  const { turnIds, featureState } = replay(lines);
  const rewound = lines.flatMap((line) => startedTurnId(line) ?? []).filter((id) => !turnIds.includes(id));
  const thread = { turnIds, rewound, failed: memoryFrom(featureState.get(STATE_KEY)).failed };

  const { environment, confinement } = openLocalEnvironment(config, context.env, context.installation);
  try {
    const port = openCheckpoints(config.homes.tiro, context.env);
    return await work(new ThreadTurns(port, { confinement }, thread, config.homes.tiro));
  } finally {
    await environment.close();
  }
}
