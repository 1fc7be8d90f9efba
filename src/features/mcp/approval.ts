import type { Config } from "../../config/config.ts";
import type { Grounds } from "../../protocol/decisions.ts";
import type { ListedTool } from "./listing.ts";
import { type ServerSettings, sourceOf } from "./settings.ts";

/** Why a call of `tool` needs approval, if it does. */
export function needsApproval(
  settings: ServerSettings,
  tool: ListedTool,
  config: Config,
): Grounds | undefined {
  const { approvalPolicy, sandboxPolicy } = config;
  const isUnconfined = sandboxPolicy.type === "dangerFullAccess" || sandboxPolicy.type === "externalSandbox";
  // The model's commands can already do anything, unasked.
  if (approvalPolicy === "never" && isUnconfined) return undefined;

  const ownMode = settings.values.tools?.[tool.name]?.approval_mode;
  const mode = ownMode ?? settings.values.default_tools_approval_mode ?? "auto";
  const { readOnlyHint, destructiveHint, openWorldHint } = tool.annotations ?? {};
  const isReadOnly = readOnlyHint === true && destructiveHint !== true;
  const isHarmless = destructiveHint === false && openWorldHint === false;
  if (mode === "approve" || (mode !== "prompt" && isReadOnly) || (mode === "auto" && isHarmless))
    return undefined;

  const source = sourceOf(
    settings,
    ownMode ? ["tools", tool.name, "approval_mode"] : ["default_tools_approval_mode"],
  );
  if (mode === "prompt") return { reason: 'its approval mode is "prompt"', source };
  const reason =
    destructiveHint === true
      ? "its server marks it as destructive"
      : "its server does not mark it as read-only";
  return { reason, source: source ?? `mcp_servers.${settings.name}.default_tools_approval_mode` };
}
