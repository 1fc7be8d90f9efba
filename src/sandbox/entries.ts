// The paths that the user's settings ask to open or close, before Tiro adds its own protections.
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { ancestors, isInside, linkTarget, realPath } from "../base/paths.ts";
import type { Config, Homes, ProcessEnv, ProfileEntry } from "../config/config.ts";
import { accessTo, type PathRule, settleRules } from "./confinement.ts";

/** A sandbox mode, as the profile that means the same. */
export function entriesOfMode({ sandboxPolicy: policy, cwd }: Config, env: ProcessEnv): ProfileEntry[] {
  if (policy.type === "readOnly") return [];
  if (policy.type !== "workspaceWrite") return [{ path: "/", access: "write" }];

  const temporary = policy.excludeSlashTmp ? [] : ["/tmp"];
  if (!policy.excludeTmpdirEnvVar && env.TMPDIR && isAbsolute(env.TMPDIR))
    temporary.push(resolve(env.TMPDIR));
  return [
    ...[cwd, ...policy.writableRoots].map((path): ProfileEntry => ({ path, access: "write" })),
    ...temporary
      .filter(existsSync)
      .map((path): ProfileEntry => ({ path, access: "write", isTemporary: true })),
  ];
}

/** Leaves out each entry that would open what the user cannot have meant, and says so. */
export function vetEntries(
  requested: readonly ProfileEntry[],
  homes: Homes,
): { entries: ProfileEntry[]; warnings: string[] } {
  const roots = rootsAmong(requested);
  const complaintAbout = (entry: ProfileEntry): string | undefined => {
    const { path, access } = entry;
    if (access === "deny") return undefined;
    const planted = plantedLink(path, roots);
    if (access === "write") {
      const why = settingsHome(path, homes) ?? planted;
      return why && `${path} stays read-only: ${why}.`;
    }
    if (!planted) return undefined;
    const others = settleRules(
      requested.filter((other) => other.access === "deny" || !plantedLink(other.path, roots)).map(asRule),
    );
    return accessTo({ rules: others }, realPath(path)) === "deny"
      ? `${path} stays hidden: ${planted}.`
      : undefined;
  };

  const complaints = requested.map(complaintAbout);
  return {
    entries: requested.filter((_, index) => complaints[index] === undefined),
    warnings: [...new Set(complaints.filter((complaint) => complaint !== undefined))],
  };
}

/** A writable `/` is no root: it gets no placeholders, and the system's own links in it are not suspect. */
export function rootsAmong(entries: readonly ProfileEntry[]): string[] {
  return entries.filter(({ path, access }) => access === "write" && path !== "/").map(({ path }) => path);
}

function settingsHome(root: string, homes: Homes): string | undefined {
  const real = realPath(root);
  const home = [homes.tiro, homes.codex].map((path) => realPath(path)).find((path) => isInside(real, path));
  return home && !isInside(real, join(home, "worktrees"))
    ? `it lies in ${home}, which holds settings`
    : undefined;
}

function plantedLink(entry: string, roots: readonly string[]): string | undefined {
  const link = ancestors(entry).find((path) => {
    if (linkTarget(path) === undefined) return false;
    const holder = realPath(dirname(path));
    return roots.some((root) => root !== entry && isInside(holder, realPath(root)));
  });
  return link && `${link} is a link that a sandboxed command could have made; name its target instead`;
}

export function asRule({ path, access }: ProfileEntry): PathRule {
  return { path: realPath(path), access };
}
