// Makes memories in a process of its own, so that no turn and no exit waits for them.
import { spawn } from "node:child_process";
import { constants, setPriority } from "node:os";
import { join, resolve } from "node:path";
import { makePrivateFolder } from "../../base/private-files.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import type { MemoryJob, MemoryRun } from "../../protocol/extensions/memory.ts";

const PAUSE_MS = 10 * 60_000;
/** A run that keeps failing must not keep costing. */
const PAUSE_AFTER_FAILURE_MS = 60 * 60_000;

export function isRunDue(last: MemoryRun | undefined, now: number): boolean {
  if (!last) return true;
  const pause = last.status === "failed" ? PAUSE_AFTER_FAILURE_MS : PAUSE_MS;
  // The clock may have been set back.
  return !(Math.abs(now - Date.parse(last.startedAt)) < pause);
}

export function startRun(
  { config, env, distFolder, threadId }: FeatureContext,
  onError: (error: Error) => void,
): void {
  const { env: _env, systemFolder: _systemFolder, ...request } = config.options;
  const extraWritableRoots = request.extraWritableRoots?.map((root) => resolve(root));
  const job: MemoryJob = {
    config: { ...request, cwd: config.cwd, extraWritableRoots, environments: [] },
    startedBy: threadId,
  };
  const { tiro, codex } = config.homes;
  const child = spawn(process.execPath, [join(distFolder, "tiro.cjs"), "memory", "run", "-"], {
    cwd: makePrivateFolder(tiro),
    env: { ...env, TIRO_HOME: tiro, ...(env.CODEX_HOME && { CODEX_HOME: codex }) },
    detached: true,
    windowsHide: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  child.on("error", onError).unref();
  // On stdin, because a `-c` may hold a token, and anyone can read a command line.
  child.stdin.on("error", onError).end(JSON.stringify(job));
  try {
    if (child.pid !== undefined) setPriority(child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // Tiro itself runs at a lower priority, and the child has that.
  }
}
