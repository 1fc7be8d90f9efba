// Earlier prompts, for Up and for Ctrl+R.
import { findHomes } from "../../../config/homes.ts";
import { choose, matching } from "../dialogs/choice.ts";
import { excerpt } from "../layout.ts";
import type { Preferences } from "../preferences.ts";
import type { Ui } from "../ui.ts";
import { type Draft, unfolded } from "./composer.ts";
import { appendHistory, readHistory } from "./prompt-history.ts";

const REACHED_BY_UP = 100;

export class Recall {
  readonly #ui: Ui;
  readonly #homes = findHomes(process.env);
  /** Oldest first. */
  #texts: string[] | undefined;

  constructor(ui: Ui) {
    this.#ui = ui;
  }

  /** The files are read when they are first needed. */
  load(): string[] {
    if (this.#texts) return this.#texts;
    this.#texts = readHistory(this.#homes);
    for (const text of this.#texts.slice(-REACHED_BY_UP)) this.#ui.composer.field.remember(text);
    return this.#texts;
  }

  /** For this run alone. */
  remember({ text }: Draft): void {
    this.load().push(text);
    this.#ui.composer.field.remember(text);
  }

  store(draft: Draft, { persistence, max_bytes }: Preferences["history"]): void {
    if (persistence !== "none") appendHistory(this.#homes, unfolded(draft), max_bytes);
  }

  async search(start: "newest" | "oldest"): Promise<void> {
    const options = [...new Set(this.load().toReversed())].map((text) => ({
      label: excerpt(text),
      value: text,
    }));
    const search = (query: string): typeof options => matching(options, query);
    const selected = start === "newest" ? 0 : options.length - 1;
    const text = await choose(this.#ui, { title: "Earlier prompts", options, search, selected });
    if (text === undefined) return;
    const { composer } = this.#ui;
    if (!composer.isEmpty) this.remember(composer.draft);
    composer.field.text = text;
  }
}
