import { lstatSync, readdirSync, type Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import { describeError, errorCode, isMissing, TiroError } from "../../base/errors.ts";
import { ancestors, isInside, linkTarget } from "../../base/paths.ts";
import { accessTo, type Confinement, type PathRule, PROTECTED_NAMES, settleRules } from "../confinement.ts";
import { isMarkedFolder } from "../placeholder.ts";

interface Mount extends PathRule {
  readonly stats: Stats;
}

/** `closed` is behind a folder that Tiro may not enter. What is closed to Tiro, the command cannot open either. */
type Sight = Stats | "missing" | "closed";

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
  const look = lookingOnce();
  const needed = rules.filter(changesAccess).map((rule) => withinReach(rule, rules, look));
  const mounts: Mount[] = [];
  for (const { path, access } of settleRules([...needed, ...pinsAbove(needed, rules)])) {
    const stats = isMountedApart(path) ? "missing" : look(path);
    // A rule's path was real when it was resolved, so a link there came later and leads somewhere else.
    if (typeof stats !== "string" && !stats.isSymbolicLink()) mounts.push({ path, access, stats });
  }

  const masks = mounts
    .filter(({ access, stats }) => access === "deny" && stats.isDirectory())
    .map((mask) => mask.path);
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
function withinReach(rule: PathRule, rules: readonly PathRule[], look: (path: string) => Sight): PathRule {
  if (rule.access === "write" || look(rule.path) !== "closed") return rule;
  const closed = ancestors(rule.path).find((path) => look(path) !== "closed") ?? "/";
  return accessTo({ rules }, closed) === "write" ? { path: closed, access: "deny" } : rule;
}

/** One look at each path also keeps a folder that is closed in between from passing as missing. */
function lookingOnce(): (path: string) => Sight {
  const seen = new Map<string, Sight>();
  return (path) => {
    const sight = seen.get(path) ?? lookAt(path);
    seen.set(path, sight);
    return sight;
  };
}

function lookAt(path: string): Sight {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) ?? "missing";
  } catch (error) {
    if (errorCode(error) === "EACCES") return "closed";
    if (isMissing(error) || errorCode(error) === "ELOOP") return "missing";
    throw new TiroError(`The sandbox cannot be set up at ${path}: ${describeError(error)}.`);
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

function argumentsFor(
  { path, access, stats }: Mount,
  mounts: readonly Mount[],
  confinement: Confinement,
): string[] {
  if (access === "write") return ["--bind", path, path];
  if (access === "read") return readOnlyArguments(path, stats, confinement);
  if (!stats.isDirectory()) return ["--ro-bind", "/dev/null", path];

  const hasWayThrough = mounts.some((inner) => inner.path !== path && isInside(inner.path, path));
  return ["--perms", hasWayThrough ? "111" : "000", "--tmpfs", path];
}

function readOnlyArguments(
  path: string,
  stats: Stats,
  { workspaces, placeholderCover }: Confinement,
): string[] {
  if (!PROTECTED_NAMES.includes(basename(path))) return ["--ro-bind", path, path];
  // No placeholder holds a protected name in a temporary folder, where Codex's own come and go.
  if (!workspaces.includes(dirname(path))) return ["--ro-bind-try", path, path];
  return ["--ro-bind", placeholderCover && isEmptyPlaceholder(path, stats) ? placeholderCover : path, path];
}

function isEmptyPlaceholder(path: string, stats: Stats): boolean {
  return isMarkedFolder(stats) && readdirSync(path).length === 0;
}
