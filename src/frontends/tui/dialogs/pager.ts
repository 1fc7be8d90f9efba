// A full-screen view of long text, with search.
import { stripTerminalSequences } from "@earendil-works/pi-tui/dist/utils.js";
import { TextField } from "../composer/text-field.ts";
import type { Action, Context } from "../keys/actions.ts";
import { isBound, lookUp, type Press } from "../keys/keymap.ts";
import { dotted, spread } from "../layout.ts";
import { bold, cyan, dim, inverse } from "../style.ts";
import { isCancel } from "../terminal/keys.ts";
import type { Dialog, Opening, Ui } from "../ui.ts";

export interface Pages extends Opening {
  readonly title: string;
  lines(width: number): string[];
  readonly startsAtEnd?: boolean;
  readonly startsSearch?: boolean;
  /** Other actions that close it, each with its hint. */
  readonly exits?: Partial<Record<Action, string>>;
}

/** Resolves with the one of `exits` that closed it, if any. */
export function page(ui: Ui, pages: Pages): Promise<Action | undefined> {
  return ui.open<Action>((close) => new Pager(ui, pages, close), pages);
}

class Pager implements Dialog {
  readonly isFullScreen = true;
  readonly #ui: Ui;
  readonly #pages: Pages;
  readonly #close: (exit?: Action) => void;
  readonly #query = new TextField();
  #isTyping: boolean;
  #lines: string[] = [];
  #plainLines: string[] | undefined;
  #width = 0;
  #rows = 1;
  #top: number;
  /** The rows that have the query in them. */
  #hits: number[] = [];
  #hit = 0;

  constructor(ui: Ui, pages: Pages, close: (exit?: Action) => void) {
    this.#ui = ui;
    this.#isTyping = pages.startsSearch ?? false;
    this.#pages = pages;
    this.#close = close;
    this.#top = pages.startsAtEnd ? Number.POSITIVE_INFINITY : 0;
  }

  get contexts(): readonly Context[] {
    return this.#isTyping ? ["composer", "editor"] : ["pager", "chat"];
  }

  render(width: number, height: number): string[] {
    if (width !== this.#width) this.#layOut(width);
    this.#rows = Math.max(1, height - 2);
    this.#top = Math.max(0, Math.min(this.#top, this.#lines.length - this.#rows));
    const shown = Array.from({ length: this.#rows }, (_, row) => this.#line(this.#top + row));
    const end = Math.min(this.#lines.length, this.#top + this.#rows);
    const heading = spread(
      `${cyan("◆")} ${bold(this.#pages.title)}`,
      dim(`${end} of ${this.#lines.length} lines`),
      width,
    );
    return [heading, ...shown, this.#statusLine(width)];
  }

  key(key: Press): void {
    const exit = key.actions.find((action) => this.#pages.exits?.[action] !== undefined);
    if (this.#isTyping) this.#type(key);
    else if (exit || isCancel(key) || isBound(key, "pager.close", "pager.close_transcript"))
      this.#close(exit);
    else if (isBound(key, "pager.find")) this.#startSearch();
    else if (isBound(key, "pager.next_match")) this.#goToHit(this.#hit + 1);
    else if (isBound(key, "pager.previous_match")) this.#goToHit(this.#hit - 1);
    else this.#top += this.#distance(key);
  }

  #distance(key: Press): number {
    const [screen, half, all] = [this.#rows, Math.ceil(this.#rows / 2), this.#lines.length];
    const distances: Partial<Record<Action, number>> = {
      "pager.scroll_up": -1,
      "pager.scroll_down": 1,
      "pager.half_page_up": -half,
      "pager.half_page_down": half,
      "pager.page_up": -screen,
      "pager.page_down": screen,
      "pager.jump_top": -all,
      "pager.jump_bottom": all,
    };
    return lookUp(distances, key) ?? 0;
  }

  #layOut(width: number): void {
    const share = this.#lines.length > 0 ? this.#top / this.#lines.length : undefined;
    this.#width = width;
    this.#lines = this.#pages.lines(width);
    this.#plainLines = undefined;
    if (share !== undefined) this.#top = Math.round(share * this.#lines.length);
    this.#findHits();
  }

  #startSearch(): void {
    this.#isTyping = true;
    this.#query.text = "";
    this.#findHits();
  }

  #type(key: Press): void {
    this.#isTyping = key.name !== "enter" && !isCancel(key);
    if (key.name === "enter") return;
    if (isCancel(key)) this.#query.text = "";
    else this.#query.key(key);
    this.#findHits();
    const below = this.#hits.findIndex((row) => row >= this.#top);
    this.#goToHit(below < 0 ? this.#hits.length - 1 : below);
  }

  #findHits(): void {
    const query = this.#query.text.toLowerCase();
    this.#hits = [];
    if (query === "") return;
    this.#plainLines ??= this.#lines.map((line) => stripTerminalSequences(line).toLowerCase());
    this.#hits = this.#plainLines.flatMap((line, row) => (line.includes(query) ? [row] : []));
  }

  #goToHit(index: number): void {
    this.#hit = (index + this.#hits.length) % Math.max(1, this.#hits.length);
    const row = this.#hits[this.#hit];
    if (row !== undefined && (row < this.#top || row >= this.#top + this.#rows))
      this.#top = row - Math.floor(this.#rows / 3);
  }

  #line(row: number): string {
    const line = this.#lines[row] ?? "";
    if (!this.#hits.includes(row)) return line;
    const pattern = new RegExp(this.#query.text.replace(/[$(-+.?[-^{-}]/g, "\\$&"), "gi");
    const isCurrent = row === this.#hits[this.#hit];
    return stripTerminalSequences(line).replace(pattern, (found) => inverse(isCurrent ? cyan(found) : found));
  }

  #statusLine(width: number): string {
    const found = this.#hits.length > 0 ? `match ${this.#hit + 1} of ${this.#hits.length}` : "no match";
    const count = this.#query.text === "" ? "" : dim(found);
    if (this.#isTyping) return spread(this.#query.render(cyan("/"), width).at(-1) ?? "", count, width);
    const hints: Partial<Record<Action, string>> = {
      "pager.find": "search",
      ...(count && { "pager.next_match": "next", "pager.previous_match": "previous" }),
      ...this.#pages.exits,
    };
    const keys = Object.entries(hints).map(([action, hint]) => this.#ui.keymap.hint(action as Action, hint));
    return spread(dim(dotted(["↑↓ scroll", ...keys, "esc close"])), count, width);
  }
}
