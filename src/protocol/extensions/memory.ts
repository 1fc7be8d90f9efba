export type MemoryRequests = Record<never, never>;
export type MemoryThreadRequests = Record<never, never>;
