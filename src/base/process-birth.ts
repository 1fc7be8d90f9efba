import { readFileSync } from "node:fs";

/** What tells a live process from an earlier one that had its id; undefined if it is gone. */
export function birthOf(pid: number): string | undefined {
  try {
    if (process.platform !== "linux") return process.kill(pid, 0) && "running";
    const status = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The fields from the third on. The second is the program's name, which can hold anything.
    const fields = status.slice(status.lastIndexOf(")") + 2).split(" ");
    const [state, startTime] = [fields[0], fields[19]];
    const bootId = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
    return state === "Z" ? undefined : `${startTime}-${bootId}`;
  } catch {
    return undefined;
  }
}
