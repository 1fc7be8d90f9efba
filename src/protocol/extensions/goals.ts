export type GoalRequests = Record<never, never>;
export type GoalThreadRequests = Record<never, never>;
export type GoalEvent = never;
