export type VoiceRequests = Record<never, never>;
export type VoiceThreadRequests = Record<never, never>;
export type VoiceEvent = never;
