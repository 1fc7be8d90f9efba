import type { ThreadParts } from "./thread-parts.ts";

/** Has the model's server prepare for the first request while the user is still writing. No history is sent. */
export async function warmUp({
  threadId,
  request,
  instructions,
  settings,
  toolbox,
}: ThreadParts): Promise<void> {
  const { current } = settings;
  if (!current.model.warmUp || !request.isAttended || request.agent) return;
  // Tools that cannot be gathered fail the first turn, which says why.
  const tools = await toolbox.forStep(current, undefined).catch(() => undefined);
  if (tools) current.model.warmUp({ threadId, instructions, history: [], tools: tools.specs });
}
