// Lets one process at a time download into a folder. The others wait, and then find the work done.
import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import type { Setup } from "./setup.ts";

const RENEW_MS = 5000;
/** A claim that is not renewed lapses, since another program may have been given its process id. */
const LAPSE_MS = 60_000;
const LONGEST_WAIT_MS = 400;

/** Each contender files its claim before it looks for others, so two cannot both win. */
export async function withFolderLock<T>(folder: string, setup: Setup, work: () => Promise<T>): Promise<T> {
  const ownName = `.lock.${process.pid}.${randomHex(8)}`;
  const claim = (): void => writeFileSync(join(folder, ownName), "");
  const release = (): void => rmSync(join(folder, ownName), { force: true });

  for (let round = 0; ; round++) {
    setup.signal.throwIfAborted();
    claim();
    if (!readdirSync(folder).some((name) => name !== ownName && isLiveClaim(folder, name))) break;
    release();
    if (round === 0) setup.ui.say(`Waiting for another Tiro that is downloading into ${folder}.`);
    await sleep(Math.random() * LONGEST_WAIT_MS);
  }

  const renewal = setInterval(() => {
    try {
      claim();
    } catch {
      // The download meets the same fault, and reports it.
    }
  }, RENEW_MS);
  try {
    return await work();
  } finally {
    clearInterval(renewal);
    release();
  }
}

/** Also removes a claim that is dead. */
function isLiveClaim(folder: string, name: string): boolean {
  const pid = /^\.lock\.(\d+)\./.exec(name)?.[1];
  const renewedAt = pid && statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs;
  if (!renewedAt) return false;
  if (Date.now() - renewedAt < LAPSE_MS && isRunning(Number(pid))) return true;
  rmSync(join(folder, name), { force: true });
  return false;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}
