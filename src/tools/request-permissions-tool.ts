import * as v from "valibot";
import { NO_PERMISSIONS, type Permissions } from "../protocol/approvals.ts";
import { functionTool, optional } from "./function-tool.ts";
import { RequestedPermissions, resolvePermissions } from "./requested-permissions.ts";
import type { GatedPlan, Tool } from "./tool.ts";

export const requestPermissionsTool: Tool = {
  namespace: "permissions",
  ...functionTool({
    name: "request_permissions",
    description:
      "Asks the user to widen the sandbox for your later commands and patches. Ask for the least that the task needs. Returns what was granted, and for how long.",
    input: v.object({
      permissions: RequestedPermissions,
      reason: optional(v.string(), "Why the task needs it."),
    }),
    isExclusive: () => true,

    async plan(input, context, callId): Promise<GatedPlan> {
      const permissions = await resolvePermissions(input.permissions, context.cwd, context);
      return {
        effect: { type: "permissions", permissions, justification: input.reason },
        itemId: callId,
        refusal: () => grantText(NO_PERMISSIONS, "turn"),
        run: async ({ scope }) => ({
          output: grantText(permissions, scope === "thread" ? "session" : "turn"),
        }),
      };
    },
  }),
};

function grantText({ read, write, network }: Permissions, scope: "turn" | "session"): string {
  const file_system = read.length + write.length > 0 ? { read, write } : null;
  return JSON.stringify({ permissions: { network: network ? { enabled: true } : null, file_system }, scope });
}
