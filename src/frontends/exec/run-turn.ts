import type { Event, TurnEnd } from "../../protocol/events.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import { NO_USAGE } from "../../protocol/usage.ts";
import type { Job } from "./job.ts";
import type { Outcome, Output } from "./output.ts";

const INSISTENCE_MS = 1000;
const FRESH: Outcome = {
  end: { status: "completed" },
  usage: NO_USAGE,
  turnUsage: NO_USAGE,
  finalMessage: undefined,
};
const UNFINISHED: TurnEnd = {
  status: "failed",
  error: { message: "The thread was left before its turn had ended. Resume it to see how far it got." },
};
export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs the job's turns and closes the thread. With no job it only closes it. */
export async function runJob(thread: ThreadHandle, job: Job | undefined, output: Output): Promise<Outcome> {
  const shutDown = (): void => void thread.submit({ type: "shutdown" });
  for (const signal of STOP_SIGNALS) process.on(signal, shutDown);
  // Signals often come in pairs, as from `timeout`, so only a later Ctrl-C ends Tiro at once.
  process.once("SIGINT", () =>
    setTimeout(() => process.on("SIGINT", () => process.exit(1)), INSISTENCE_MS).unref(),
  );
  // The output is being lost.
  process.stdout.on("error", shutDown);

  let outcome = FRESH;
  let isBetweenTurns = false;
  let hasEnded = false;
  thread.submit(job?.op ?? { type: "shutdown" });

  for await (const event of thread.events) {
    if (isBetweenTurns && event.type === "turnStarted") {
      output.goOn(outcome);
      outcome = { ...FRESH, usage: outcome.usage };
      hasEnded = false;
    }
    output.event(event);
    job?.observe?.(event);
    outcome = withEvent(outcome, event);
    const end = endingOf(event);
    if (!end) continue;
    outcome = { ...outcome, end };
    hasEnded = true;
    isBetweenTurns = end.status === "completed" && job?.goesOn?.() === true;
    if (!isBetweenTurns) shutDown();
  }
  // An app server can go out of reach, or keep the thread running for another client.
  if (job && !hasEnded) return { ...outcome, end: UNFINISHED };
  return job?.conclude?.(outcome) ?? outcome;
}

function withEvent(outcome: Outcome, event: Event): Outcome {
  if (event.type === "tokenUsage") return { ...outcome, usage: event.total, turnUsage: event.turn };
  if (event.type !== "itemCompleted") return outcome;
  const { item } = event;
  const isAnswer = (item.type === "agentMessage" || item.type === "plan") && !item.cutShort;
  return isAnswer ? { ...outcome, finalMessage: item.text } : outcome;
}

function endingOf(event: Event): TurnEnd | undefined {
  if (event.type === "turnCompleted") return event.end;
  const isRefused = event.type === "submissionRefused" && (event.op === "input" || event.op === "review");
  return isRefused ? { status: "failed", error: { message: event.message } } : undefined;
}
