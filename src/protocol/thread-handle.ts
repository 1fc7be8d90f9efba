import type { Event, Op, ThreadInfo } from "./events.ts";
import type { Requester } from "./requester.ts";
import type { ThreadRequests } from "./thread-requests.ts";

/** A front end's whole view of a thread: a submission queue, an event queue, and requests that share the first. */
export interface ThreadHandle extends Requester<ThreadRequests> {
  /** As of now: `settingsChanged` tells of each change. */
  readonly info: ThreadInfo;
  /** Queues `op` and returns the id by which events refer to it. */
  submit(op: Op): string;
  readonly events: AsyncIterable<Event>;
}
