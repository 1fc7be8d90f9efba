import type { Config } from "../config/config.ts";
import type { PermissionTexts } from "../model/catalog/catalog.ts";
import { mayPrompt, SANDBOX_MODES } from "../protocol/policies.ts";
import { type Confinement, PROTECTED_NAMES, writableRoots } from "../sandbox/confinement.ts";
import { withoutClosingTag } from "./frames.ts";
import { type Section, taggedSection } from "./sections.ts";

const TAG = "permissions instructions";
/** For the writable and the denied paths together. */
const MAX_PATH_BYTES = 32 * 1024;
const MAX_PREFIX_BYTES = 8 * 1024;

const NETWORK_LINES: Readonly<Record<Confinement["network"], string>> = {
  off: "The network is off, but your commands can reach each other's servers on localhost.",
  proxy: "The network is reachable only through the proxy in HTTPS_PROXY, which lets approved hosts through.",
  open: "The network is on.",
};

const FORCED_REMOVAL = "`rm -f` is refused; use `rm` without it.";

const SANDBOX_TEXT_NAMES = {
  readOnly: "read_only",
  workspaceWrite: "workspace_write",
  dangerFullAccess: "danger_full_access",
  externalSandbox: "danger_full_access",
} as const;

/** What holds in one environment. */
export interface Standing {
  readonly config: Config;
  readonly environment: { readonly id: string };
  readonly confinement: Confinement | undefined;
  /** Whether a user or a reviewer is there to answer. */
  readonly hasApprover: boolean;
  readonly allowedPrefixes: readonly string[];
}

export function permissionsSection(
  { instructions }: Config,
  standings: readonly Standing[],
  texts: PermissionTexts = {},
): Section {
  const blocks = standings.map((standing) => {
    const heading = standings.length > 1 ? [`In the environment ${standing.environment.id}:`] : [];
    return [...heading, ...linesOf(standing, texts)].join("\n");
  });
  const body = instructions.includePermissions ? blocks.join("\n\n") : undefined;
  return taggedSection("developer", TAG, body);
}

/** A catalog can reword the mode and the advice on approvals. The facts are always told, since it cannot know them. */
function linesOf(standing: Standing, texts: PermissionTexts): string[] {
  const { config, confinement, allowedPrefixes } = standing;
  return [
    ...(catalogLines(sandboxText(standing, texts)) ?? [
      `Sandbox: ${SANDBOX_MODES[config.sandboxPolicy.type]}.`,
    ]),
    ...(confinement ? confinedLines(config, confinement) : unconfinedLines(config)),
    ...(catalogLines(approvalText(standing, texts)) ?? approvalLines(standing)),
    ...(approvalCase(standing) === "never" ? [FORCED_REMOVAL] : []),
    ...(allowedPrefixes.length > 0 ? [allowedPrefixesLine(allowedPrefixes)] : []),
  ];
}

function catalogLines(text: string | undefined): string[] | undefined {
  if (text === undefined) return undefined;
  return text.trim() === "" ? [] : [withoutClosingTag(TAG, text.trim())];
}

function sandboxText({ config, confinement }: Standing, { sandbox }: PermissionTexts): string | undefined {
  const isOnline = confinement ? confinement.network !== "off" : !isHeldOffline(config);
  const text = sandbox?.[SANDBOX_TEXT_NAMES[config.sandboxPolicy.type]];
  return text?.replaceAll("{{ network_access }}", isOnline ? "enabled" : "restricted");
}

/** Where nobody can approve, the policy is in effect `never`. */
function approvalCase({
  config: { approvalPolicy },
  hasApprover,
}: Standing): "untrusted" | "never" | "onRequest" {
  if (approvalPolicy === "untrusted") return "untrusted";
  return hasApprover && mayPrompt(approvalPolicy, "sandbox_approval") ? "onRequest" : "never";
}

function approvalText(standing: Standing, { approvals }: PermissionTexts): string | undefined {
  const { approvalPolicy, permissions } = standing.config;
  // No text of a catalog's fits a granular policy.
  if (typeof approvalPolicy !== "string") return undefined;
  switch (approvalCase(standing)) {
    case "untrusted":
      return standing.hasApprover ? approvals?.unless_trusted : undefined;
    case "never":
      return approvals?.never;
    case "onRequest":
      return permissions.reviewer === "auto_review"
        ? approvals?.on_request_auto_review
        : approvals?.on_request;
  }
}

export function allowedPrefixesLine(prefixes: readonly string[]): string {
  const quoted = prefixes.map((prefix) => `\`${prefix}\``);
  return `Plain commands that start with these words need no approval (no redirection, variable or glob): ${listOf(quoted, MAX_PREFIX_BYTES)}.`;
}

function confinedLines({ permissions }: Config, confinement: Confinement): string[] {
  const roots = writableRoots(confinement).filter((root) => !root.includes("/.git/"));
  const deniedEntries = permissions.profile?.entries.filter(({ access }) => access === "deny") ?? [];
  const denied = [
    ...deniedEntries.map(({ path }) => path),
    ...permissions.deniedPaths,
    ...permissions.deniedGlobs,
  ];
  // Each list has half of the room, and what the other leaves of its half.
  const roomBeside = (other: readonly string[]): number =>
    MAX_PATH_BYTES - Math.min(Buffer.byteLength(other.join(", ")), MAX_PATH_BYTES / 2);
  const git = permissions.writableGit
    ? "git can commit, but not change its config or hooks"
    : "git can read but not stage or commit";
  const writing =
    roots.length === 0
      ? ["Commands and patches can read files, but cannot write any."]
      : [
          `Commands and patches can read files, and can write only in: ${listOf(roots, roomBeside(denied))}.`,
          `There, ${PROTECTED_NAMES.join(", ")} are protected (and show as empty folders if absent); ${git}.`,
        ];
  return [
    ...writing,
    ...(denied.length > 0
      ? [`These cannot be read, and no approval changes that: ${listOf(denied, roomBeside(roots))}.`]
      : []),
    NETWORK_LINES[confinement.network],
    "Background jobs end with their command: give a server a command of its own.",
  ];
}

function isHeldOffline({ sandboxPolicy }: Config): boolean {
  return sandboxPolicy.type === "externalSandbox" && !sandboxPolicy.networkAccess;
}

function unconfinedLines(config: Config): string[] {
  return [
    `Tiro does not restrict what commands read or write. The network is ${isHeldOffline(config) ? "off" : "on"}.`,
  ];
}

function approvalLines(standing: Standing): string[] {
  const { config, confinement, hasApprover } = standing;
  const approvals = approvalCase(standing);
  if (approvals === "untrusted") {
    const fate = hasApprover
      ? "is shown to the user first"
      : "needs approval, and nobody is there to give it";
    return [`Each command and patch that no rule allows ${fate}.`];
  }
  if (!confinement) return [];
  if (approvals === "never") {
    return [
      "Nobody will approve leaving the sandbox, so do not ask. Work within it, and say what it kept you from doing.",
    ];
  }
  const approver = config.permissions.reviewer === "auto_review" ? "an automatic reviewer" : "the user";
  return [
    `If the sandbox blocks a command that the task needs, run it again with sandbox_permissions "require_escalated" and a one-sentence justification; ${approver} decides. After a refusal, do not reach the same effect another way.`,
  ];
}

function listOf(items: readonly string[], maxBytes: number): string {
  let bytes = 0;
  const shown = items.filter((item) => {
    bytes += Buffer.byteLength(item) + 2;
    return bytes <= maxBytes;
  });
  return [...shown, ...(shown.length < items.length ? [`and ${items.length - shown.length} more`] : [])].join(
    ", ",
  );
}
