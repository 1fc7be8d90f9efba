import type { Event, InputOp, TurnEnd } from "../../protocol/events.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import { NO_USAGE } from "../../protocol/usage.ts";
import type { Outcome, Output } from "./output.ts";

const INSISTENCE_MS = 1000;
export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs one turn and closes the thread. With no input it only closes it. */
export async function runTurn(
  thread: ThreadHandle,
  input: InputOp | undefined,
  output: Output,
): Promise<Outcome> {
  const shutDown = (): void => void thread.submit({ type: "shutdown" });
  for (const signal of STOP_SIGNALS) process.on(signal, shutDown);
  // Signals often come in pairs, as from `timeout`, so only a later Ctrl-C ends Tiro at once.
  process.once("SIGINT", () =>
    setTimeout(() => process.on("SIGINT", () => process.exit(1)), INSISTENCE_MS).unref(),
  );
  // The output is being lost.
  process.stdout.on("error", shutDown);

  let end: TurnEnd = { status: "completed" };
  let usage = NO_USAGE;
  let turnUsage = NO_USAGE;
  let finalMessage: string | undefined;
  thread.submit(input ?? { type: "shutdown" });

  for await (const event of thread.events) {
    output.event(event);
    if (event.type === "tokenUsage") {
      usage = event.total;
      turnUsage = event.turn;
    }
    if (event.type === "itemCompleted" && event.item.type === "agentMessage" && !event.item.cutShort) {
      finalMessage = event.item.text;
    }
    const ending = endingOf(event);
    if (ending) {
      end = ending;
      shutDown();
    }
  }
  return { end, usage, turnUsage, finalMessage };
}

function endingOf(event: Event): TurnEnd | undefined {
  if (event.type === "turnCompleted") return event.end;
  const isInputRefused = event.type === "submissionRefused" && event.op === "input";
  return isInputRefused ? { status: "failed", error: { message: event.message } } : undefined;
}
