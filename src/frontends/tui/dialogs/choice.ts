// A question with a list of answers.
import { TextField } from "../composer/text-field.ts";
import { dotted, fit, hang, pad, spread, widthOf } from "../layout.ts";
import { bold, cyan, dim, plain, yellow } from "../style.ts";
import { isCancel, type Key } from "../terminal/keys.ts";
import type { Dialog, Opening, Ui } from "../ui.ts";

const MAX_LISTED = 10;
const LEAST_BODY_ROWS = 3;
const STEPS: Readonly<Record<string, number>> = { up: -1, "ctrl+p": -1, down: 1, "ctrl+n": 1 };

/** Its text is already safe to show. */
export interface Option<Value> {
  readonly label: string;
  readonly detail?: string;
  readonly value: Value;
  /** A letter that picks it. */
  readonly key?: string;
}

export interface Choice<Value> extends Opening {
  readonly title: string;
  body?(width: number): string[];
  readonly options: readonly Option<Value>[];
  readonly selected?: number;
  /** Makes typing narrow the list. */
  search?(query: string): readonly Option<Value>[] | Promise<readonly Option<Value>[]>;
  /** Another way to pick, with Tab. */
  readonly variant?: { readonly hint: string; of(value: Value): Value };
  /** What Esc does, if it does more than close the dialog. */
  readonly escapeHint?: string;
  /** Until the end of the body has been in view, such an answer only turns the page. */
  needsReading?(value: Value): boolean;
}

export function choose<Value>(ui: Ui, choice: Choice<Value>): Promise<Value | undefined> {
  return ui.open<Value>((close) => new ChoiceDialog(choice, close, () => ui.refresh()), choice);
}

/** The options whose label has every word of the query. */
export function matching<Value>(options: readonly Option<Value>[], query: string): Option<Value>[] {
  const words = query.toLowerCase().split(/\s+/);
  return options.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
}

/** The first row of a window of `size` rows that has `selected` in it. */
export function windowStart(selected: number, count: number, size: number): number {
  return Math.max(0, Math.min(selected - Math.floor(size / 2), count - size));
}

class ChoiceDialog<Value> implements Dialog {
  readonly #choice: Choice<Value>;
  readonly #close: (value?: Value) => void;
  readonly #refresh: () => void;
  readonly #query = new TextField();
  #options: readonly Option<Value>[];
  #selected: number;
  #searching: Promise<void> | undefined;
  #bodyTop = 0;
  #bodyRows = 1;
  #isRead = false;
  #body: { readonly width: number; readonly lines: string[] } | undefined;

  constructor(choice: Choice<Value>, close: (value?: Value) => void, refresh: () => void) {
    this.#choice = choice;
    this.#close = close;
    this.#refresh = refresh;
    this.#options = choice.options;
    this.#selected = Math.max(0, choice.selected ?? 0);
  }

  render(width: number, height: number, isReady: boolean): string[] {
    const { title, search } = this.#choice;
    const heading = hang("  ", bold(title), width);
    const list = search
      ? [...this.#query.render("  ", width, "Type to search"), "", ...this.#listed(width, height - 7)]
      : this.#numbered(
          width,
          isReady,
          height - 4 - (this.#choice.body ? heading.length + LEAST_BODY_ROWS : 0),
        );
    const body = this.#visibleBody(width, height - heading.length - list.length - 4);
    return [...heading, ...body, ...(search ? [] : [""]), ...list, "", isReady ? `  ${this.#hints()}` : ""];
  }

  key(key: Key): void {
    const { search, variant, isUnasked } = this.#choice;
    if (isUnasked && key.isInBurst && !search) return;
    const step = STEPS[key.name];
    const count = Math.max(1, this.#options.length);
    if (isCancel(key)) this.#close();
    else if (step) this.#selected = (this.#selected + step + count) % count;
    else if (key.name === "pageDown") this.#bodyTop += this.#bodyRows;
    else if (key.name === "pageUp") this.#bodyTop -= this.#bodyRows;
    else if (key.name === "enter") void this.#pick((value) => value);
    else if (key.name === "tab" && variant) void this.#pick(variant.of);
    else if (search) this.#type(key, search);
    else this.#shortcut(key.name);
  }

  async #pick(transform: (value: Value) => Value): Promise<void> {
    // Enter can come before the results of the keys ahead of it.
    if (this.#searching !== undefined) await this.#searching;
    const option = this.#options[this.#selected];
    if (option) this.#answer(transform(option.value));
  }

  #answer(value: Value): void {
    if (this.#isRead || !this.#choice.needsReading?.(value)) this.#close(value);
    else this.#bodyTop += this.#bodyRows;
    this.#refresh();
  }

  #shortcut(name: string): void {
    const option = this.#options.find(({ key }, index) => name === key || name === String(index + 1));
    if (option) this.#answer(option.value);
  }

  #type(key: Key, search: NonNullable<Choice<Value>["search"]>): void {
    this.#query.key(key);
    const query = this.#query.text.trim();
    const show = (options: readonly Option<Value>[]): void => {
      if (query !== this.#query.text.trim()) return;
      this.#options = options;
      this.#selected = 0;
      this.#refresh();
    };
    this.#searching = Promise.resolve(search(query)).then(show, () => show([]));
  }

  /** Labels wrap, since one may say exactly what it grants. */
  #numbered(width: number, isReady: boolean, room: number): string[] {
    const digits = String(this.#options.length).length;
    const labelWidth = Math.max(...this.#options.map(({ label }) => widthOf(label))) + 2;
    const rows = this.#options.map(({ label, detail, key }, index) => {
      const isSelected = index === this.#selected && isReady;
      const mark = `${isSelected ? cyan("›") : " "} ${dim(String(index + 1).padStart(digits))} `;
      const styled = (isSelected ? cyan : plain)(label) + (key ? dim(` (${key})`) : "");
      if (detail && labelWidth < width / 2) return hang(mark + pad(styled, labelWidth), dim(detail), width);
      return hang(mark, detail ? `${styled}  ${dim(detail)}` : styled, width);
    });
    const firstRow = rows.slice(0, this.#selected).flat().length;
    const lines = rows.flat();
    const size = Math.max(3, room);
    return lines.slice(windowStart(firstRow, lines.length, size)).slice(0, size);
  }

  #listed(width: number, room: number): string[] {
    const size = Math.max(1, Math.min(MAX_LISTED, room));
    const count = this.#options.length;
    if (count === 0) return [dim("  Nothing matches")];
    const first = windowStart(this.#selected, count, size);
    const rows = this.#options.slice(first, first + size).map(({ label, detail = "" }, index) => {
      const text = first + index === this.#selected ? cyan(`› ${label}`) : `  ${label}`;
      return spread(text, dim(fit(detail, Math.floor(width / 2))), Math.min(width, 110));
    });
    return count > size ? [...rows, dim(`  ${this.#selected + 1} of ${count}`)] : rows;
  }

  #visibleBody(width: number, room: number): string[] {
    if (this.#body?.width !== width) this.#body = { width, lines: this.#choice.body?.(width) ?? [] };
    const { lines } = this.#body;
    this.#isRead ||= lines.length <= Math.max(0, room);
    if (lines.length === 0) return [];
    if (lines.length <= room) return ["", ...lines];
    this.#bodyRows = Math.max(1, room - 1);
    this.#bodyTop = Math.max(0, Math.min(this.#bodyTop, lines.length - this.#bodyRows));
    const end = this.#bodyTop + this.#bodyRows;
    this.#isRead ||= end >= lines.length;
    const advice =
      this.#choice.needsReading && !this.#isRead
        ? "Read to the end to say yes: PgDn."
        : "PgDn and PgUp show the rest.";
    const place = `  Lines ${this.#bodyTop + 1}–${end} of ${lines.length}. ${advice}`;
    return ["", ...lines.slice(this.#bodyTop, end), yellow(place)];
  }

  #hints(): string {
    const { variant, escapeHint = "cancel" } = this.#choice;
    return dim(dotted(["enter choose", variant && `tab ${variant.hint}`, `esc ${escapeHint}`]));
  }
}
