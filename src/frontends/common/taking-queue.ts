// For a front end that has a thread to itself: what `tiro queue` sends to the thread runs there.
import type { Event, Op } from "../../protocol/events.ts";
import type { ThreadRequest } from "../../protocol/requests.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import type { OwnQueue } from "./own-queue.ts";

const STARTS_WORK: readonly Op["type"][] = ["input", "compact", "shell", "review"];
const FREES_THREAD: readonly Event["type"][] = ["turnCompleted", "submissionRefused"];

export function takingQueue(thread: ThreadHandle, request: ThreadRequest, home: string): ThreadHandle {
  if (thread.info.path === null) return thread;
  /** The front end's own submissions that have no outcome yet. They go first. */
  const unsettled = new Set<string>();
  const open = async (): Promise<OwnQueue> =>
    new (await import("./own-queue.ts")).OwnQueue(thread, home, () => unsettled.size === 0);

  async function* events(): AsyncGenerator<Event> {
    // A new thread has no queue before its first turn, and its start is spared the work.
    let queue = request.start.type === "resume" ? await open() : undefined;
    try {
      queue?.advance();
      for await (const event of thread.events) {
        if ("submissionId" in event) unsettled.delete(event.submissionId);
        if (event.type === "turnCompleted") queue ??= await open();
        yield queue?.observe(event) ?? event;
        if (FREES_THREAD.includes(event.type)) queue?.advance();
      }
    } finally {
      queue?.close();
    }
  }

  return {
    get info() {
      return thread.info;
    },
    events: events(),
    request: (name, params) => thread.request(name, params),
    submit(op) {
      const id = thread.submit(op);
      if (STARTS_WORK.includes(op.type)) unsettled.add(id);
      return id;
    },
  };
}
