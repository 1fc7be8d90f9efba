// What a hook reads on stdin.
import type { FeatureContext, FeatureTurn } from "../../engine/feature.ts";
import type { HookEvent } from "../../protocol/hook-runs.ts";

export function hookInput(
  event: HookEvent,
  fields: object | undefined,
  { threadId, path, config, model }: FeatureContext,
  turn: FeatureTurn | undefined,
): object {
  const hasMode = !/Compact|ModelRequest|SessionEnd/.test(event);
  return {
    session_id: threadId,
    transcript_path: path ?? null,
    cwd: config.cwd,
    hook_event_name: event,
    model: event === "SessionEnd" ? undefined : model.slug,
    turn_id: event === "SessionStart" ? undefined : turn?.id,
    ...(hasMode && { permission_mode: config.approvalPolicy === "never" ? "bypassPermissions" : "default" }),
    ...fields,
  };
}
