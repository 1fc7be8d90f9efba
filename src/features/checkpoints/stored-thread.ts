// The checkpoints of a stored thread. No lock is taken on it, since it may be open in another process.
import { TiroError } from "../../base/errors.ts";
import type { RequestContext } from "../../engine/host.ts";
import { type Attendance, openRig } from "../../engine/rig.ts";
import { withStoredEnvironments } from "../../engine/site.ts";
import { settleCutPatches } from "../../environment/local/cut-patches.ts";
import type { ConfigRequest, ThreadQuery } from "../../protocol/requests.ts";
import { findThread } from "../../store/find-thread.ts";
import { startedTurnId } from "../../store/live-lines.ts";
import { readPast } from "../../store/past.ts";
import { replay } from "../../store/replay.ts";
import type { StoredLine } from "../../store/rollout-format.ts";
import { memoryFrom, STATE_KEY } from "./memory.ts";
import { ThreadTurns } from "./thread-turns.ts";

const NOBODY: Attendance = {
  isAttended: false,
  reviewer: { review: async () => ({ outcome: "failed", reason: "no thread is open" }) },
  decideBetweenTurns: () => undefined,
};

export async function withTurns<Result extends { readonly notes: readonly string[] }>(
  params: { readonly config: ConfigRequest; readonly query: ThreadQuery },
  { readConfig, env, installation }: RequestContext,
  work: (turns: ThreadTurns) => Promise<Result>,
): Promise<Result> {
  const given = readConfig(params.config);
  const { lines } = readPast(await findThread(given.homes, params.query), given.homes, []);
  const { turnIds, featureState } = replay(lines);
  const rewound = turnsIn(lines).filter((id) => !turnIds.includes(id));
  const thread = { ...memoryFrom(featureState.get(STATE_KEY)), turnIds, rewound };

  const config = withStoredEnvironments(given, featureState);
  const firstOnly = { ...config, environments: config.environments.slice(0, 1) };
  // Otherwise half a patch would count among the changes of the turn that was killed.
  const cutPatches = (await settleCutPatches(config.homes.tiro)).map(({ reason }) => reason);
  const rig = await openRig({ env, installation, features: [] }, firstOnly, NOBODY);
  try {
    const [{ environment, confinement }] = rig.sites;
    const result = await work(
      new ThreadTurns(await environment.checkpoints(), { confinement }, thread, config.homes.tiro),
    );
    return { ...result, notes: [...cutPatches, ...result.notes] };
  } catch (error) {
    if (error instanceof TiroError) error.message = [...cutPatches, error.message].join(" ");
    throw error;
  } finally {
    await rig.close();
  }
}

function turnsIn(lines: readonly StoredLine[]): string[] {
  return lines.flatMap((line) => startedTurnId(line) ?? []);
}
