export type SkillRequests = Record<never, never>;
export type SkillThreadRequests = Record<never, never>;
