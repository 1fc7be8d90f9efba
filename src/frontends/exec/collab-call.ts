import type { AgentItem } from "../../protocol/extensions/agents.ts";

function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** A call of an agent tool, as `exec --json` spells it. */
export function collabCall({
  tool,
  senderThreadId,
  receiverThreadIds,
  prompt,
  agentsStates,
}: AgentItem): object {
  const states = Object.entries(agentsStates).map(([id, state]) => [
    id,
    { ...state, status: snakeCase(state.status) },
  ]);
  return {
    type: "collab_tool_call",
    tool: snakeCase(tool),
    sender_thread_id: senderThreadId,
    receiver_thread_ids: receiverThreadIds,
    prompt,
    agents_states: Object.fromEntries(states),
  };
}
