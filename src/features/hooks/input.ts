// What a hook reads on stdin.
import type { FeatureContext, FeatureTurn } from "../../engine/feature.ts";
import type { HookEvent } from "../../protocol/hook-runs.ts";
import type { AgentOrigin } from "../../protocol/requests.ts";

export function agentType({ role }: AgentOrigin): string {
  return role ?? "default";
}

export function hookInput(
  event: HookEvent,
  fields: object | undefined,
  { threadId, path, config, model, request: { agent } }: FeatureContext,
  turn: FeatureTurn | undefined,
): object {
  const hasMode = !/Compact|ModelRequest|SessionEnd/.test(event);
  return {
    session_id: agent?.rootThreadId ?? threadId,
    transcript_path: path ?? null,
    cwd: config.cwd,
    hook_event_name: event,
    model: event === "SessionEnd" ? undefined : model.slug,
    turn_id: event === "SessionStart" ? undefined : turn?.id,
    ...(hasMode && { permission_mode: config.approvalPolicy === "never" ? "bypassPermissions" : "default" }),
    ...(agent && { agent_id: threadId, agent_type: agentType(agent) }),
    ...(event === "SubagentStop" && {
      transcript_path: agent?.rootRollout,
      agent_transcript_path: path ?? null,
    }),
    ...fields,
  };
}
