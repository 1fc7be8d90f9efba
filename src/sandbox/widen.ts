// What an approval adds to a confinement. None of it lifts a denial.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { realPath } from "../base/paths.ts";
import {
  accessTo,
  type Confinement,
  isExplicitlyDenied,
  type PathRule,
  settleRules,
  withAccess,
} from "./confinement.ts";
import { coversPath } from "./glob-pattern.ts";
import { gitFoldersOf, linksAmong, protectedNamesIn } from "./protected-paths.ts";

export interface Grant {
  /** Real paths. A command's sandbox can open only those that exist when it starts. */
  readonly write: readonly string[];
  readonly read: readonly string[];
  readonly network: boolean;
  readonly unixSockets: boolean;
}

/** Whether an approval can open the real path `path`. */
export function isGrantable({ rules, deniedGlobs }: Confinement, path: string): boolean {
  return !isExplicitlyDenied(rules, path) && !deniedGlobs.some((glob) => coversPath(glob, path));
}

/** Makes exactly the files of an approved patch writable. */
export function grantWrite(confinement: Confinement, paths: readonly string[]): Confinement {
  const grantable = paths.filter((path) => isGrantable(confinement, path));
  return withAccess(confinement, "write", grantable);
}

export function widen(confinement: Confinement, grant: Grant): Confinement {
  const hidden = grant.read.filter(
    (path) => accessTo(confinement, path) === "deny" && isGrantable(confinement, path),
  );
  return {
    ...withRoots(withAccess(confinement, "read", hidden), grant.write),
    network: grant.network && confinement.network === "off" ? "open" : confinement.network,
    unixSockets: grant.unixSockets && confinement.unixSockets === "own" ? "masked" : confinement.unixSockets,
  };
}

/** As near to no sandbox as denied reads allow: whatever is readable is writable. */
export function liftAllButDenials(confinement: Confinement): Confinement {
  const root: PathRule = { path: "/", access: "write" };
  const lifted = settleRules([
    root,
    ...confinement.rules.map((rule) => (rule.access === "deny" ? rule : { ...root, path: rule.path })),
  ]);
  // A needless rule would be a mount point, which cannot be removed or renamed.
  const isNeeded = ({ path, access }: PathRule): boolean =>
    path === "/" || access === "deny" || accessTo({ rules: lifted }, dirname(path)) === "deny";
  return {
    ...confinement,
    rules: lifted.filter(isNeeded),
    workspaces: [],
    links: [],
    repositories: [],
    network: confinement.network === "proxy" ? "proxy" : "open",
  };
}

function withRoots(before: Confinement, paths: readonly string[]): Confinement {
  const roots = paths.filter((path) => accessTo(before, path) !== "write");
  const opened = grantWrite(before, roots);
  const isExposed = (path: string): boolean =>
    accessTo(opened, path) === "write" && accessTo(before, path) !== "write" && !roots.includes(path);

  const names = roots.flatMap(protectedNamesIn);
  const existing = [...names, ...roots.flatMap(gitFoldersOf)]
    .filter(existsSync)
    .map((path) => realPath(path));
  return {
    ...withAccess(opened, "read", [...existing, ...(before.hiddenProtections ?? [])].filter(isExposed)),
    links: [...before.links, ...linksAmong(names.filter(isExposed))],
  };
}
