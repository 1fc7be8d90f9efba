// A confinement as a Seatbelt profile, in which the last rule that matches wins.
import { dirname } from "node:path";
import { ancestors } from "../../base/paths.ts";
import { type Access, accessTo, type Confinement } from "../confinement.ts";
import { socketWorkspaces } from "../socket-workspaces.ts";
import { BASE_PROFILE, CERTIFICATES, DEVICES, OPEN_NETWORK } from "./base-profile.ts";
import { globExpressions } from "./glob-expression.ts";

export interface Profile {
  readonly text: string;
  /** Every path is one of these, so that no file name can become part of the text. */
  readonly parameters: ReadonlyMap<string, string>;
}

/** Returns a filter such as `(subpath (param "P1"))`. */
type Filter = (kind: "subpath" | "literal" | "regex", value: string) => string;

const RULES: Readonly<Record<Access, readonly string[]>> = {
  write: ["allow file-read* file-write*"],
  read: ["allow file-read*", "deny file-write*"],
  deny: ["deny file-read* file-write*"],
};

export function seatbeltProfile(confinement: Confinement, proxyPort: number | undefined): Profile {
  const names = new Map<string, string>();
  const filter: Filter = (kind, value) => {
    if (!names.has(value)) names.set(value, `P${names.size}`);
    return `(${kind} (param "${names.get(value)}"))`;
  };
  const lines = [
    BASE_PROFILE,
    ...fileRules(confinement, filter),
    ...pins(confinement, filter),
    DEVICES,
    ...networkRules(confinement, proxyPort),
    ...socketRules(confinement, filter),
  ];
  return { text: lines.join("\n"), parameters: new Map([...names].map(([value, name]) => [name, value])) };
}

function fileRules({ rules, links, deniedGlobs }: Confinement, filter: Filter): string[] {
  const shown = rules.filter((rule) => rule.access !== "deny").map((rule) => rule.path);
  const waysThrough = foldersAbove(shown, (folder) => accessTo({ rules }, folder) === "deny");
  // These links lead into /private, and the loader reads the root folder itself.
  const isRootHidden = accessTo({ rules }, "/") === "deny";
  const systemEntries = isRootHidden ? ["/", "/etc", "/tmp", "/var"] : [];
  return [
    "(allow file-read*)",
    ...rules.flatMap(({ path, access }) =>
      RULES[access].map((rule) => `(${rule} ${filter("subpath", path)})`),
    ),
    ...waysThrough.map((folder) => `(allow file-read-metadata ${filter("literal", folder)})`),
    ...systemEntries.map((path) => `(allow file-read* ${filter("literal", path)})`),
    ...links.map(({ path }) => `(deny file-write* ${filter("literal", path)})`),
    ...deniedGlobs
      .flatMap(globExpressions)
      .map((regex) => `(deny file-read* file-write* ${filter("regex", regex)})`),
  ];
}

/** Rules go by path, so renaming a folder would carry what lies in it out from under its rule. */
function pins({ rules, links }: Confinement, filter: Filter): string[] {
  const guarded = [...rules.filter((rule) => rule.access !== "write"), ...links].map(({ path }) => path);
  const movable = foldersAbove(guarded, (folder) => accessTo({ rules }, folder) === "write");
  return movable.map((folder) => `(deny file-write-unlink ${filter("literal", folder)})`);
}

function foldersAbove(paths: readonly string[], isWanted: (folder: string) => boolean): string[] {
  return [...new Set(paths.flatMap((path) => ancestors(dirname(path))))].filter(isWanted);
}

function networkRules({ network }: Confinement, proxyPort: number | undefined): string[] {
  if (network === "open") return [OPEN_NETWORK, CERTIFICATES];
  if (network === "off" || proxyPort === undefined) return [];
  return [`(allow network-outbound (remote ip "localhost:${proxyPort}"))`, CERTIFICATES];
}

/** macOS has no list of the sockets that exist, so `masked` allows no more than `own`. */
function socketRules(confinement: Confinement, filter: Filter): string[] {
  const folders = confinement.unixSockets === "all" ? ["/"] : socketWorkspaces(confinement);
  return [
    "(allow system-socket (socket-domain AF_UNIX))",
    ...folders.flatMap((folder) => [
      `(allow network-bind network-inbound (local unix-socket ${filter("subpath", folder)}))`,
      `(allow network-outbound (remote unix-socket ${filter("subpath", folder)}))`,
    ]),
  ];
}
