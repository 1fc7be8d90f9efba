// The approval and sandbox policies that the settings ask for. Their defaults follow the project's trust.
import type { ApprovalPolicy, SandboxPolicy } from "../protocol/policies.ts";
import type { Project } from "./config.ts";
import type { Settings } from "./settings.ts";

export function approvalPolicy({ approval_policy: policy }: Settings, { trust }: Project): ApprovalPolicy {
  if (policy === undefined) return trust === "untrusted" ? "untrusted" : "on-request";
  return policy === "on-failure" ? "on-request" : policy;
}

export function sandboxPolicy(
  settings: Settings,
  { trust }: Project,
  extraRoots: readonly string[],
): SandboxPolicy {
  const options = settings.sandbox_workspace_write ?? {};
  const networkAccess = options.network_access ?? false;
  switch (settings.sandbox_mode ?? (trust === undefined ? "read-only" : "workspace-write")) {
    case "read-only":
      return { type: "readOnly", networkAccess: false };
    case "workspace-write":
      return {
        type: "workspaceWrite",
        writableRoots: [...new Set([...(options.writable_roots ?? []), ...extraRoots])],
        networkAccess,
        excludeSlashTmp: options.exclude_slash_tmp ?? false,
        excludeTmpdirEnvVar: options.exclude_tmpdir_env_var ?? false,
      };
    case "danger-full-access":
      return { type: "dangerFullAccess" };
    case "external-sandbox":
      return { type: "externalSandbox", networkAccess };
  }
}
