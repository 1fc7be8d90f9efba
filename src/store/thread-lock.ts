// One writer for each thread. A lock names its process, so it is free the moment that process is gone.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, TiroError } from "../base/errors.ts";
import { makePrivateFolder, PRIVATE_FILE } from "../base/private-files.ts";
import { birthOf } from "../base/process-birth.ts";
import { namesIn } from "./rollout-files.ts";

const ATTEMPTS = 4;
const MAX_BACKOFF_MS = 40;

interface Claim {
  readonly name: string;
  readonly threadId: string;
  readonly pid: number;
  readonly isLive: boolean;
}

export class ThreadLockedError extends TiroError {}

export interface ThreadLock {
  release(): void;
}

/**
 * Each contender first files its own claim and then looks for others, so two can never both win. A claim is an
 * empty file named THREAD.PID.BIRTH, which cannot be torn.
 */
export async function lockThread(
  home: string,
  threadId: string,
  advice = "Wait for that to end, or fork the thread",
): Promise<ThreadLock> {
  const folder = makePrivateFolder(join(home, "locks"));
  const ownName = `${threadId}.${process.pid}.${birthOf(process.pid)}`;
  const release = (): void => rmSync(join(folder, ownName), { force: true });
  const heldBy = (pid: number): TiroError =>
    new ThreadLockedError(`Thread ${threadId} is open in process ${pid}. ${advice}.`);

  for (let attempt = 1; ; attempt++) {
    try {
      writeFileSync(join(folder, ownName), "", { flag: "wx", mode: PRIVATE_FILE });
    } catch (error) {
      throw errorCode(error) === "EEXIST" ? heldBy(process.pid) : error;
    }
    const rival = liveClaims(folder).find((claim) => claim.threadId === threadId && claim.name !== ownName);
    if (!rival) return { release };

    release();
    if (attempt === ATTEMPTS) throw heldBy(rival.pid);
    // The rival may be a contender that has just stepped back too.
    await sleep(Math.random() * MAX_BACKOFF_MS);
  }
}

export function openThreadIds(home: string): Set<string> {
  const claims = claimsIn(join(home, "locks")).filter(({ isLive }) => isLive);
  return new Set(claims.map(({ threadId }) => threadId));
}

/** Also removes the claims of processes that are gone. */
function liveClaims(folder: string): Claim[] {
  const claims = claimsIn(folder);
  for (const { name, isLive } of claims) if (!isLive) rmSync(join(folder, name), { force: true });
  return claims.filter(({ isLive }) => isLive);
}

function claimsIn(folder: string): Claim[] {
  return namesIn(folder).flatMap((name) => {
    const [, threadId, pid, birth] = /^([^.]+)\.(\d+)\.(.+)$/.exec(name) ?? [];
    if (threadId === undefined) return [];
    return [{ name, threadId, pid: Number(pid), isLive: birthOf(Number(pid)) === birth }];
  });
}
