import { join } from "node:path";
import { TiroError } from "../base/errors.ts";
import { isInside, realPath } from "../base/paths.ts";
import type { Config, ProcessEnv, ProfileEntry } from "../config/config.ts";
import {
  type Access,
  accessTo,
  type Confinement,
  denyWholly,
  isExplicitlyDenied,
  type PathRule,
  settleRules,
} from "./confinement.ts";
import { asRule, entriesOfMode, rootsAmong, vetEntries } from "./entries.ts";
import { withWritableGit } from "./git/writable-git.ts";
import { formatGlob, parseGlob } from "./glob-pattern.ts";
import { gitFoldersOf, linksAmong, protectedNamesIn } from "./protected-paths.ts";

// The model is sent to these by path, so they stay readable under a denied `/`.
const NEEDED_IN_TIRO_HOME = ["output", "skills"];
const ALSO_READABLE_IN_TIRO_HOME = ["plugins", "memories", "worktrees"];
// Shell snapshots are copies of the user's environment, keys included.
const SECRETS_IN_CODEX_HOME = ["auth.json", ".credentials.json", "secrets", "shell_snapshots"];

export interface ResolvedPolicy {
  /** Undefined when the policy asks for no sandbox. */
  readonly confinement: Confinement | undefined;
  readonly warnings: readonly string[];
}

/** `ownCode` lists the files and folders that Tiro itself runs from. */
export function resolvePolicy(config: Config, env: ProcessEnv, ownCode: readonly string[]): ResolvedPolicy {
  const { permissions, sandboxPolicy } = config;
  const requested = permissions.profile?.entries ?? entriesOfMode(config, env);
  const hasDeniedReads =
    permissions.deniedPaths.length > 0 ||
    permissions.deniedGlobs.length > 0 ||
    requested.some((entry) => entry.access === "deny");
  const asksForNoSandbox =
    sandboxPolicy.type === "dangerFullAccess" || sandboxPolicy.type === "externalSandbox";
  if (asksForNoSandbox && !hasDeniedReads && !permissions.network)
    return { confinement: undefined, warnings: [] };

  const { entries, warnings } = vetEntries(requested, config.homes);
  const confinement: Confinement = {
    ...resolvePaths(entries, config, ownCode),
    deniedGlobs: withRealBases(permissions.deniedGlobs),
    globScanMaxDepth: permissions.globScanMaxDepth,
    hasDeniedReads,
    placeholderCover: join(config.homes.tiro, "placeholder"),
    network: networkOf(config),
    unixSockets: permissions.network?.allowAllUnixSockets ? "all" : "own",
  };
  if (!permissions.writableGit) return { confinement, warnings };

  const readOnly = entries.filter((entry) => entry.access === "read").map((entry) => entry.path);
  const git = withWritableGit(confinement, realPaths(readOnly), env);
  return { confinement: git.confinement, warnings: [...warnings, ...git.warnings] };
}

function networkOf({ permissions, sandboxPolicy }: Config): Confinement["network"] {
  if (permissions.network) return "proxy";
  return sandboxPolicy.type === "dangerFullAccess" || sandboxPolicy.networkAccess ? "open" : "off";
}

function resolvePaths(
  entries: readonly ProfileEntry[],
  config: Config,
  ownCode: readonly string[],
): Pick<Confinement, "rules" | "workspaces" | "links" | "hiddenProtections"> {
  const { homes, permissions } = config;
  const roots = realPaths(rootsAmong(entries));
  const workspaces = realPaths(rootsAmong(entries.filter((entry) => !entry.isTemporary)));
  const openings = withSecretsHidden(settleRules(entries.map(asRule)), config);
  const isHidden = (path: string): boolean => accessTo({ rules: openings }, path) === "deny";

  const loadedFrom = [...roots.flatMap(protectedNamesIn), homes.tiro, homes.codex];
  const ownFiles = [...config.sourceFiles, ...(config.options.secretFiles ?? [])];
  const protections = realPaths([...loadedFrom, ...workspaces.flatMap(gitFoldersOf), ...ownFiles]);
  const readOnly = [
    // Making a path read-only must not reveal it, as a protected name that links into Tiro's home would.
    ...protections.filter((path) => !isHidden(path)),
    ...realPaths(ownCode).filter((path) => !isExplicitlyDenied(openings, path)),
  ];
  const rules = denyWholly(
    settleRules([...openings, ...rulesFor("read", readOnly)]),
    requiredDenials(config),
  );

  const restricted = entries.filter((entry) => entry.access !== "write").map((entry) => entry.path);
  const links = linksAmong([...new Set([...loadedFrom, ...restricted, ...permissions.deniedPaths])]);
  return {
    rules,
    workspaces: workspaces.filter((path) => accessTo({ rules }, path) === "write"),
    links: links.filter(({ path }) => roots.some((root) => isInside(path, root))),
    hiddenProtections: protections.filter(isHidden),
  };
}

function requiredDenials({ permissions }: Config): string[] {
  const paths = realPaths(permissions.deniedPaths);
  if (paths.includes("/")) {
    throw new TiroError("The requirements deny reading /, so no command could run. Deny narrower paths.");
  }
  return paths;
}

/** No entry reaches into the mask over homes and credentials, and the mask's gaps undo no denial. */
function withSecretsHidden(rules: readonly PathRule[], config: Config): PathRule[] {
  const { homes } = config;
  const secretFiles = [...config.secretFiles, ...(config.options.secretFiles ?? [])];
  const inTiroHome = (names: readonly string[]): string[] =>
    realPaths(names.map((name) => join(homes.tiro, name)));
  const secrets = [...SECRETS_IN_CODEX_HOME.map((name) => join(homes.codex, name)), ...secretFiles];
  const denials = rulesFor("deny", [...inTiroHome(["", "auth.json"]), ...realPaths(secrets)]);
  const needed = inTiroHome(NEEDED_IN_TIRO_HOME);
  const gaps = [...needed, ...inTiroHome(ALSO_READABLE_IN_TIRO_HOME)];
  const mask = settleRules([...denials, ...rulesFor("read", gaps)]);

  const staysOpen = (path: string): boolean =>
    needed.includes(path) ? !isExplicitlyDenied(rules, path) : accessTo({ rules }, path) !== "deny";
  return settleRules([
    ...rules.filter(({ path, access }) => access === "deny" || accessTo({ rules: mask }, path) !== "deny"),
    ...denials,
    ...rulesFor("read", gaps.filter(staysOpen)),
  ]);
}

/** Access is judged on real paths, so a glob that starts with a link must also hold where that leads. */
function withRealBases(globs: readonly string[]): string[] {
  const throughLinks = globs.flatMap(parseGlob).flatMap(({ base, parts }) => {
    const real = realPath(base);
    return real === base ? [] : [formatGlob({ base: real, parts })];
  });
  return [...globs, ...throughLinks];
}

function realPaths(paths: readonly string[]): string[] {
  return [...new Set(paths.map((path) => realPath(path)))];
}

function rulesFor(access: Access, paths: readonly string[]): PathRule[] {
  return paths.map((path) => ({ path, access }));
}
