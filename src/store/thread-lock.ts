// One writer for each thread. A lock names its process, so it is free the moment that process is gone.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, TiroError } from "../base/errors.ts";
import { makePrivateFolder, PRIVATE_FILE } from "../base/private-files.ts";

const ATTEMPTS = 4;
const MAX_BACKOFF_MS = 40;

export interface ThreadLock {
  release(): void;
}

/**
 * Each contender first files its own claim and then looks for others, so two can never both win. A claim is an
 * empty file named THREAD.PID.BIRTH, which cannot be torn.
 */
export async function lockThread(home: string, threadId: string): Promise<ThreadLock> {
  const folder = makePrivateFolder(join(home, "locks"));
  const ownName = `${threadId}.${process.pid}.${birthOf(process.pid)}`;
  const release = (): void => rmSync(join(folder, ownName), { force: true });
  const heldBy = (pid: number): TiroError =>
    new TiroError(`Thread ${threadId} is open in process ${pid}. Wait for that to end, or fork the thread.`);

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

/** Also removes the claims of processes that are gone. */
function liveClaims(folder: string): { name: string; threadId: string; pid: number }[] {
  return readdirSync(folder).flatMap((name) => {
    const [, threadId, pid, birth] = /^([^.]+)\.(\d+)\.(.+)$/.exec(name) ?? [];
    if (threadId === undefined) return [];
    if (birthOf(Number(pid)) === birth) return [{ name, threadId, pid: Number(pid) }];
    rmSync(join(folder, name), { force: true });
    return [];
  });
}

/** What tells a live process from an earlier one that had its id; undefined if it is gone. */
function birthOf(pid: number): string | undefined {
  try {
    if (process.platform !== "linux") return process.kill(pid, 0) && "running";
    const status = readFileSync(`/proc/${pid}/stat`, "latin1");
    // The fields from the third on. The second is the program's name, which can hold anything.
    const fields = status.slice(status.lastIndexOf(")") + 2).split(" ");
    const [state, startTime] = [fields[0], fields[19]];
    const bootId = readFileSync("/proc/sys/kernel/random/boot_id", "latin1").trim();
    return state === "Z" ? undefined : `${startTime}-${bootId}`;
  } catch {
    return undefined;
  }
}
