export type McpRequests = Record<never, never>;
export type McpThreadRequests = Record<never, never>;
