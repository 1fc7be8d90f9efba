import type { Config } from "../../config/config.ts";
import type { Grounds } from "../../protocol/decisions.ts";
import type { ListedTool } from "./listing.ts";
import { type ServerSettings, sourceOf } from "./settings.ts";

/** What the thread is allowed at the moment. */
export interface Standing extends Pick<Config, "approvalPolicy" | "sandboxPolicy"> {
  readonly isPlanning: boolean;
}

/** Why a call of `tool` needs approval, if it does. */
export function needsApproval(
  settings: ServerSettings,
  tool: ListedTool,
  { approvalPolicy, sandboxPolicy, isPlanning }: Standing,
): Grounds | undefined {
  // No sandbox holds a server, and its approval mode was chosen for turns that may write.
  if (isPlanning && !isReadOnly(tool))
    return { reason: "plan mode is on, and its server does not mark it as read-only" };
  const isUnconfined = sandboxPolicy.type === "dangerFullAccess" || sandboxPolicy.type === "externalSandbox";
  // The model's commands can already do anything, unasked.
  if (approvalPolicy === "never" && isUnconfined) return undefined;
  return groundsInSettings(settings, tool);
}

function groundsInSettings(settings: ServerSettings, tool: ListedTool): Grounds | undefined {
  const ownMode = settings.values.tools?.[tool.name]?.approval_mode;
  const mode = ownMode ?? settings.values.default_tools_approval_mode ?? "auto";
  const { destructiveHint, openWorldHint } = tool.annotations ?? {};
  const isHarmless = destructiveHint === false && openWorldHint === false;
  if (mode === "approve" || (mode !== "prompt" && isReadOnly(tool)) || (mode === "auto" && isHarmless))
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

function isReadOnly({ annotations }: ListedTool): boolean {
  return annotations?.readOnlyHint === true && annotations.destructiveHint !== true;
}
