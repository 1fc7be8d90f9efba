// Tells a turn that runs from one that was killed. Its open record is touched all along, as a heartbeat.
import { readFileSync, utimesSync } from "node:fs";
import { errorCode } from "../../base/errors.ts";

const HEARTBEAT_MS = 1000;
/** After this long with no heartbeat, a live process with the turn's id is taken for another one. */
const SILENCE_MS = 60_000;

export function isRunning(pid: number, lastBeatAt: number): boolean {
  return isAlive(pid) && (Date.now() - lastBeatAt < SILENCE_MS || isSuspended(pid));
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

/** As by Ctrl-Z, which stops the heartbeat too. Only Linux tells. */
function isSuspended(pid: number): boolean {
  try {
    return /^State:\s+T/im.test(readFileSync(`/proc/${pid}/status`, "latin1"));
  } catch {
    return false;
  }
}

/** Stops by itself once the file is gone. */
export function keepTouching(path: string): void {
  const timer = setInterval(() => touch(path) || clearInterval(timer), HEARTBEAT_MS).unref();
}

export function touch(path: string): boolean {
  try {
    utimesSync(path, new Date(), new Date());
    return true;
  } catch {
    return false;
  }
}
