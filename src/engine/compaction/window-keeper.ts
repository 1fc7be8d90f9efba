// When a turn compacts. The code that does it is loaded only then.
import { isSummary } from "../../context/compaction/kinds.ts";
import { modelSwitchNote } from "../../context/notes.ts";
import { ownInstructions } from "../../context/own-instructions.ts";
import { tokensOfEntries } from "../../context/tokens.ts";
import type { ModelError } from "../../model/model.ts";
import { isFromModel } from "../../model/request-body.ts";
import type { TurnContext } from "../turn-context.ts";
import type { WorldState } from "../world-state.ts";
import type { Compactor } from "./compactor.ts";
import { formerOf, hasUnreadableSummary } from "./summary-writer.ts";

export class WindowKeeper {
  readonly #turn: TurnContext;
  readonly #world: WorldState;
  #compactor: Compactor | undefined;

  constructor(turn: TurnContext, world: WorldState) {
    this.#turn = turn;
    this.#world = world;
  }

  /** It runs before the waiting input is recorded, so that input is never summarised unseen. */
  async beforeStep(): Promise<void> {
    const { parts, featureTurn, recorder } = this.#turn;
    const { window, settings, toolbox, compaction } = parts;
    window.declare((await toolbox.forStep(settings.current, featureTurn)).specs);
    compaction.former = formerOf(parts);
    await this.#makeRoom();
    // A summary is the dearest request of all.
    parts.budget.check(recorder);
    if (compaction.former) this.#announceModel();
    compaction.former = undefined;
  }

  async afterOverflow(error: ModelError): Promise<void> {
    if (!this.#hasWork()) throw error;
    this.#turn.parts.budget.check(this.#turn.recorder);
    await (await this.#load()).afterOverflow(error);
  }

  async afterTurn(): Promise<void> {
    const { window, settings, compaction, budget } = this.#turn.parts;
    const percent = settings.current.config.compaction.afterTurnPercent;
    const isDue = window.used >= Math.min((window.usable * percent) / 100, window.limit);
    if (percent > 0 && !budget.isSpent && (isDue || compaction.candidate?.summary))
      await (await this.#load()).afterTurn(percent);
  }

  async onDemand(): Promise<void> {
    const { window, settings, toolbox, compaction } = this.#turn.parts;
    compaction.former = formerOf(this.#turn.parts);
    window.declare((await toolbox.forStep(settings.current, this.#turn.featureTurn)).specs);
    await (await this.#load()).onDemand();
  }

  #announceModel(): void {
    const { config, model } = this.#turn.parts.settings.current;
    this.#turn.recorder.record(modelSwitchNote(model.info.slug, ownInstructions(config, model.info)));
  }

  async #makeRoom(): Promise<void> {
    const { parts, inbox } = this.#turn;
    const { window, settings, compaction } = parts;
    if (window.wantsFresh) return (await this.#load()).startFresh();

    const waiting = inbox.waiting.flatMap(({ shown }) => shown);
    const needed = window.used + tokensOfEntries(waiting.map(({ message }) => message));
    const isFull = needed >= window.limit && needed >= this.#limitWithSpare() && this.#hasWork();
    if (compaction.former && (isFull || hasUnreadableSummary(parts)))
      return (await this.#load()).handOver(compaction.former);
    if (isFull) return (await this.#load()).whenFull();

    const percent = settings.current.config.compaction.backgroundPercent;
    if (percent > 0 && window.used >= (window.size * percent) / 100 && this.#hasWork())
      await (await this.#load()).inBackground();
  }

  #limitWithSpare(): number {
    const { window, features } = this.#turn.parts;
    return window.limitWith(Math.max(0, ...features.map(({ spareTokens = 0 }) => spareTokens)));
  }

  /** Whether the history holds anything that a summary could stand for. */
  #hasWork(): boolean {
    const { history, recorder } = this.#turn.parts;
    return (
      recorder.turnIds.length > 1 || history.entries.some((entry) => isFromModel(entry) || isSummary(entry))
    );
  }

  async #load(): Promise<Compactor> {
    const { Compactor } = await import("./compactor.ts");
    this.#compactor ??= new Compactor(this.#turn, this.#world);
    return this.#compactor;
  }
}
