export type HookRequests = Record<never, never>;
export type HookThreadRequests = Record<never, never>;
