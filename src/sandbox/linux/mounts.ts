import { lstatSync } from "node:fs";
import { dirname } from "node:path";
import { ancestors, isInside } from "../../base/paths.ts";
import { accessTo, type Confinement, type PathRule, settleRules } from "../confinement.ts";

interface Mount extends PathRule {
  readonly isFolder: boolean;
}

/** The bubblewrap arguments that enforce a confinement's rules on the files that exist now. */
export function mountArguments(confinement: Confinement): string[] {
  const changesAccess = (rule: PathRule): boolean =>
    rule.access === "write" || rule.access !== accessTo(confinement, dirname(rule.path));
  const needed = confinement.rules.filter(changesAccess);
  const rules = settleRules([...needed, ...needed.flatMap((rule) => pinsAbove(rule.path, confinement))]);
  const mounts = rules.flatMap((rule) => asMount(rule) ?? []);

  const masks = mounts.filter((mount) => mount.access === "deny" && mount.isFolder);
  return [
    ...mounts.flatMap((mount) => argumentsFor(mount, mounts)),
    // Only now, because the mounts inside a mask need their mount points made first.
    ...masks.flatMap((mask) => ["--remount-ro", mask.path]),
  ];
}

/** Renaming a folder takes the mounts below it along, unless it is a mount point itself. */
function pinsAbove(path: string, confinement: Confinement): PathRule[] {
  const writable = ancestors(dirname(path)).filter((folder) => accessTo(confinement, folder) === "write");
  return writable.map((folder) => ({ path: folder, access: "write" }));
}

function asMount(rule: PathRule): Mount | undefined {
  try {
    const stats = lstatSync(rule.path, { throwIfNoEntry: false });
    // A rule's path was real when it was resolved, so a link there came later and leads somewhere else.
    return stats && !stats.isSymbolicLink() ? { ...rule, isFolder: stats.isDirectory() } : undefined;
  } catch {
    // What Tiro cannot reach, the command cannot reach either.
    return undefined;
  }
}

function argumentsFor({ path, access, isFolder }: Mount, mounts: readonly Mount[]): string[] {
  if (access === "write") return ["--bind", path, path];
  if (access === "read") return ["--ro-bind", path, path];
  if (!isFolder) return ["--ro-bind", "/dev/null", path];

  const hasWayThrough = mounts.some((inner) => inner.path !== path && isInside(inner.path, path));
  return ["--perms", hasWayThrough ? "111" : "000", "--tmpfs", path];
}
