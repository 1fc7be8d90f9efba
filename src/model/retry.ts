import type { Failure, RetryLimits } from "./model.ts";

export type Recovery =
  /** `limit` is how many retries this kind of failure gets, for a notice such as "2/5". */
  { readonly action: "wait"; readonly ms: number; readonly limit: number } | { readonly action: "stop" };

const FIRST_WAIT_MS = 200;
const FIRST_THROTTLED_WAIT_MS = 1000;
const LONGEST_BACKOFF_MS = 30_000;
/** A server that names a longer wait has in effect said no. */
const LONGEST_WAIT_MS = 15 * 60_000;
const FIRST_OFFLINE_WAIT_MS = 5000;
const LONGEST_OFFLINE_WAIT_MS = 60_000;
const JITTER = 0.1;
const TRUNCATED_RETRIES = 3;

/** For a user who has asked to wait for the network without end. Such a wait has no `limit`, written as 0. */
export function awaitNetwork(attempt: number): Recovery {
  return {
    action: "wait",
    ms: Math.min(FIRST_OFFLINE_WAIT_MS * 2 ** attempt, LONGEST_OFFLINE_WAIT_MS),
    limit: 0,
  };
}

/** `attempt` counts the retries already made in this step. `luck`, from 0 to 1, sets the jitter. */
export function recover(
  failure: Failure,
  attempt: number,
  limits: RetryLimits,
  luck = Math.random(),
): Recovery {
  const waitWithin = (limit: number, ms: number): Recovery =>
    attempt < limit && ms <= LONGEST_WAIT_MS ? { action: "wait", ms, limit } : { action: "stop" };
  const backoff = (firstMs: number): number =>
    Math.round(Math.min(firstMs * 2 ** attempt, LONGEST_BACKOFF_MS) * (1 + JITTER * (2 * luck - 1)));

  switch (failure.kind) {
    case "unavailable":
      return waitWithin(limits.request, failure.retryAfterMs ?? backoff(FIRST_WAIT_MS));
    case "throttled":
      return waitWithin(limits.stream, failure.retryAfterMs ?? backoff(FIRST_THROTTLED_WAIT_MS));
    case "disconnected":
    case "filtered":
      return waitWithin(limits.stream, backoff(FIRST_WAIT_MS));
    case "truncated":
      return waitWithin(TRUNCATED_RETRIES, 0);
    case "overflow":
    case "rejected":
      return { action: "stop" };
  }
}
