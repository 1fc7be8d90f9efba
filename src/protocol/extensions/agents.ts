export const AGENT_STATUSES = [
  "pendingInit",
  "running",
  "completed",
  "interrupted",
  "errored",
  "shutdown",
] as const;

export interface AgentState {
  readonly status: (typeof AGENT_STATUSES)[number] | "notFound";
  /** Its answer, its error, or why it was interrupted. */
  readonly message: string | null;
}

export interface AgentSummary {
  /** `readThread` gives its transcript, unless the root is ephemeral. */
  readonly threadId: string;
  /** Such as `/root/tests`. It never changes. */
  readonly path: string;
  readonly nickname: string;
  readonly role: string | null;
  /** Null if it is the root's. */
  readonly model: string | null;
  readonly worktree: string | null;
  readonly state: AgentState;
  /** While it runs, what it last began: text from a model. */
  readonly activity: string | null;
}

export const AGENT_TOOLS = [
  "spawnAgent",
  "sendInput",
  "resumeAgent",
  "wait",
  "closeAgent",
  "sendMessage",
  "followupTask",
  "interruptAgent",
] as const;

/** A call by which one agent acts on others. */
export interface AgentItem {
  readonly type: "collabAgentToolCall";
  readonly id: string;
  readonly tool: (typeof AGENT_TOOLS)[number];
  readonly status: "inProgress" | "completed" | "failed";
  readonly senderThreadId: string;
  readonly receiverThreadIds: readonly string[];
  /** The receivers' paths. */
  readonly receiverPaths: readonly string[];
  readonly prompt: string | null;
  /** By thread id, once the call has ended. */
  readonly agentsStates: Readonly<Record<string, AgentState>>;
}

/** The root tells of every agent in its tree, also between turns. */
export interface AgentEvent {
  readonly type: "agentUpdated";
  readonly agent: AgentSummary;
}

export interface AgentThreadRequests {
  /** Each parent comes before its children. */
  listAgents: { params: object; result: AgentSummary[] };
}
