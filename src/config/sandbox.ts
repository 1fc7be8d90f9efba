// What commands may read, write and reach: a sandbox mode or a permission profile, held to the requirements.
import type { SandboxPolicy } from "../protocol/policies.ts";
import type { ManagedNetwork, PermissionProfile, ProfileEntry } from "./config.ts";
import { brokenLimit, enforce, type Limit, type SandboxMode } from "./limits.ts";
import { featureTables, managedNetwork, needsProxy } from "./network.ts";
import { type ResolvedProfile, resolveProfile, settleEntries } from "./permission-profile.ts";
import { FULL_ACCESS_PROFILE, type SandboxRequest } from "./sandbox-request.ts";
import type { Settings } from "./settings.ts";
import type { Sources } from "./sources.ts";

export interface Sandbox {
  readonly policy: SandboxPolicy;
  readonly profile?: PermissionProfile;
  readonly network?: ManagedNetwork | undefined;
  readonly deniedGlobs?: readonly string[] | undefined;
  readonly globScanMaxDepth?: number | undefined;
}

type WorkspaceOptions = NonNullable<Settings["sandbox_workspace_write"]>;

export function chooseSandbox(
  request: SandboxRequest,
  limits: readonly Limit<SandboxMode>[],
  extraRoots: readonly string[],
  sources: Sources,
): Sandbox {
  const named = request.profile;
  const profile =
    named === undefined || named.value === FULL_ACCESS_PROFILE
      ? undefined
      : resolveProfile(named.value, named.place ?? (() => "The requirements' list"), extraRoots, sources);
  const options = (request.isFixed ? undefined : sources.settings.sandbox_workspace_write) ?? {};
  const writableRoots = [...new Set([...(options.writable_roots ?? []), ...extraRoots])];

  // A workspace that is the whole disk is full access by another name.
  const countsAs = (mode: SandboxMode): SandboxMode =>
    mode === "workspace-write" && [sources.cwd, ...writableRoots].includes("/") ? "danger-full-access" : mode;
  const ruling = request.mode === undefined ? profile : undefined;
  const asked = request.mode?.value ?? (profile ? modeOf(profile.entries) : "danger-full-access");
  const judged = ruling ? asked : countsAs(asked);
  if (brokenLimit(judged, limits) === undefined) {
    return ruling ? fromProfile(ruling, sources) : fromMode(asked, options, writableRoots, profile, sources);
  }

  const open = limits.map((limit) => ({
    ...limit,
    allowed: limit.allowed.filter((mode) => countsAs(mode) === mode),
  }));
  const mode = enforce({ value: judged, place: (request.mode ?? named)?.place }, open, sources.warn);
  return fromMode(mode, options, writableRoots, profile, sources);
}

function modeOf(entries: readonly ProfileEntry[]): SandboxMode {
  const writable = entries.filter(({ access }) => access === "write");
  if (writable.some(({ path }) => path === "/")) return "danger-full-access";
  return writable.length > 0 ? "workspace-write" : "read-only";
}

function hidesFiles({ entries, deniedGlobs }: ResolvedProfile): boolean {
  return deniedGlobs.length > 0 || entries.some(({ access }) => access === "deny");
}

function fromProfile(profile: ResolvedProfile, sources: Sources): Sandbox {
  const { name, entries, deniedGlobs, globScanMaxDepth, networkTables } = profile;
  const enabled = networkTables.map(({ values }) => values.enabled).findLast((on) => on !== undefined);
  const isOnline = enabled ?? networkTables.some(needsProxy);
  const network = isOnline ? managedNetwork(networkTables, sources) : undefined;
  const policy = summarise(profile, isOnline && network === undefined, sources);
  return { policy, profile: { name, entries }, network, deniedGlobs, globScanMaxDepth };
}

/** Full access means no sandbox, so a profile sums up to it only if nothing is left to enforce. */
function summarise(profile: ResolvedProfile, networkAccess: boolean, { cwd, env }: Sources): SandboxPolicy {
  const writable = profile.entries.filter(({ access }) => access === "write");
  if (writable.length === 0) return { type: "readOnly", networkAccess };
  if (networkAccess && writable.length === profile.entries.length && !hidesFiles(profile)) {
    return { type: "dangerFullAccess" };
  }
  const temporary = writable.filter(({ isTemporary }) => isTemporary).map(({ path }) => path);
  return {
    type: "workspaceWrite",
    writableRoots: writable
      .filter(({ path, isTemporary }) => !isTemporary && path !== cwd)
      .map(({ path }) => path),
    networkAccess,
    excludeSlashTmp: !temporary.includes("/tmp"),
    excludeTmpdirEnvVar: !temporary.some((path) => path !== "/tmp" || path === env.TMPDIR),
  };
}

/** The mode says what is writable and whether there is a network. What `replaced` restricts stays restricted. */
function fromMode(
  mode: SandboxMode,
  options: WorkspaceOptions,
  writableRoots: readonly string[],
  replaced: ResolvedProfile | undefined,
  sources: Sources,
): Sandbox {
  const isOnline = options.network_access ?? false;
  if (mode === "danger-full-access" || mode === "external-sandbox") {
    warnOfLostRestrictions(mode, replaced, sources);
    const isExternal = mode === "external-sandbox";
    return {
      policy: isExternal
        ? { type: "externalSandbox", networkAccess: isOnline }
        : { type: "dangerFullAccess" },
    };
  }

  const mayWrite = mode === "workspace-write";
  const network = mayWrite && isOnline ? managedNetwork(replaced?.networkTables ?? [], sources) : undefined;
  const policy: SandboxPolicy = mayWrite
    ? {
        type: "workspaceWrite",
        writableRoots,
        networkAccess: isOnline && network === undefined,
        excludeSlashTmp: options.exclude_slash_tmp ?? false,
        excludeTmpdirEnvVar: options.exclude_tmpdir_env_var ?? false,
      }
    : { type: "readOnly", networkAccess: false };
  if (replaced === undefined || !hidesFiles(replaced)) return { policy, network };

  const { name, deniedGlobs, globScanMaxDepth } = replaced;
  const reads = replaced.entries.map(({ path, access }): ProfileEntry => {
    return { path, access: access === "deny" ? "deny" : "read" };
  });
  const entries = settleEntries([...reads, ...writableEntries(policy, sources)]);
  return { policy, profile: { name, entries }, network, deniedGlobs, globScanMaxDepth };
}

function writableEntries(policy: SandboxPolicy, sources: Sources): ProfileEntry[] {
  if (policy.type !== "workspaceWrite") return [];
  const { entries } = resolveProfile(":workspace", () => "", policy.writableRoots, sources);
  const isExcluded = ({ path, isTemporary }: ProfileEntry): boolean =>
    isTemporary === true && (path === "/tmp" ? policy.excludeSlashTmp : policy.excludeTmpdirEnvVar);
  return entries.filter((entry) => entry.access === "write" && !isExcluded(entry));
}

function warnOfLostRestrictions(
  mode: SandboxMode,
  replaced: ResolvedProfile | undefined,
  sources: Sources,
): void {
  const lost = [
    ...(replaced && hidesFiles(replaced) ? [`the denied reads of the profile "${replaced.name}"`] : []),
    ...([...(replaced?.networkTables ?? []), ...featureTables(sources)].some(needsProxy)
      ? ["the host lists"]
      : []),
  ];
  if (lost.length === 0) return;
  sources.warn(`${mode} runs commands without Tiro's sandbox, so ${lost.join(" and ")} do not apply.`);
}
