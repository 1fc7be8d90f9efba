// How front ends word sub-agents. The text may come from a model, so they make it safe to show.
import type { AgentItem, AgentState, AgentSummary } from "./agents.ts";

const VERBS: Readonly<Record<AgentItem["tool"], string>> = {
  spawnAgent: "Start",
  sendInput: "Instruct",
  resumeAgent: "Resume",
  wait: "Wait for",
  closeAgent: "Close",
  sendMessage: "Write to",
  followupTask: "Instruct",
  interruptAgent: "Interrupt",
};

const STATUS_WORDS: Readonly<Record<AgentState["status"], string>> = {
  pendingInit: "starting",
  running: "running",
  completed: "done",
  interrupted: "interrupted",
  errored: "failed",
  shutdown: "closed",
  notFound: "not found",
};

export function agentCallTitle({ tool, receiverPaths }: AgentItem): string {
  return `${VERBS[tool]} ${receiverPaths.join(", ") || (tool === "wait" ? "agents" : "an agent")}`;
}

export function isAtWork({ state }: Pick<AgentSummary, "state">): boolean {
  return state.status === "running" || state.status === "pendingInit";
}

/** Such as `/root/tests (reviewer): running, npm test`. */
export function agentLine({ path, role, model, state, activity }: AgentSummary): string {
  const traits = [role, model].filter(Boolean).join(", ");
  const [detail] = (activity ?? state.message ?? "").trim().split("\n", 1);
  return `${path}${traits && ` (${traits})`}: ${STATUS_WORDS[state.status]}${detail ? `, ${detail.slice(0, 200)}` : ""}`;
}
