import type { History } from "../context/history.ts";
import { tokensOfEntries, tokensOfText } from "../context/tokens.ts";
import type { ToolSpec } from "../model/model.ts";
import type { ContextUsage, TokenUsage } from "../protocol/usage.ts";
import type { Measurement } from "../store/replay.ts";
import type { Settings } from "./settings.ts";

const FULL_SHARE = 0.9;
/** For a model that has been asked to wrap its window up. */
const BRIM_SHARE = 0.95;
const ANSWER_TOKENS = 4096;

/** How full the window is: the server's last count, and an estimate of what came after it. */
export class ContextWindow {
  /** Set when the model has asked to go on in an empty window. */
  wantsFresh = false;
  readonly instructionTokens: number;
  readonly #history: History;
  readonly #settings: Settings;
  #tools: { readonly specs: readonly ToolSpec[]; readonly tokens: number } = { specs: [], tokens: 0 };
  #measured: { readonly beyondEstimate: number; readonly firstPrompt: number | undefined } | undefined;

  constructor(history: History, settings: Settings, instructions: string) {
    this.#history = history;
    this.#settings = settings;
    this.instructionTokens = tokensOfText(instructions);
  }

  get size(): number {
    return this.#settings.current.model.info.contextWindow;
  }

  /** Those of the latest step. */
  get tools(): readonly ToolSpec[] {
    return this.#tools.specs;
  }

  get toolTokens(): number {
    return this.#tools.tokens;
  }

  /** What every request holds besides the history. */
  get overhead(): number {
    return this.instructionTokens + this.toolTokens;
  }

  get used(): number {
    return Math.max(this.#history.tokens + (this.#measured?.beyondEstimate ?? this.overhead), 0);
  }

  get usage(): ContextUsage {
    return { used: this.used, window: this.size };
  }

  /** The server's count of the first request since the last compaction. */
  get firstPrompt(): number | undefined {
    return this.#measured?.firstPrompt;
  }

  /** The most that a prompt may hold, with room left for an answer. */
  get usable(): number {
    return this.#upTo(FULL_SHARE);
  }

  /** The usage at which the history is compacted. */
  get limit(): number {
    const { config, model } = this.#settings.current;
    const { tokenLimit = model.info.compactionTokenLimit, countsBodyOnly } = config.compaction;
    if (tokenLimit === undefined) return this.usable;
    return Math.min(tokenLimit + (countsBodyOnly ? (this.firstPrompt ?? this.used) : 0), this.usable);
  }

  limitWith(spareTokens: number): number {
    return Math.min(this.limit + spareTokens, this.#upTo(BRIM_SHARE));
  }

  declare(specs: readonly ToolSpec[]): void {
    if (specs !== this.#tools.specs) this.#tools = { specs, tokens: tokensOfText(JSON.stringify(specs)) };
  }

  /** For a response whose entries are in the history, and whose calls' results are not yet. */
  measure({ inputTokens, outputTokens }: TokenUsage): void {
    if (inputTokens === 0) return;
    const beyondEstimate = inputTokens + outputTokens - this.#history.tokens;
    this.#measured = { beyondEstimate, firstPrompt: this.firstPrompt ?? inputTokens };
  }

  /** For a history that was replaced, with what is known of its size. */
  restart(stored?: Measurement): void {
    this.wantsFresh = false;
    this.#measured = stored && {
      beyondEstimate:
        stored.tokens + tokensOfEntries(this.#newest(stored.entriesSince)) - this.#history.tokens,
      firstPrompt: undefined,
    };
  }

  #upTo(share: number): number {
    const { size } = this;
    const { usablePercent = 100 } = this.#settings.current.model.info;
    return Math.floor(
      Math.min(size * share, (size * usablePercent) / 100, size - Math.min(ANSWER_TOKENS, size / 4)),
    );
  }

  #newest(count: number): History["entries"] {
    return count > 0 ? this.#history.entries.slice(-count) : [];
  }
}
