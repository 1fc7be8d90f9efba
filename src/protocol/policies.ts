/** What the operating system lets a command do. Paths are absolute. */
export type SandboxPolicy =
  | { readonly type: "readOnly"; readonly networkAccess: boolean }
  | {
      readonly type: "workspaceWrite";
      /** Writable besides the working folder and the temporary folders. */
      readonly writableRoots: readonly string[];
      readonly networkAccess: boolean;
      readonly excludeSlashTmp: boolean;
      readonly excludeTmpdirEnvVar: boolean;
    }
  | { readonly type: "dangerFullAccess" }
  /** Tiro itself runs confined, so it adds no sandbox of its own. */
  | { readonly type: "externalSandbox"; readonly networkAccess: boolean };

/** The name of each policy in config files, flags and prompts. */
export const SANDBOX_MODES = {
  readOnly: "read-only",
  workspaceWrite: "workspace-write",
  dangerFullAccess: "danger-full-access",
  externalSandbox: "external-sandbox",
} as const satisfies Record<SandboxPolicy["type"], string>;

/** Which kinds of prompt may reach an approver. One that is off becomes a refusal. */
export interface GranularApprovals {
  readonly sandbox_approval: boolean;
  readonly rules: boolean;
  readonly mcp_elicitations: boolean;
  readonly request_permissions: boolean;
  readonly skill_approval: boolean;
}

/** When to ask. It is independent of the sandbox policy. */
export type ApprovalPolicy = "untrusted" | "on-request" | "never" | { readonly granular: GranularApprovals };

export type PromptKind = keyof GranularApprovals;

/** Whether the policy lets this kind of prompt reach an approver. */
export function mayPrompt(policy: ApprovalPolicy, kind: PromptKind): boolean {
  return typeof policy === "string" ? policy !== "never" : policy.granular[kind];
}
