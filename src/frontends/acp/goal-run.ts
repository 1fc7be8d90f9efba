import type { Event } from "../../protocol/events.ts";
import { GOAL_STATUS_WORDS, type Goal } from "../../protocol/extensions/goals.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import type { Transcript } from "./transcript.ts";

/** An editor knows no turn but its own prompt's. So a prompt lasts while its goal starts turn after turn. */
export class GoalRun {
  readonly #thread: ThreadHandle;
  readonly #transcript: Transcript;
  #goal: Goal | null = null;
  #run: { readonly ended: Promise<void>; end(): void } | undefined;
  #goesOn = false;

  constructor(thread: ThreadHandle, transcript: Transcript) {
    this.#thread = thread;
    this.#transcript = transcript;
  }

  observe(event: Event): void {
    if (event.type === "goalChanged") this.#goal = event.goal;
    if (event.type === "decision" && event.decision.kind === "goal" && event.decision.outcome === "continued")
      this.#goesOn = true;
    if (event.type !== "turnCompleted") return;
    if (this.#goesOn) this.#run ??= newRun();
    else this.#finish();
    this.#goesOn = false;
  }

  /** Resolves when no more turns follow. `signal` interrupts them, which pauses the goal. */
  async ended(signal: AbortSignal): Promise<void> {
    if (!this.#run) return;
    const interrupt = (): void => void this.#thread.submit({ type: "interrupt" });
    if (signal.aborted) interrupt();
    signal.addEventListener("abort", interrupt);
    await this.#run.ended;
    signal.removeEventListener("abort", interrupt);
  }

  /** A thread that closes between two turns starts no other. */
  close(): void {
    this.#run?.end();
  }

  #finish(): void {
    const goal = this.#goal;
    if (goal && goal.status !== "active")
      this.#transcript.say(`\n\nThe goal is ${GOAL_STATUS_WORDS[goal.status]}: ${goal.reason}`);
    this.#goal = null;
    this.#run?.end();
    this.#run = undefined;
  }
}

function newRun(): { readonly ended: Promise<void>; end(): void } {
  let end = (): void => {};
  const ended = new Promise<void>((resolve) => {
    end = resolve;
  });
  return { ended, end };
}
