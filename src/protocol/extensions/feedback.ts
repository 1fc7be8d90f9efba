export type FeedbackRequests = Record<never, never>;
export type FeedbackThreadRequests = Record<never, never>;
