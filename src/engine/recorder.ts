import { AsyncQueue } from "../base/async.ts";
import type { TiroError } from "../base/errors.ts";
import type { History } from "../context/history.ts";
import type { Ruling } from "../protocol/decisions.ts";
import type { Event, ThreadInfo, TurnEvent } from "../protocol/events.ts";
import type { HistoryEntry } from "../protocol/history.ts";
import type { Reporter } from "../protocol/reporter.ts";
import { addUsage, NO_USAGE, type TokenUsage } from "../protocol/usage.ts";
import type { Journal } from "../store/journal.ts";

/** A reporter that can also add to what the model sees. */
export interface TurnRecorder extends Reporter {
  record(entry: HistoryEntry): void;
  countUsage(usage: TokenUsage): void;
}

/** Everything that happens in a thread goes through here: first to the rollout, then to the front end. */
export class Recorder {
  readonly events = new AsyncQueue<Event>();
  readonly #info: ThreadInfo;
  readonly #history: History;
  readonly #journal: Journal | undefined;
  readonly #warned = new Set<string>();
  #usage: TokenUsage;

  constructor(info: ThreadInfo, history: History, journal: Journal | undefined, usage: TokenUsage) {
    this.#info = info;
    this.#history = history;
    this.#journal = journal;
    this.#usage = usage;
  }

  /** Each warning is given once. */
  warn(message: string): void {
    if (this.#warned.has(message)) return;
    this.#warned.add(message);
    this.events.push({ type: "warning", message });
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
    const failure = this.#journal?.decision(decision);
    this.events.push({ type: "decision", decision });
    return failure;
  }

  /** `onStorageFailure` lets the turn stop before it does work that would go unrecorded. */
  forTurn(turnId: string, onStorageFailure: (error: TiroError) => void): TurnRecorder {
    const check = (failure: TiroError | undefined): void => failure && onStorageFailure(failure);
    const decide = (ruling: Ruling): void => check(this.decide(ruling, turnId));
    const emit = (event: TurnEvent): void => {
      check(this.#journal?.event(event, turnId, this.#info));
      this.events.push({ ...event, turnId });
    };
    let turn = NO_USAGE;
    return {
      emit,
      decide,
      warn: (message) => this.warn(message),
      record: (entry) => {
        check(this.#journal?.entry(entry));
        const repair = this.#history.append(entry);
        if (repair) decide(repair);
      },
      countUsage: (last) => {
        this.#usage = addUsage(this.#usage, last);
        turn = addUsage(turn, last);
        emit({ type: "tokenUsage", total: this.#usage, turn, last });
      },
    };
  }

  close(): void {
    this.#journal?.close();
    this.events.end();
  }
}
