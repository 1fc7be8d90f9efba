// What the pickers of several front ends offer, as values of config.toml.

export const EFFORTS: readonly string[] = ["low", "medium", "high", "xhigh"];

const workspace = {
  sandbox_mode: "workspace-write",
  approval_policy: "on-request",
  approvals_reviewer: "user",
};

export type PermissionPreset = Readonly<typeof workspace>;

export const PERMISSION_PRESETS = {
  readOnly: { ...workspace, sandbox_mode: "read-only" },
  workspace,
  reviewed: { ...workspace, approvals_reviewer: "auto_review" },
  fullAccess: { ...workspace, sandbox_mode: "danger-full-access", approval_policy: "never" },
} satisfies Record<string, PermissionPreset>;
