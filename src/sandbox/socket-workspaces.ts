import { homedir, tmpdir } from "node:os";
import { isInside, realPath } from "../base/paths.ts";
import type { Confinement } from "./confinement.ts";

/** The workspaces whose unix sockets count as a command's own: not one that holds those of agents and daemons. */
export function socketWorkspaces({ workspaces }: Confinement): string[] {
  const shared = ["/tmp", "/var/run", tmpdir(), homedir()].map((path) => realPath(path));
  return workspaces.filter((root) => !shared.some((folder) => isInside(folder, root)));
}
