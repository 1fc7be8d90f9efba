import { AsyncQueue } from "../base/async.ts";
import { describeError, type TiroError } from "../base/errors.ts";
import type { History } from "../context/history.ts";
import type { Ruling } from "../protocol/decisions.ts";
import type { Event, ThreadInfo, TurnEvent } from "../protocol/events.ts";
import type { HistoryEntry } from "../protocol/history.ts";
import { pathsChangedBy } from "../protocol/items.ts";
import type { Reporter } from "../protocol/reporter.ts";
import { addUsage, NO_USAGE, type TokenUsage } from "../protocol/usage.ts";
import type { Journal } from "../store/journal.ts";
import type { ThreadState } from "../store/replay.ts";
import type { Budget } from "./budget.ts";
import type { ContextWindow } from "./context-window.ts";
import type { Contribution } from "./feature.ts";

/** A reporter that can also change what the model sees. */
export interface TurnRecorder extends Reporter {
  record(entry: HistoryEntry): void;
  /** `summary` is empty where only the provider can read it. */
  replaceHistory(entries: readonly HistoryEntry[], summary: string): void;
  /** Only a step tells how full the window is. A child has charged the budget itself. */
  countUsage(usage: TokenUsage, request: "step" | "side" | "child"): void;
}

export interface RecorderSetup {
  readonly history: History;
  readonly window: ContextWindow;
  readonly budget: Budget;
  readonly journal: Journal | undefined;
  readonly features: readonly Contribution[];
  info(): ThreadInfo;
}

/** Everything that happens in a thread goes through here: first to the rollout, then to the front end. */
export class Recorder {
  readonly events = new AsyncQueue<Event>();
  readonly #setup: RecorderSetup;
  readonly #warned = new Set<string>();
  #usage = NO_USAGE;
  #turnIds: string[] = [];
  #patchedPaths = new Set<string>();
  #featureState = new Map<string, unknown>();

  constructor(setup: RecorderSetup) {
    this.#setup = setup;
  }

  get usage(): TokenUsage {
    return this.#usage;
  }

  get turnIds(): readonly string[] {
    return this.#turnIds;
  }

  /** The files that patches have changed, the latest last. */
  get patchedPaths(): string[] {
    return [...this.#patchedPaths];
  }

  /** Takes up a stored thread where it left off. */
  restore(state: ThreadState): void {
    const { history, window } = this.#setup;
    this.#usage = state.usage;
    this.#turnIds = [...state.turnIds];
    this.#patchedPaths = new Set(state.patchedPaths);
    this.#featureState = new Map(state.featureState);
    for (const repair of history.restore(state.history)) this.decide(repair);
    window.restart(state.measurement);
  }

  /** For an event that leaves no line in the rollout. */
  send(event: Event): void {
    for (const feature of this.#setup.features) feature.onEvent?.(event);
    this.events.push(event);
  }

  /** Each warning is given once. */
  warn(message: string): void {
    if (this.#warned.has(message)) return;
    this.#warned.add(message);
    this.send({ type: "warning", message });
  }

  decide(ruling: Ruling, turnId: string | null = null): TiroError | undefined {
    const { kind, by, outcome, subject, reason, source } = ruling;
    const decision = {
      at: new Date().toISOString(),
      turnId,
      kind,
      by,
      outcome,
      subject,
      reason,
      ...(source && { source }),
    };
    const failure = this.#setup.journal?.decision(decision);
    this.send({ type: "decision", decision });
    return failure;
  }

  record(entry: HistoryEntry, turnId: string | null = null): TiroError | undefined {
    const failure = this.#setup.journal?.entry(entry);
    const repair = this.#setup.history.append(entry);
    return repair ? this.decide(repair, turnId) : failure;
  }

  readState(key: string): unknown {
    return this.#featureState.get(key);
  }

  saveState(key: string, value: unknown): void {
    this.#featureState.set(key, value);
    const failure = this.#setup.journal?.state(key, value);
    if (failure) this.warn(failure.message);
  }

  /** `onStorageFailure` lets the turn stop before it does work that would go unrecorded. */
  forTurn(turnId: string, onStorageFailure: (error: TiroError) => void): TurnRecorder {
    const { history, window, budget, journal, info } = this.#setup;
    const check = (failure: TiroError | undefined): void => failure && onStorageFailure(failure);
    const emit = (event: TurnEvent, isSideRequest = false): void => {
      const failure = journal?.event(event, { turnId, info, isSideRequest });
      check(failure);
      this.#observe(event, turnId);
      this.send({ ...(failure ? unstored(event, failure) : event), turnId });
    };
    let turn = NO_USAGE;
    return {
      emit: (event) => emit(event),
      decide: (ruling) => check(this.decide(ruling, turnId)),
      warn: (message) => this.warn(message),
      record: (entry) => check(this.record(entry, turnId)),
      replaceHistory: (entries, summary) => {
        check(journal?.compaction(entries, summary));
        history.restore(entries);
        window.restart();
      },
      countUsage: (last, request) => {
        if (request === "step") window.measure(last);
        if (request !== "child") budget.spend(last);
        this.#usage = addUsage(this.#usage, last);
        turn = addUsage(turn, last);
        emit(
          { type: "tokenUsage", total: this.#usage, turn, last, context: window.usage },
          request !== "step",
        );
      },
    };
  }

  close(): void {
    try {
      this.#setup.journal?.close();
    } catch (error) {
      this.warn(`The thread did not close cleanly: ${describeError(error)}`);
    }
    this.events.end();
  }

  #observe(event: TurnEvent, turnId: string): void {
    if (event.type === "turnStarted") this.#turnIds.push(turnId);
    if (event.type !== "itemCompleted" || event.item.type !== "fileChange") return;
    for (const path of pathsChangedBy(event.item)) {
      this.#patchedPaths.delete(path);
      this.#patchedPaths.add(path);
    }
  }
}

/** A turn that has ended cannot be stopped, so its end itself says that it could not be stored. */
function unstored(event: TurnEvent, { message }: TiroError): TurnEvent {
  if (event.type !== "turnCompleted" || event.end.status !== "completed") return event;
  return { ...event, end: { status: "failed", error: { message } } };
}
