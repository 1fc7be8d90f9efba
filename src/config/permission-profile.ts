// Turns a `[permissions.NAME]` table, with those that it extends, into absolute paths.
import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { TiroError } from "../base/errors.ts";
import type { PermissionProfile, ProfileEntry } from "./config.ts";
import { resolveUserPath, startsAtHome } from "./homes.ts";
import { describeSetting, originOf } from "./layer.ts";
import type { NetworkTable } from "./network.ts";
import { isGlob, resolvePattern } from "./path-patterns.ts";
import type { ProfileSettings } from "./permission-settings.ts";
import type { Sources } from "./sources.ts";
import type { KeyPath } from "./toml.ts";

type Access = ProfileEntry["access"];

const BUILT_IN = new Map<string, ProfileSettings>([
  [":read-only", { filesystem: { ":root": "read" } }],
  [
    ":workspace",
    {
      filesystem: { ":root": "read", ":workspace_roots": "write", ":tmpdir": "write", ":slash_tmp": "write" },
    },
  ],
]);

/** What programs need in order to start, on Linux and macOS. */
const MINIMAL_FOLDERS = `
  /bin /sbin /usr /etc /lib /lib32 /lib64 /libx32 /nix/store /run/current-system/sw
  /System /Library/Apple /private/var/db/dyld /private/var/db/timezone /private/var/select`;

/** Where two entries name one path, the later in this list wins. */
const PRECEDENCE: readonly Access[] = ["read", "write", "deny"];

export interface ResolvedProfile extends PermissionProfile {
  readonly deniedGlobs: readonly string[];
  readonly globScanMaxDepth: number | undefined;
  /** The parent's first. */
  readonly networkTables: readonly NetworkTable[];
}

interface NamedProfile {
  readonly name: string;
  readonly values: ProfileSettings;
}

/** One line of a `filesystem` table. `part` is "." unless the line lies in a table of its own. */
interface Grant {
  readonly base: string;
  readonly part: string;
  readonly access: Access;
  readonly key: KeyPath;
}

/** `place` says who asked for the profile. */
export function resolveProfile(
  name: string,
  place: () => string,
  extraRoots: readonly string[],
  sources: Sources,
): ResolvedProfile {
  const chain = ancestry(name, place, [], sources);
  const roots = [sources.cwd, ...listedRoots(chain, sources), ...extraRoots];
  // A child's line replaces its parent's line for the same path.
  const grants = new Map(chain.flatMap(grantsOf).map((grant) => [`${grant.base}\0${grant.part}`, grant]));
  const expanded = [...grants.values()].map((grant) => expand(grant, roots, sources));

  for (const profile of chain) {
    const path = ["permissions", profile.name, "credentials"];
    if (originOf(sources.layers, path)) {
      sources.warn(
        `${describeSetting(sources.layers, path)} is ignored: Tiro does not hand out credentials.`,
      );
    }
  }
  return {
    name,
    entries: settleEntries(expanded.flatMap(({ entries }) => entries)),
    deniedGlobs: expanded.flatMap(({ globs }) => globs),
    globScanMaxDepth: chain.map(({ values }) => values.filesystem?.glob_scan_max_depth).findLast(Boolean),
    networkTables: chain.flatMap(({ name, values }) =>
      values.network ? [{ path: ["permissions", name, "network"], values: values.network }] : [],
    ),
  };
}

/** One entry for each path, and one for "/". */
export function settleEntries(entries: readonly ProfileEntry[]): ProfileEntry[] {
  const rank = ({ access, isTemporary }: ProfileEntry): number =>
    PRECEDENCE.indexOf(access) * 2 + (isTemporary ? 0 : 1);
  const settled = new Map<string, ProfileEntry>();
  for (const entry of entries) {
    const rival = settled.get(entry.path);
    if (rival === undefined || rank(entry) > rank(rival)) settled.set(entry.path, entry);
  }
  return [...(settled.has("/") ? [] : [{ path: "/", access: "deny" } as const]), ...settled.values()];
}

/** The profile and those that it extends, the most distant first. */
function ancestry(
  name: string,
  place: () => string,
  children: readonly string[],
  sources: Sources,
): NamedProfile[] {
  if (children.includes(name)) {
    const circle = [...children, name].join(" extends ");
    throw new TiroError(`${place()} makes a circle: ${circle}. Remove one \`extends\`.`);
  }
  const profiles = new Map([...BUILT_IN, ...Object.entries(sources.settings.permissions ?? {})]);
  const values = profiles.get(name);
  if (values === undefined) {
    const known = [...profiles.keys(), ...(children.length === 0 ? [":danger-full-access"] : [])].join(", ");
    const use = children.length === 0 ? "permission profile" : "profile that can be extended";
    throw new TiroError(`${place()} names ${JSON.stringify(name)}, which is no ${use}. Use one of ${known}.`);
  }
  if (values.extends === undefined) return [{ name, values }];
  const link = (): string => describeSetting(sources.layers, ["permissions", name, "extends"]);
  const isRequired = (profile: string): boolean =>
    originOf(sources.layers, ["permissions", profile])?.kind === "required";
  if (isRequired(name) && !isRequired(values.extends) && !BUILT_IN.has(values.extends)) {
    throw new TiroError(`${link()} must name :read-only, :workspace or a profile that requirements define.`);
  }
  return [...ancestry(values.extends, link, [...children, name], sources), { name, values }];
}

function listedRoots(chain: readonly NamedProfile[], { cwd, env }: Sources): string[] {
  const switches = new Map(chain.flatMap(({ values }) => Object.entries(values.workspace_roots ?? {})));
  return [...switches].filter(([, isOn]) => isOn).map(([root]) => resolveUserPath(root, cwd, env));
}

function grantsOf({ name, values }: NamedProfile): Grant[] {
  return Object.entries(values.filesystem ?? {}).flatMap(([written, value]) => {
    if (typeof value === "number" || value === undefined) return [];
    const base = written === ":project_roots" ? ":workspace_roots" : written;
    const key = ["permissions", name, "filesystem", written];
    const isTable = typeof value !== "string";
    return Object.entries(isTable ? value : { ".": value }).map(([part, access]) => ({
      base,
      part,
      access: access === "none" ? "deny" : access,
      key: isTable ? [...key, part] : key,
    }));
  });
}

function expand(
  grant: Grant,
  roots: readonly string[],
  sources: Sources,
): { entries: ProfileEntry[]; globs: string[] } {
  const { base, part, access, key } = grant;
  const broken = (rule: string): TiroError =>
    new TiroError(`${describeSetting(sources.layers, key)} must ${rule}.`);
  if (part === "" || isAbsolute(part) || part.split(/[\\/]/).includes("..")) {
    throw broken(`be a path below ${base}, without ".."`);
  }
  const isSpecial = base.startsWith(":");
  if (!isSpecial && !isAbsolute(base) && !startsAtHome(base)) {
    throw broken('be an absolute path, start with "~/", or lie in the table ":workspace_roots"');
  }

  // To grant all that a folder holds is to grant the folder.
  const written = [isSpecial ? "." : base, ...(part === "." ? [] : [part])].join("/");
  const pattern = access === "deny" ? written : written.replace(/\/\*\*$/, "/");
  const folders = isSpecial ? specialFolders(grant, roots, sources) : ["/"];
  const paths = folders.map((folder) => resolvePattern(pattern, folder, sources.env));
  if (isGlob(pattern)) {
    if (access !== "deny") throw broken('be "deny", because only a plain path can be granted');
    return { entries: [], globs: paths };
  }
  const mark = base === ":tmpdir" || base === ":slash_tmp" ? ({ isTemporary: true } as const) : {};
  return { entries: paths.map((path) => ({ path, access, ...mark })), globs: [] };
}

function specialFolders({ base, key }: Grant, roots: readonly string[], sources: Sources): readonly string[] {
  switch (base) {
    case ":root":
      return ["/"];
    case ":workspace_roots":
      return roots;
    case ":minimal":
      return MINIMAL_FOLDERS.trim().split(/\s+/).filter(existsSync);
    case ":slash_tmp":
      return ["/tmp"].filter(existsSync);
    case ":tmpdir": {
      const folder = sources.env.TMPDIR;
      return folder && isAbsolute(folder) && existsSync(folder) ? [resolve(folder)] : [];
    }
    default:
      sources.warn(
        `${describeSetting(sources.layers, key)} is ignored. ` +
          "The special paths are :root, :minimal, :workspace_roots, :tmpdir and :slash_tmp.",
      );
      return [];
  }
}
