// The checkpoints of a stored thread. No lock is taken on it, since it may be open in another process.
import type { RequestContext } from "../../engine/host.ts";
import { type Attendance, openRig } from "../../engine/rig.ts";
import { withStoredEnvironments } from "../../engine/site.ts";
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

export async function withTurns<Result>(
  params: { readonly config: ConfigRequest; readonly query: ThreadQuery },
  { readConfig, env, installation }: RequestContext,
  work: (turns: ThreadTurns) => Promise<Result>,
): Promise<Result> {
  const given = readConfig(params.config);
  const { lines } = readPast(await findThread(given.homes, params.query), given.homes, []);
  const { turnIds, featureState } = replay(lines);
  const rewound = turnsIn(lines).filter((id) => !turnIds.includes(id));
  const thread = { turnIds, rewound, failed: memoryFrom(featureState.get(STATE_KEY)).failed };

  const config = withStoredEnvironments(given, featureState);
  const firstOnly = { ...config, environments: config.environments.slice(0, 1) };
  const rig = await openRig({ env, installation, features: [] }, firstOnly, NOBODY);
  try {
    const [{ environment, confinement }] = rig.sites;
    return await work(
      new ThreadTurns(await environment.checkpoints(), { confinement }, thread, config.homes.tiro),
    );
  } finally {
    await rig.close();
  }
}

function turnsIn(lines: readonly StoredLine[]): string[] {
  return lines.flatMap((line) => startedTurnId(line) ?? []);
}
