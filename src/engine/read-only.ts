import type { Config } from "../config/config.ts";
import { type ApprovalPolicy, mayPrompt } from "../protocol/policies.ts";

type Access = Pick<Config, "sandboxPolicy" | "permissions">;

/** The config with nothing writable, no network and no rule that leaves the sandbox, on any machine. */
export function readOnlyConfig(config: Config): Config {
  return {
    ...config,
    ...readOnlyAccess(config),
    approvalPolicy: withoutEscalation(config.approvalPolicy),
    permissionsOn: (id, machine) => readOnlyAccess(config.permissionsOn(id, machine)),
  };
}

/** What may not be read stays so. */
function readOnlyAccess({ permissions }: Access): Access {
  const { profile } = permissions;
  const entries = profile?.entries.map((entry) =>
    entry.access === "write" ? { ...entry, access: "read" as const } : entry,
  );
  return {
    sandboxPolicy: { type: "readOnly", networkAccess: false },
    permissions: {
      ...permissions,
      profile: profile && entries && { ...profile, entries },
      writableGit: false,
      network: undefined,
      rulesMayLeaveSandbox: false,
      requestPermissionsTool: false,
      additionalPermissions: false,
    },
  };
}

/** Under `untrusted` the user has asked to judge each action, and goes on doing so. */
function withoutEscalation(policy: ApprovalPolicy): ApprovalPolicy {
  if (policy === "never" || policy === "untrusted") return policy;
  return {
    granular: {
      sandbox_approval: false,
      request_permissions: false,
      skill_approval: false,
      rules: mayPrompt(policy, "rules"),
      mcp_elicitations: mayPrompt(policy, "mcp_elicitations"),
    },
  };
}
