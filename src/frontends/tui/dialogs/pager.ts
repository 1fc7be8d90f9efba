// A full-screen view of long text, with search.
import { stripTerminalSequences } from "@earendil-works/pi-tui/dist/utils.js";
import { TextField } from "../composer/text-field.ts";
import { spread } from "../layout.ts";
import { bold, cyan, dim, inverse } from "../style.ts";
import { isCancel, type Key } from "../terminal/keys.ts";
import type { Dialog, Ui } from "../ui.ts";

export interface Pages {
  readonly title: string;
  lines(width: number): string[];
  readonly startsAtEnd?: boolean;
}

export async function page(ui: Ui, pages: Pages): Promise<void> {
  await ui.open<void>((close) => new Pager(pages, close));
}

class Pager implements Dialog {
  readonly isFullScreen = true;
  readonly #pages: Pages;
  readonly #close: () => void;
  readonly #query = new TextField();
  #isTyping = false;
  #lines: string[] = [];
  #plainLines: string[] | undefined;
  #width = 0;
  #rows = 1;
  #top: number;
  /** The rows that have the query in them. */
  #hits: number[] = [];
  #hit = 0;

  constructor(pages: Pages, close: () => void) {
    this.#pages = pages;
    this.#close = close;
    this.#top = pages.startsAtEnd ? Number.POSITIVE_INFINITY : 0;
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

  key(key: Key): void {
    if (this.#isTyping) this.#type(key);
    else if (isCancel(key) || key.name === "q" || key.name === "ctrl+t") this.#close();
    else if (key.text === "/" || key.name === "ctrl+f") this.#startSearch();
    else if (key.text === "n" || key.text === "N") this.#goToHit(this.#hit + (key.text === "n" ? 1 : -1));
    else this.#top += this.#distance(key);
  }

  #distance({ name, text }: Key): number {
    const [screen, all] = [this.#rows, this.#lines.length];
    const byName: Record<string, number> = {
      up: -1,
      down: 1,
      pageUp: -screen,
      pageDown: screen,
      home: -all,
      end: all,
    };
    const byLetter: Record<string, number> = { k: -1, j: 1, b: -screen, " ": screen, g: -all, G: all };
    return byName[name] ?? (text?.length === 1 ? byLetter[text] : undefined) ?? 0;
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

  #type(key: Key): void {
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
    return spread(dim(`↑↓ scroll · / search${count && " · n next · N previous"} · esc close`), count, width);
  }
}
