// The machine's requirements in Codex's shape. Of two files, the later one is shown.
import type { Requirements } from "../../../config/requirements.ts";
import { valueAt } from "../../../config/toml.ts";

export function codexRequirements(files: readonly Requirements[]): object {
  const all = files.map(({ values }) => values);
  const written = (...path: string[]): unknown =>
    files.map(({ layer }) => valueAt(layer.table, path)).findLast((value) => value !== undefined);
  const forNewThreads = (key: string): unknown => written("models", "new_thread", key) ?? null;
  const newThread = {
    model: forNewThreads("model"),
    modelReasoningEffort: forNewThreads("model_reasoning_effort"),
    serviceTier: forNewThreads("service_tier"),
  };
  const last = <Key extends keyof Requirements["values"]>(key: Key): unknown =>
    all.findLast((values) => values[key] !== undefined)?.[key] ?? null;
  return {
    allowedApprovalPolicies: last("allowed_approval_policies"),
    allowedApprovalsReviewers: last("allowed_approvals_reviewers"),
    allowedSandboxModes: last("allowed_sandbox_modes"),
    allowedPermissionProfiles: last("allowed_permission_profiles"),
    defaultPermissions: last("default_permissions"),
    featureRequirements: last("features"),
    enforceResidency: last("enforce_residency") || null,
    allowedLoginMethods: written("allowed_login_methods") ?? null,
    allowLocal: written("allow_local"),
    models: written("models", "new_thread") ? { newThread } : null,
  };
}
