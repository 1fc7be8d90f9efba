export type AgentRequests = Record<never, never>;
export type AgentThreadRequests = Record<never, never>;
export type AgentItem = never;
export type AgentEvent = never;
