import { mayPrompt } from "../protocol/policies.ts";
import type { Denial } from "../sandbox/denial.ts";
import type { GateParts } from "./gate-parts.ts";

const WRITES_GIT_FOLDER = /^writing .*[\\/]\.git([\\/]|$)/;
const ASK = 'If the task needs it, ask with sandbox_permissions "require_escalated" and a justification.';
const DO_WITHOUT = "Nobody can approve more in this run: do without it, or tell the user.";
const ALLOW_COMMITS = "The user can allow commits with sandbox_workspace_write.writable_git = true.";

/** Tells the model what the sandbox withheld, and how to get it. */
export function explainDenial(
  { what }: Denial,
  exitCode: number,
  { config, hasApprover }: Pick<GateParts, "config" | "hasApprover">,
): string {
  const { approvalPolicy, permissions } = config;
  const doubt = exitCode === 0 ? " (if that error is this command's own)" : "";
  const canAsk = hasApprover && permissions.mayLeaveSandbox && mayPrompt(approvalPolicy, "sandbox_approval");
  const needsWritableGit = WRITES_GIT_FOLDER.test(what) && !permissions.writableGit;
  return [
    `Sandbox: ${what} was denied${doubt}.`,
    canAsk ? ASK : DO_WITHOUT,
    ...(needsWritableGit ? [ALLOW_COMMITS] : []),
  ].join(" ");
}
