// Each occasion for a compaction, and what to do then when no summary can be had.
import { abortable } from "../../base/async.ts";
import { describeError, TiroError } from "../../base/errors.ts";
import { digestOf } from "../../context/compaction/digest.ts";
import { keptForFreshWindow } from "../../context/compaction/kept-requests.ts";
import { isOpaqueSummary, isRequest } from "../../context/compaction/kinds.ts";
import { summaryMessage } from "../../context/compaction/summary.ts";
import { FRESH_WINDOW_NOTE } from "../../context/notes.ts";
import { ModelError } from "../../model/model.ts";
import { isFromModel } from "../../model/request-body.ts";
import { isFromClient } from "../client-context.ts";
import type { TurnContext } from "../turn-context.ts";
import type { WorldState } from "../world-state.ts";
import { currentCandidate, startCandidate } from "./background.ts";
import { type Room, roomOf, type SummaryOptions, summaryFrom } from "./orders.ts";
import { Progress } from "./progress.ts";
import { type Cause, keptOf, type Replacement, replaceHistory } from "./replace-history.ts";
import type { FormerModel, Summary } from "./state.ts";
import { hasUnreadableSummary } from "./summary-writer.ts";

/** A wrong key, or a spent quota. */
const LOCKED_OUT: readonly (number | undefined)[] = [401, 402, 429];

export class Compactor {
  readonly #turn: TurnContext;
  readonly #world: WorldState;
  readonly #progress = new Progress();

  constructor(turn: TurnContext, world: WorldState) {
    this.#turn = turn;
    this.#world = world;
  }

  async whenFull(): Promise<void> {
    const { window } = this.#turn.parts;
    this.#checkProgress((window.firstPrompt ?? 0) >= window.limit, undefined);
    const room = roomOf(this.#turn.parts, false);
    const reason = `the prompt has reached the limit of ${window.limit} tokens`;
    await this.#replace({ by: "code", reason }, room, () => this.#summaryOrDigest(room));
  }

  async afterOverflow(error: ModelError): Promise<void> {
    this.#checkProgress(this.#turn.parts.window.firstPrompt === undefined, error);
    const room = roomOf(this.#turn.parts, true);
    await this.#replace({ by: "code", reason: error.message }, room, () => this.#summaryOrDigest(room));
  }

  /** The former model writes the summary: the history fits its window, and it can read its own compaction items. */
  async handOver(former: FormerModel): Promise<void> {
    const room = roomOf(this.#turn.parts, false);
    const reason = `the new model cannot take the history of ${former.slug} as it is`;
    await this.#replace({ by: "code", reason }, room, async () => {
      try {
        return this.#forAll(await summaryFrom(this.#turn, room, { other: former.config() }));
      } catch (error) {
        this.#downgrade(error, `a summary by ${former.slug}`);
      }
      if (!hasUnreadableSummary(this.#turn.parts)) return this.#summaryOrDigest(room);
      this.#turn.recorder.warn(
        `Only ${former.slug} can read this thread's earlier summary, so that is left out.`,
      );
      return this.#summaryOrDigest(room, { dropsOpaque: true });
    });
  }

  /** A window with room to spare is worth more whole than as a digest, so there a failure fails the turn. */
  async onDemand(): Promise<void> {
    const { window, history, compaction } = this.#turn.parts;
    // A goal can put a thread to work with no request.
    if (!history.entries.some((entry) => isRequest(entry) || isFromModel(entry)))
      throw new TiroError("There is nothing to compact yet.");
    if (compaction.former && hasUnreadableSummary(this.#turn.parts)) return this.handOver(compaction.former);
    const room = roomOf(this.#turn.parts, false);
    await this.#replace({ by: "user", reason: "the user asked for it" }, room, async () =>
      window.used >= window.limit ? this.#summaryOrDigest(room) : this.#summary(room),
    );
  }

  async afterTurn(percent: number): Promise<void> {
    const room = roomOf(this.#turn.parts, false);
    const reason = `the turn has ended, and compaction after a turn is set at ${percent}%`;
    try {
      await this.#replace({ by: "code", reason }, room, () => this.#summary(room));
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      const ruling = { subject: "after the turn", reason: error.message };
      this.#turn.recorder.decide({ kind: "compaction", by: "code", outcome: "skipped", ...ruling });
    }
  }

  async inBackground(): Promise<void> {
    const room = roomOf(this.#turn.parts, false);
    const candidate = currentCandidate(this.#turn) ?? startCandidate(this.#turn, room);
    if (!candidate.summary) return;
    await this.#replace({ by: "code", reason: "a summary from the background is ready" }, room, () =>
      this.#summary(room),
    );
  }

  async startFresh(): Promise<void> {
    const { history } = this.#turn.parts;
    this.#checkProgress(false, undefined);
    const room = roomOf(this.#turn.parts, false);
    await this.#replace({ by: "model", reason: "it asked for a fresh window" }, room, async () => ({
      ...this.#forAll({ entry: FRESH_WINDOW_NOTE, text: "" }),
      requests: keptForFreshWindow(history.entries, room.requests, isFromClient(this.#turn.parts)),
    }));
  }

  #checkProgress(wasFullAtOnce: boolean, overflow: ModelError | undefined): void {
    const { parts, recorder } = this.#turn;
    if (!this.#progress.isStuck(parts.history.entries, wasFullAtOnce)) return;
    const reason = "two compactions in a row freed too little";
    recorder.decide({ kind: "compaction", by: "code", outcome: "stopped", subject: "the turn", reason });
    const advice = "Use a model with a larger window, shorten AGENTS.md, or split the task.";
    const message = [`The turn was stopped, because ${reason}.`, advice, overflow?.message].filter(Boolean);
    throw new ModelError({ kind: "overflow" }, message.join(" "), overflow?.status);
  }

  async #summary(room: Room, options: SummaryOptions = {}): Promise<Replacement> {
    const candidate = currentCandidate(this.#turn);
    if (candidate) await abortable(candidate.done, this.#turn.signal);
    if (candidate?.summary) return { summary: candidate.summary, length: candidate.length };
    return this.#forAll(await summaryFrom(this.#turn, room, options));
  }

  async #summaryOrDigest(room: Room, options: SummaryOptions = {}): Promise<Replacement> {
    try {
      return await this.#summary(room, options);
    } catch (error) {
      // The next step would fail as well, so the history waits whole for a real summary.
      if (isLockedOut(error)) throw error;
      this.#downgrade(error, "the model's summary");
      const { parts, recorder } = this.#turn;
      recorder.warn(
        `No summary could be had, so the thread goes on from its latest steps. ${describeError(error)}`,
      );
      const text = digestOf(parts.history.entries, room.summary);
      const opaque = options.dropsOpaque ? [] : parts.history.entries.filter(isOpaqueSummary);
      const requests = [...keptOf(parts.history.entries, room, parts), ...opaque];
      return { ...this.#forAll({ entry: summaryMessage(text), text }), requests };
    }
  }

  #downgrade(error: unknown, subject: string): void {
    this.#turn.signal.throwIfAborted();
    if (!(error instanceof TiroError)) throw error;
    this.#turn.recorder.decide({
      kind: "compaction",
      by: "code",
      outcome: "downgraded",
      subject,
      reason: error.message,
    });
  }

  #forAll(summary: Summary): Replacement {
    return { summary, length: this.#turn.parts.history.entries.length };
  }

  #replace(cause: Cause, room: Room, obtain: () => Promise<Replacement>): Promise<void> {
    return replaceHistory(this.#turn, this.#world, { ...cause, room, obtain });
  }
}

function isLockedOut(error: unknown): boolean {
  return (
    error instanceof ModelError && error.failure.kind === "rejected" && LOCKED_OUT.includes(error.status)
  );
}
