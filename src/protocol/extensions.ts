// The requests that extensions add.

export type ExtensionThreadRequests = Record<never, never>;
export type ExtensionRequests = Record<never, never>;
