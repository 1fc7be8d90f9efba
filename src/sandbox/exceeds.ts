import { type Access, accessTo, type Confinement } from "./confinement.ts";

// Each from the least to the most.
const ACCESS: readonly Access[] = ["deny", "read", "write"];
const NETWORK: readonly Confinement["network"][] = ["off", "proxy", "open"];
const SOCKETS: readonly Confinement["unixSockets"][] = ["own", "masked", "all"];

/** Whether a command under `given` can do anything that one under `limit` cannot. Undefined is no sandbox. */
export function exceeds(given: Confinement | undefined, limit: Confinement | undefined): boolean {
  if (!given || !limit) return limit !== undefined;
  // Access changes only at a path that has a rule.
  const paths = ["/", ...[...given.rules, ...limit.rules].map(({ path }) => path)];
  return (
    paths.some((path) => isMore(ACCESS, accessTo(given, path), accessTo(limit, path))) ||
    limit.deniedGlobs.some((glob) => !given.deniedGlobs.includes(glob)) ||
    isMore(NETWORK, given.network, limit.network) ||
    isMore(SOCKETS, given.unixSockets, limit.unixSockets)
  );
}

function isMore<Level>(order: readonly Level[], one: Level, other: Level): boolean {
  return order.indexOf(one) > order.indexOf(other);
}
