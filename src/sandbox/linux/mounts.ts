import { lstatSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { describeError, errorCode, isMissing, TiroError } from "../../base/errors.ts";
import { ancestors, isInside, linkTarget } from "../../base/paths.ts";
import { accessTo, type Confinement, type PathRule, PROTECTED_NAMES, settleRules } from "../confinement.ts";

const STICKY_BIT = 0o1000;

interface Mount extends PathRule {
  readonly isFolder: boolean;
}

/** The bubblewrap arguments that mount `/` itself. They go before `--dev` and `--proc`. */
export function rootArguments({ rules }: Confinement): string[] {
  switch (accessTo({ rules }, "/")) {
    case "read":
      return ["--ro-bind", "/", "/"];
    case "write":
      // Through /sys, root could have the kernel run a program outside.
      return ["--bind", "/", "/", "--ro-bind-try", "/sys", "/sys"];
    case "deny":
      return ["--tmpfs", "/", ...topLevelLinks()];
  }
}

/** Where /usr is merged, no program starts without the links /bin, /lib and /lib64. */
function topLevelLinks(): string[] {
  return readdirSync("/").flatMap((name) => {
    const path = join("/", name);
    const target = linkTarget(path);
    return target === undefined ? [] : ["--symlink", target, path];
  });
}

/**
 * The bubblewrap arguments that enforce the other rules on the files that exist now. Denied globs count only once
 * they are expanded. No later argument can make a mount point in a hidden folder.
 */
export function mountArguments(confinement: Confinement): string[] {
  const { rules } = confinement;
  const changesAccess = (rule: PathRule): boolean =>
    rule.access === "write" || rule.access !== accessTo({ rules }, dirname(rule.path));
  const needed = rules.filter(changesAccess).map((rule) => withinReach(rule, rules));
  const pinned = settleRules([...needed, ...pinsAbove(needed, rules)]);
  const mounts = pinned.filter((rule) => !isMountedApart(rule.path)).flatMap((rule) => asMount(rule) ?? []);

  const masks = mounts.filter((mount) => mount.access === "deny" && mount.isFolder).map((mask) => mask.path);
  if (accessTo({ rules }, "/") === "deny") masks.push("/");
  return [
    ...mounts.flatMap((mount) => argumentsFor(mount, mounts, confinement)),
    // Only now, because the mounts inside a mask need their mount points made first.
    ...masks.flatMap((path) => ["--remount-ro", path]),
  ];
}

/** The sandbox has a /dev and a /proc of its own, which the host's must not cover. */
function isMountedApart(path: string): boolean {
  return path === "/" || isInside(path, "/proc") || (isInside(path, "/dev") && !isInside(path, "/dev/shm"));
}

/** One command can close a folder to Tiro and the next can open it again, so such a folder is hidden whole. */
function withinReach(rule: PathRule, rules: readonly PathRule[]): PathRule {
  if (rule.access === "write" || !isClosedOff(rule.path)) return rule;
  const closed = ancestors(rule.path).find((path) => !isClosedOff(path)) ?? "/";
  return accessTo({ rules }, closed) === "write" ? { path: closed, access: "deny" } : rule;
}

function isClosedOff(path: string): boolean {
  try {
    lstatSync(path, { throwIfNoEntry: false });
    return false;
  } catch (error) {
    return errorCode(error) === "EACCES";
  }
}

/** Renaming a folder takes the mounts below it along, unless it is a mount point itself. */
function pinsAbove(needed: readonly PathRule[], rules: readonly PathRule[]): PathRule[] {
  const parents = new Set(needed.map((rule) => dirname(rule.path)));
  const writable = [...new Set([...parents].flatMap(ancestors))].filter(
    (folder) => accessTo({ rules }, folder) === "write",
  );
  return writable.map((folder) => ({ path: folder, access: "write" }));
}

function asMount(rule: PathRule): Mount | undefined {
  try {
    const stats = lstatSync(rule.path, { throwIfNoEntry: false });
    // A rule's path was real when it was resolved, so a link there came later and leads somewhere else.
    return stats && !stats.isSymbolicLink() ? { ...rule, isFolder: stats.isDirectory() } : undefined;
  } catch (error) {
    // What is still closed to Tiro here, the command cannot open either.
    if (isMissing(error) || errorCode(error) === "EACCES" || errorCode(error) === "ELOOP") return undefined;
    throw new TiroError(`The sandbox cannot be set up at ${rule.path}: ${describeError(error)}.`);
  }
}

function argumentsFor(
  { path, access, isFolder }: Mount,
  mounts: readonly Mount[],
  confinement: Confinement,
): string[] {
  if (access === "write") return ["--bind", path, path];
  if (access === "read") return readOnlyArguments(path, confinement);
  if (!isFolder) return ["--ro-bind", "/dev/null", path];

  const hasWayThrough = mounts.some((inner) => inner.path !== path && isInside(inner.path, path));
  return ["--perms", hasWayThrough ? "111" : "000", "--tmpfs", path];
}

function readOnlyArguments(path: string, { workspaces, placeholderCover }: Confinement): string[] {
  if (!PROTECTED_NAMES.includes(basename(path))) return ["--ro-bind", path, path];
  // No placeholder holds a protected name in a temporary folder, where Codex's own come and go.
  if (!workspaces.includes(dirname(path))) return ["--ro-bind-try", path, path];
  return ["--ro-bind", placeholderCover && isEmptyPlaceholder(path) ? placeholderCover : path, path];
}

function isEmptyPlaceholder(path: string): boolean {
  const stats = lstatSync(path);
  return stats.isDirectory() && (stats.mode & STICKY_BIT) !== 0 && readdirSync(path).length === 0;
}
