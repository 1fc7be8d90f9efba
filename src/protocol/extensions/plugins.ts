export type PluginRequests = Record<never, never>;
export type PluginThreadRequests = Record<never, never>;
