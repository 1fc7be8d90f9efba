import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import type { Grant } from "../permissions/effect.ts";
import { NO_PERMISSIONS, type Permissions } from "../protocol/approvals.ts";
import { functionTool, optional } from "./function-tool.ts";
import { RequestedPermissions, resolvePermissions } from "./requested-permissions.ts";
import { type GatedPlan, type Tool, type ToolContext, ToolError } from "./tool.ts";

const NOTHING: Grant = { permissions: NO_PERMISSIONS, scope: "turn" };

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
      if (isDeepStrictEqual(permissions, NO_PERMISSIONS))
        throw new ToolError("request_permissions failed: name a path, or the network");
      return {
        effect: { type: "permissions", permissions, justification: input.reason },
        itemId: callId,
        refusal: (reason, wasDeclined) => [grantText(NOTHING), ...(wasDeclined ? [reason] : [])].join("\n"),
        async run({ grant = NOTHING }) {
          const notes = await missingPathNotes(grant.permissions, context);
          return { output: [grantText(grant), ...notes].join("\n") };
        },
      };
    },
  }),
};

function grantText({ permissions: { read, write, network }, scope, isStrict }: Grant): string {
  const lists = Object.entries({ read, write }).filter(([, paths]) => paths.length > 0);
  const file_system = lists.length > 0 ? Object.fromEntries(lists) : null;
  return JSON.stringify({
    permissions: { network: network ? { enabled: true } : null, file_system },
    scope: scope === "thread" ? "session" : "turn",
    strict_auto_review: isStrict,
  });
}

async function missingPathNotes({ write }: Permissions, { environment }: ToolContext): Promise<string[]> {
  const notes: string[] = [];
  for (const path of write) {
    if (await environment.files.exists(path)) continue;
    notes.push(
      `${path} does not exist, so only a patch can make it. For a command, ask for a folder that exists.`,
    );
  }
  return notes;
}
