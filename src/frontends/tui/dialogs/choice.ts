// A question with a list of answers.
import { TextField } from "../composer/text-field.ts";
import type { Action, Context } from "../keys/actions.ts";
import { isBound, lookUp, type Press } from "../keys/keymap.ts";
import { dotted, hang } from "../layout.ts";
import { bold, dim } from "../style.ts";
import { isCancel } from "../terminal/keys.ts";
import type { Dialog, Opening, Ui } from "../ui.ts";
import { foundRows, MAX_LISTED, numberedRows, type Option } from "./option-rows.ts";
import { PagedBody } from "./paged-body.ts";
import { page } from "./pager.ts";

export type { Option };

const LEAST_BODY_ROWS = 3;
/** The rows of a dialog that are neither its body nor its answers. */
const OTHER_ROWS = { numbered: 4, searched: 7 };
const STEPS: Partial<Record<Action, number>> = {
  "list.move_up": -1,
  "list.move_down": 1,
  "composer.history_search_next": -1,
  "composer.history_search_previous": 1,
};
const PAGES: Partial<Record<Action, number>> = { "list.page_up": -1, "list.page_down": 1 };
/** Any other key that edits text goes to the query, even if it also has a use in a list. */
const NOT_FOR_A_QUERY = /^editor\.(insert_newline|move_up|move_down|page_up|page_down)$/;

export interface Choice<Value> extends Opening {
  readonly title: string;
  body?(width: number): string[];
  readonly options: readonly Option<Value>[];
  readonly selected?: number;
  /** Makes typing narrow the list. */
  search?(query: string): readonly Option<Value>[] | Promise<readonly Option<Value>[]>;
  /** Another way to pick, with Tab. */
  readonly variant?: { readonly hint: string; of(value: Value): Value };
  /** Answers that have a key but no row. Undefined is the same as Esc. */
  readonly unlisted?: readonly { readonly action: Action; readonly value?: Value; readonly hint?: string }[];
  /** What Esc does, if it does more than close the dialog. */
  readonly escapeHint?: string;
  /** Until the end of the body has been in view, such an answer only turns the page. */
  needsReading?(value: Value): boolean;
}

export function choose<Value>(ui: Ui, choice: Choice<Value>): Promise<Value | undefined> {
  return ui.open<Value>((close) => new ChoiceDialog(ui, choice, close), choice);
}

/** The options whose label has every word of the query. */
export function matching<Value>(options: readonly Option<Value>[], query: string): Option<Value>[] {
  const words = query.toLowerCase().split(/\s+/);
  return options.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
}

class ChoiceDialog<Value> implements Dialog {
  readonly contexts: readonly Context[];
  readonly #ui: Ui;
  readonly #choice: Choice<Value>;
  readonly #close: (value?: Value) => void;
  readonly #query = new TextField();
  readonly #body: PagedBody;
  #options: readonly Option<Value>[];
  #selected: number;
  #searching: Promise<void> | undefined;

  constructor(ui: Ui, choice: Choice<Value>, close: (value?: Value) => void) {
    this.contexts = choice.search ? ["list", "composer", "editor"] : ["approval", "list", "chat"];
    this.#ui = ui;
    this.#choice = choice;
    this.#close = close;
    this.#body = new PagedBody((width) => choice.body?.(width) ?? []);
    this.#options = choice.options;
    this.#selected = Math.max(0, choice.selected ?? 0);
  }

  render(width: number, height: number, isReady: boolean): string[] {
    const { title, search, body, needsReading } = this.#choice;
    const heading = hang("  ", bold(title), width);
    const reserved = body ? heading.length + LEAST_BODY_ROWS : 0;
    const list = search
      ? this.#searchedRows(width, height - OTHER_ROWS.searched)
      : this.#numberedRows(width, height - OTHER_ROWS.numbered - reserved, isReady);
    const room = height - heading.length - list.length - OTHER_ROWS.numbered;
    return [
      ...heading,
      ...this.#body.render(width, room, needsReading !== undefined),
      ...(search ? list : ["", ...list]),
      "",
      isReady ? `  ${this.#hints()}` : "",
    ];
  }

  key(key: Press): void {
    const { search, variant, isUnasked } = this.#choice;
    if (isUnasked && key.isInBurst && !search) return;
    const shortcut = search ? undefined : this.#shortcut(key);
    if (shortcut) this.#answer(shortcut.value);
    else if (search && isForQuery(key)) this.#type(key, search);
    else if (isCancel(key) || isBound(key, "list.cancel")) this.#close();
    else if (isBound(key, "list.accept")) void this.#pick((value) => value);
    else if (key.name === "tab" && variant) void this.#pick(variant.of);
    else if (isBound(key, "approval.open_fullscreen")) this.#showBody();
    else this.#move(key);
  }

  #shortcut(press: Press): { readonly value?: Value } | undefined {
    const picked = this.#options.find(
      ({ key, action }, index) =>
        (action && isBound(press, action)) || press.name === key || press.name === String(index + 1),
    );
    return picked ?? this.#choice.unlisted?.find(({ action }) => isBound(press, action));
  }

  #move(key: Press): void {
    const last = Math.max(0, this.#options.length - 1);
    const pages = lookUp(PAGES, key) ?? 0;
    if (isBound(key, "list.jump_top")) this.#selected = 0;
    else if (isBound(key, "list.jump_bottom")) this.#selected = last;
    else if (pages === 0)
      this.#selected = (this.#selected + (lookUp(STEPS, key) ?? 0) + last + 1) % (last + 1);
    else if (this.#choice.body) this.#body.turn(pages);
    else this.#selected = Math.max(0, Math.min(last, this.#selected + pages * MAX_LISTED));
  }

  #showBody(): void {
    const { title, body, signal } = this.#choice;
    if (body) void page(this.#ui, { title, lines: body, signal });
  }

  async #pick(transform: (value: Value) => Value): Promise<void> {
    // Enter can come before the results of the keys ahead of it.
    if (this.#searching !== undefined) await this.#searching;
    const option = this.#options[this.#selected];
    if (option) this.#answer(transform(option.value));
  }

  #answer(value: Value | undefined): void {
    const mustWait = value !== undefined && !this.#body.isRead && this.#choice.needsReading?.(value);
    if (mustWait) this.#body.turn(1);
    else this.#close(value);
    this.#ui.refresh();
  }

  #type(key: Press, search: NonNullable<Choice<Value>["search"]>): void {
    this.#query.key(key);
    const query = this.#query.text.trim();
    const show = (options: readonly Option<Value>[]): void => {
      if (query !== this.#query.text.trim()) return;
      this.#options = options;
      this.#selected = 0;
      this.#ui.refresh();
    };
    this.#searching = Promise.resolve(search(query)).then(show, () => show([]));
  }

  #numberedRows(width: number, room: number, isReady: boolean): string[] {
    const options = this.#options.map((option) =>
      option.action ? { ...option, key: this.#ui.keymap.keysOf(option.action)[0] } : option,
    );
    return numberedRows({ options, selected: isReady ? this.#selected : -1, width, room });
  }

  #searchedRows(width: number, room: number): string[] {
    const rows = foundRows({ options: this.#options, selected: this.#selected, width, room });
    return [...this.#query.render("  ", width, "Type to search"), "", ...rows];
  }

  #hints(): string {
    const { keymap } = this.#ui;
    const { variant, unlisted = [], escapeHint = "cancel" } = this.#choice;
    const others = unlisted.map(({ action, hint }) => hint && keymap.hint(action, hint));
    const accept = keymap.hint("list.accept", "choose");
    return dim(
      dotted([accept, variant && `tab ${variant.hint}`, ...others, escapeHint && `esc ${escapeHint}`]),
    );
  }
}

function isForQuery({ text, actions }: Press): boolean {
  const edits = (action: Action): boolean => /^editor\.|^composer\.(un|re)do/.test(action);
  return text !== undefined || actions.some((action) => edits(action) && !NOT_FOR_A_QUERY.test(action));
}
