// The port's data as it crosses a connection. What restricts a command is read strictly: a restriction that one
// end does not know must not be dropped unseen.
import * as v from "valibot";
import type { Machine, ManagedNetwork } from "../../config/config.ts";
import type { Permissions } from "../../protocol/approvals.ts";
import type { SandboxPolicy } from "../../protocol/policies.ts";
import type { Confinement } from "../../sandbox/confinement.ts";
import type { Destination, HostLists, HostRuling } from "../../sandbox/proxy/proxy-policy.ts";
import type { FileEdit } from "../environment.ts";

export type Schema<Type> = v.GenericSchema<unknown, Type>;

const MAX_REMARK_LENGTH = 4000;
const MAX_REMARKS = 100;

export const text = v.string();
/** Words that the other end may have shown or stored here, so that their length is not its to choose. */
export const remark: Schema<string> = v.pipe(
  text,
  v.transform((words) =>
    words.length > MAX_REMARK_LENGTH ? `${words.slice(0, MAX_REMARK_LENGTH)}…` : words,
  ),
);
export const remarks: Schema<readonly string[]> = v.pipe(
  v.array(remark),
  v.transform((all) =>
    all.length > MAX_REMARKS
      ? [...all.slice(0, MAX_REMARKS), `${all.length - MAX_REMARKS} more are left out.`]
      : all,
  ),
);
export const path = v.pipe(text, v.startsWith("/", "expected an absolute path"));
export const flag = v.boolean();
export const bytes: Schema<Buffer> = v.pipe(
  text,
  v.transform((encoded) => Buffer.from(encoded, "base64")),
);

export function list<Item>(item: Schema<Item>): Schema<readonly Item[]> {
  return v.array(item);
}

/** JSON leaves an undefined value out. This puts it back. */
export function maybe<Type>(schema: Schema<Type>) {
  return v.optional(schema, () => undefined);
}

const access = v.picklist(["read", "write", "deny"]);

export const ConfinementSchema: Schema<Confinement> = v.strictObject({
  rules: list(v.strictObject({ path, access })),
  workspaces: list(path),
  links: list(v.strictObject({ path, target: text })),
  placeholderCover: v.optional(path),
  hiddenProtections: v.optional(list(path)),
  repositories: v.optional(
    list(
      v.strictObject({
        workTree: path,
        gitDir: path,
        commonDir: path,
        program: path,
        head: text,
        placeholders: list(v.strictObject({ path, content: v.optional(text) })),
        trustedLines: list(text),
      }),
    ),
  ),
  deniedGlobs: list(text),
  globScanMaxDepth: maybe(v.number()),
  hasDeniedReads: flag,
  network: v.picklist(["off", "proxy", "open"]),
  unixSockets: v.picklist(["own", "masked", "all"]),
});

export const SandboxPolicySchema: Schema<SandboxPolicy> = v.variant("type", [
  v.strictObject({ type: v.literal("readOnly"), networkAccess: flag }),
  v.strictObject({
    type: v.literal("workspaceWrite"),
    writableRoots: list(path),
    networkAccess: flag,
    excludeSlashTmp: flag,
    excludeTmpdirEnvVar: flag,
  }),
  v.strictObject({ type: v.literal("dangerFullAccess") }),
  v.strictObject({ type: v.literal("externalSandbox"), networkAccess: flag }),
]);

const hosts = list(v.object({ pattern: text, source: text }));
const networkEntries = {
  allowed: hosts,
  denied: hosts,
  allowLocalBinding: flag,
  mode: v.picklist(["full", "limited"]),
  allowUpstreamProxy: flag,
  socks5: flag,
  mayAsk: flag,
  allowAllUnixSockets: flag,
};
const NetworkSchema: Schema<ManagedNetwork> = v.strictObject(networkEntries);

export const HostListsSchema: Schema<HostLists> = v.strictObject({
  ...networkEntries,
  prompted: v.optional(hosts),
});

/** The part of a config's permissions that a confinement is resolved from. */
export const PathPermissionsSchema = v.strictObject({
  profile: maybe(
    v.strictObject({
      name: text,
      entries: list(v.strictObject({ path, access, isTemporary: v.optional(v.literal(true)) })),
    }),
  ),
  deniedPaths: list(path),
  deniedGlobs: list(text),
  globScanMaxDepth: maybe(v.number()),
  writableGit: flag,
  network: maybe(NetworkSchema),
});

export const PermissionsSchema: Schema<Permissions> = v.object({
  write: list(path),
  read: list(path),
  network: flag,
  unixSockets: flag,
});

export const MachineSchema: Schema<Machine> = v.object({
  platform: text,
  shell: text,
  userHome: path,
  temporaryFolder: maybe(text),
  cwd: path,
  homes: v.object({ tiro: path, codex: path }),
  project: v.object({
    root: path,
    isGitRepository: flag,
    trust: maybe(v.picklist(["trusted", "untrusted"])),
  }),
});

export const FileEditSchema: Schema<FileEdit> = v.variant("type", [
  v.object({ type: v.literal("write"), path, before: maybe(bytes), bytes, mode: maybe(v.number()) }),
  v.object({ type: v.literal("link"), path, target: text }),
  v.object({ type: v.literal("remove"), path }),
]);

export const DestinationSchema: Schema<Destination> = v.object({
  host: remark,
  port: v.number(),
  protocol: v.picklist(["http", "https", "socks5"]),
});

export const HostRulingSchema: Schema<HostRuling> = v.object({
  isAllowed: flag,
  reason: remark,
  source: v.optional(remark),
});
