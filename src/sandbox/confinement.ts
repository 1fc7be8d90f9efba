// A sandbox policy resolved against one machine: which real paths may be written, read, or neither.
import { isInside } from "../base/paths.ts";
import type { GitFolders } from "../config/git-folders.ts";
import { coversPath } from "./glob-pattern.ts";

export type Access = "write" | "read" | "deny";

export interface PathRule {
  /** A real path. The rule covers everything below it that no deeper rule covers. */
  readonly path: string;
  readonly access: Access;
}

/** What stands in for a missing path of a git folder: a file with this content, or else an empty folder. */
export interface GitPlaceholder {
  readonly path: string;
  readonly content?: string;
}

/** A repository that `writable_git` opens, as it was when the policy was resolved. */
export interface WritableRepository extends GitFolders {
  /** A git that is out of the reach of commands. */
  readonly program: string;
  readonly head: string;
  readonly placeholders: readonly GitPlaceholder[];
  /** The user's own `exec` lines and the like, in a rebase that was under way. */
  readonly trustedLines: readonly string[];
}

export interface Confinement {
  /** At most one rule for a path. What no rule covers is readable. */
  readonly rules: readonly PathRule[];
  /** The writable roots in which a protected name is held even while it does not exist. */
  readonly workspaces: readonly string[];
  /** Protected names that are symbolic links, which no mount can hold in place. */
  readonly links: readonly { readonly path: string; readonly target: string }[];
  /** A folder that commands see in place of each empty placeholder. It makes git pass over them. */
  readonly placeholderCover?: string;
  /** Protected paths that have no rule only because they are hidden. A grant must not make them writable. */
  readonly hiddenProtections?: readonly string[];
  readonly repositories?: readonly WritableRepository[];
  /** Absolute globs of what cannot be read, whatever the rules say. */
  readonly deniedGlobs: readonly string[];
  /** How many folders deep a command's sandbox looks for matches. */
  readonly globScanMaxDepth: number | undefined;
  /** Whether the user's own settings deny any read, beyond the built-in mask over homes and credentials. */
  readonly hasDeniedReads: boolean;
  /** With `proxy`, Tiro's proxy is the only way out. */
  readonly network: "off" | "proxy" | "open";
  /**
   * `own`: only those that it makes in its writable folders, or none where the system cannot tell them apart.
   * `masked`: any but those that exist outside when it starts.
   */
  readonly unixSockets: "own" | "masked" | "all";
}

/** The folders of a writable root that can make a program run later, outside the sandbox. */
export const PROTECTED_NAMES: readonly string[] = [
  ".git",
  ".aws",
  ".tiro",
  ".codex",
  ".agents",
  ".claude",
  ".codex-plugin",
  ".claude-plugin",
];

const STRICTNESS: Readonly<Record<Access, number>> = { write: 0, read: 1, deny: 2 };

/** Keeps the strictest rule for each path, and orders them from the outside in. */
export function settleRules(rules: readonly PathRule[]): PathRule[] {
  const byStrictness = rules.toSorted((a, b) => STRICTNESS[a.access] - STRICTNESS[b.access]);
  const byPath = new Map(byStrictness.map((rule) => [rule.path, rule]));
  return [...byPath.values()].sort((a, b) => a.path.length - b.path.length);
}

/** The deepest of some settled rules that covers the real path `path`. */
function ruleFor(rules: readonly PathRule[], path: string): PathRule | undefined {
  return rules.findLast((rule) => isInside(path, rule.path));
}

/** `path` must be a real path. */
export function accessTo(
  { rules, deniedGlobs }: Pick<Confinement, "rules"> & Partial<Pick<Confinement, "deniedGlobs">>,
  path: string,
): Access {
  if (deniedGlobs?.some((glob) => coversPath(glob, path))) return "deny";
  return ruleFor(rules, path)?.access ?? "read";
}

/** Whether something denies `path` by name. A denied `/` only says what holds where nothing else is said. */
export function isExplicitlyDenied(rules: readonly PathRule[], path: string): boolean {
  const rule = ruleFor(rules, path);
  return rule?.access === "deny" && rule.path !== "/";
}

/** Replaces the rule for each of `paths`. Deeper rules stay. */
export function withAccess(confinement: Confinement, access: Access, paths: readonly string[]): Confinement {
  const kept = confinement.rules.filter((rule) => !paths.includes(rule.path));
  return { ...confinement, rules: settleRules([...kept, ...paths.map((path) => ({ path, access }))]) };
}

/** Denies each of `paths` with all that lies in it, whatever deeper rules say. */
export function denyWholly(rules: readonly PathRule[], paths: readonly string[]): PathRule[] {
  const outside = rules.filter((rule) => !paths.some((path) => isInside(rule.path, path)));
  return settleRules([...outside, ...paths.map((path): PathRule => ({ path, access: "deny" }))]);
}

/** The writable paths below `/`. Whether the rest is writable too, `accessTo` tells of `/`. */
export function writableRoots(confinement: Confinement): string[] {
  return confinement.rules
    .filter(({ path, access }) => access === "write" && path !== "/")
    .map(({ path }) => path);
}
