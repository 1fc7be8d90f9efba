export type PlanRequests = Record<never, never>;
export type PlanThreadRequests = Record<never, never>;
export type PlanItem = never;
