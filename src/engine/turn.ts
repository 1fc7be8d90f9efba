import { describeError } from "../base/errors.ts";
import { uuidV7 } from "../base/ids.ts";
import { type JsonSchema, ModelError } from "../model/model.ts";
import { DenialsError } from "../permissions/approver.ts";
import type { Ruling } from "../protocol/decisions.ts";
import type { TaskKind, TurnEnd } from "../protocol/events.ts";
import { BudgetError } from "./budget.ts";
import type { FeatureTurn } from "./feature.ts";
import { type Delivery, Inbox } from "./inbox.ts";
import { deliverInput, deliverMail, tellOfInterrupt } from "./prompt-updates.ts";
import { adoptSettings } from "./settings-switch.ts";
import type { Task } from "./tasks.ts";
import type { ThreadParts } from "./thread-parts.ts";
import type { TurnContext } from "./turn-context.ts";

const INTERRUPTED = new Error("The turn was interrupted.");
const ENDED = new Error("The turn has ended.");

/** The work that answers one input. However it ends, it ends with `turnCompleted`. */
export class Turn {
  readonly id = uuidV7();
  readonly task: TaskKind;
  readonly outputSchema: JsonSchema | undefined;
  readonly #work: Task["run"];
  readonly #stop = new AbortController();
  readonly #context: TurnContext;
  readonly #onEnded: (end: TurnEnd) => void;
  #begun: Promise<void> | undefined;
  #ended: Promise<void> | undefined;

  constructor(
    parts: ThreadParts,
    task: Task,
    outputSchema: JsonSchema | undefined,
    onEnded: (end: TurnEnd) => void,
  ) {
    this.#onEnded = onEnded;
    this.task = task.kind;
    this.#work = task.run;
    this.outputSchema = outputSchema;
    const stop = (reason: Error = INTERRUPTED): void => this.#stop.abort(reason);
    const recorder = parts.recorder.forTurn(this.id, stop);
    const { signal } = this.#stop;
    const { approvals, inquiries } = parts;
    const inbox = new Inbox();
    const featureTurn: FeatureTurn = {
      id: this.id,
      task: task.kind,
      report: recorder,
      signal,
      stop,
      arrival: () => inbox.arrival,
      cutResponse: () => inbox.nudge(),
      askUser: approvals && ((question, until) => approvals.ask(question, recorder, until)),
      async askHooks(question, until) {
        for (const feature of parts.features) {
          const verdict = await feature.onApproval?.(question, featureTurn, until);
          if (verdict) return verdict;
        }
        return undefined;
      },
      inquire: (inquiry, until) => inquiries.ask(inquiry, recorder, AbortSignal.any([until, signal])),
    };
    const userCommands = new Set<Promise<void>>();
    this.#context = { parts, recorder, featureTurn, inbox, userCommands, outputSchema, signal };
  }

  get context(): TurnContext {
    return this.#context;
  }

  /** False once it has decided to end, or has been told to. */
  get isOpen(): boolean {
    return this.#context.inbox.isOpen && !this.#stop.signal.aborted;
  }

  start(): void {
    this.#begun ??= this.#begin();
    this.#ended ??= this.#run();
  }

  /** The first input starts the turn, and later ones steer it. */
  deliver(delivery: Delivery): void {
    const { inbox, recorder } = this.#context;
    inbox.add(delivery);
    if (this.#ended !== undefined) {
      const reason = "input arrived while the turn ran, so a response in progress is cut short";
      recorder.decide({ kind: "input", by: "user", outcome: "steered", subject: this.id, reason });
    }
    this.start();
  }

  runUserCommand(script: string): void {
    const { userCommands } = this.#context;
    this.#begun ??= this.#begin();
    const running = Promise.allSettled([this.#begun])
      .then(async () => (await import("./user-shell.ts")).runUserCommand(script, this.#context))
      .finally(() => userCommands.delete(running));
    userCommands.add(running);
    this.start();
  }

  interrupt(): void {
    this.#stop.abort(INTERRUPTED);
  }

  /** Never rejects. */
  async ended(): Promise<void> {
    await this.#ended;
  }

  async #begin(): Promise<void> {
    const { parts, recorder, featureTurn } = this.#context;
    for (const { gate } of parts.settings.current.rig.sites) gate.beginTurn(featureTurn);
    recorder.emit({ type: "turnStarted", task: this.task });
    for (const feature of parts.features) await feature.onTurnStart?.(featureTurn);
  }

  async #run(): Promise<void> {
    const { signal } = this.#context;
    let end: TurnEnd = { status: "completed" };
    try {
      await this.#begun;
      await this.#work(this.#context);
    } catch (error) {
      end = endingBy(signal.aborted ? signal.reason : error);
    }
    await this.#finish(end);
    this.#onEnded(end);
  }

  async #finish(end: TurnEnd): Promise<void> {
    const { parts, recorder, featureTurn, inbox, userCommands } = this.#context;
    // Withdraws what is still open, such as a question from a command that runs on.
    this.#stop.abort(ENDED);
    inbox.close();
    for (const { gate } of parts.settings.current.rig.sites) gate.endTurn();
    await Promise.all(userCommands);

    // What the model never got to see still belongs to the thread. Mail that wakes it waits for the next turn.
    if (!parts.mailbox.some(({ wakes }) => wakes)) deliverMail(this.#context);
    await deliverInput(this.#context);
    if (end.status === "interrupted" && this.task === "regular") tellOfInterrupt(this.#context);
    for (const feature of parts.features) {
      try {
        await feature.onTurnEnd?.(featureTurn, end);
      } catch (error) {
        recorder.warn(describeError(error));
      }
    }
    recorder.decide(rulingOn(end, this));
    recorder.emit({ type: "turnCompleted", end });
    adoptSettings(parts, undefined);
  }
}

function endingBy(cause: unknown): TurnEnd {
  if (cause === INTERRUPTED) return { status: "interrupted" };
  const message = describeError(cause);
  if (cause instanceof BudgetError) return { status: "failed", error: { message, kind: "budget" } };
  if (cause instanceof DenialsError) return { status: "failed", error: { message, kind: "denials" } };
  if (!(cause instanceof ModelError)) return { status: "failed", error: { message } };
  const { failure, status } = cause;
  const quota = failure.kind === "rejected" && failure.isQuotaSpent && { isQuotaSpent: failure.isQuotaSpent };
  return { status: "failed", error: { message, kind: failure.kind, ...(status && { status }), ...quota } };
}

function rulingOn(end: TurnEnd, { id, task }: Turn): Ruling {
  const about = { kind: "turn", subject: id } as const;
  if (end.status === "failed") return { ...about, by: "code", outcome: "failed", reason: end.error.message };
  if (end.status === "interrupted")
    return { ...about, by: "user", outcome: "interrupted", reason: "the user interrupted it" };
  if (task !== "regular") return { ...about, by: "code", outcome: "completed", reason: "its work is done" };
  return { ...about, by: "model", outcome: "completed", reason: "its last response called no tool" };
}
