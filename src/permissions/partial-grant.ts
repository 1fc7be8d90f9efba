// What is left of a request for permissions when the approver grants only some of it.
import { isAbsolute } from "node:path";
import { isInside } from "../base/paths.ts";
import type { Environment } from "../environment/environment.ts";
import type { Permissions } from "../protocol/approvals.ts";
import { accessTo, type Confinement } from "../sandbox/confinement.ts";

/**
 * Never more than a yes to the whole request would open. A path may lie below one that was asked for, unless it
 * is a link that leads elsewhere, or a place such as `.git` that the whole grant would have kept read-only.
 */
export async function grantedPart(
  asked: Permissions,
  offered: Permissions,
  base: Confinement,
  environment: Environment,
): Promise<Permissions> {
  const whole = await environment.widen(base, asked);
  const common = async (given: readonly string[], wanted: readonly string[]): Promise<string[]> => {
    const located = await Promise.all(given.filter(isAbsolute).map((path) => environment.files.locate(path)));
    const real = located.map(({ target }) => target);
    return [...new Set([...within(real, wanted), ...within(wanted, real)])];
  };

  const writable = await common(offered.write, asked.write);
  const write = writable.filter((path) => accessTo(whole, path) === "write");
  // Leave to write includes leave to read, on either side.
  const readable = await common([...offered.read, ...offered.write], [...asked.read, ...asked.write]);
  return {
    write,
    read: readable.filter((path) => !writable.includes(path) && accessTo(whole, path) !== "deny"),
    network: asked.network && offered.network,
    unixSockets: asked.unixSockets && offered.unixSockets,
  };
}

function within(paths: readonly string[], folders: readonly string[]): string[] {
  return paths.filter((path) => folders.some((folder) => isInside(path, folder)));
}
