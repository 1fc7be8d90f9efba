// Which unix sockets a command can reach. A system-call filter cannot see a socket's path, but Landlock can.
import { lstatSync, readFileSync } from "node:fs";
import { isInside, realPath } from "../../base/paths.ts";
import { accessTo, type Confinement, type PathRule, settleRules } from "../confinement.ts";
import { socketWorkspaces } from "../socket-workspaces.ts";
import { type Grant, RIGHT, type Ruleset, SCOPE, SINCE } from "./landlock.ts";
import type { SocketRights } from "./seccomp.ts";

export interface SocketPlan {
  readonly unix: SocketRights["unix"];
  readonly ruleset?: Ruleset;
}

/**
 * A command can always reach the sockets that its own processes made, wherever they lie, so the temporary folders
 * need no grant. The grant on the workspaces lets it reach those of an earlier command.
 */
export function ownSocketsPlan(confinement: Confinement, landlockVersion: number): SocketPlan {
  if (landlockVersion < SINCE.resolveUnix) return { unix: "pairs" };
  const grants = socketWorkspaces(confinement).map((on): Grant => ({ on, rights: RIGHT.resolveUnix }));
  const scoped = confinement.network === "open" ? SCOPE.abstractSockets : 0;
  return { unix: "streams", ruleset: { handled: RIGHT.resolveUnix, scoped, grants } };
}

/** The confinement with every socket denied that is now bound in Tiro's own network namespace. */
export function withSocketsMasked(confinement: Confinement): Confinement {
  const paths = readFileSync("/proc/net/unix", "utf8").match(/(?<= )\/.*/g) ?? [];
  const masks = [...new Set(paths)]
    .map((path) => realPath(path))
    // The sandbox has a /dev of its own.
    .filter((path) => !isInside(path, "/dev") && accessTo(confinement, path) !== "deny" && isSocket(path))
    .map((path): PathRule => ({ path, access: "deny" }));
  return { ...confinement, rules: settleRules([...confinement.rules, ...masks]) };
}

function isSocket(path: string): boolean {
  try {
    return lstatSync(path).isSocket();
  } catch {
    return false;
  }
}
