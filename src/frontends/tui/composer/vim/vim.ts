// Vim's modes in the composer, and which keys each of them takes.
import { type Context, MAIN_CONTEXTS } from "../../keys/actions.ts";
import type { Press } from "../../keys/keymap.ts";
import { excerpt } from "../../layout.ts";
import { bold, cyan, dim, magenta } from "../../style.ts";
import type { TextField } from "../text-field.ts";
import { lineEnd, type Range, type Sheet, wholeLines } from "./cells.ts";
import { joined, replaced } from "./changes.ts";
import { type Command, CommandReader, OPERATORS } from "./commands.ts";
import { Editing } from "./editing.ts";
import { objectOf } from "./objects.ts";
import { highlighted, type Selection, selected } from "./selection.ts";

/** In an empty draft these keep their usual jobs. */
const FOR_AN_EMPTY_DRAFT = { typed: ["/", "!", "@", "$"], passed: ["?", "left"] };
/** The operators of a selection that go by other keys. A capital takes whole lines. */
const VISUAL_OPERATORS = new Map(
  Object.entries({ x: "d", s: "c", u: "gu", U: "gU", "~": "g~", X: "d", D: "d", C: "c", S: "c", Y: "y" }),
);

export class Vim {
  readonly #field: TextField;
  readonly #editing: Editing;
  readonly #reader = new CommandReader();
  #selection: Selection | undefined;

  constructor(field: TextField) {
    this.#field = field;
    this.#editing = new Editing(field);
    this.restart();
  }

  get isTyping(): boolean {
    return this.#editing.inserting !== undefined;
  }

  get contexts(): readonly Context[] {
    if (this.isTyping) return MAIN_CONTEXTS;
    return [...this.#reader.contexts, ...(this.#reader.typed === "" ? MAIN_CONTEXTS : [])];
  }

  /** The mode, and the keys of a command that is not whole yet. */
  get status(): string {
    const { inserting } = this.#editing;
    if (inserting) return dim(inserting.command.key === "R" ? "REPLACE" : "INSERT");
    const mode = this.#selection
      ? magenta(this.#selection.isLines ? "VISUAL LINE" : "VISUAL")
      : cyan("NORMAL");
    return `${bold(mode)} ${excerpt(this.#reader.typed)}`.trimEnd();
  }

  /** Each draft starts in insert mode. */
  restart(): void {
    this.#reader.reset();
    this.#selection = undefined;
    this.#editing.inserting = { command: { key: "i" }, before: this.#field.snapshot };
    this.#field.group(true);
  }

  withSelection(rows: string[]): string[] {
    return this.#selection ? highlighted(rows, this.#editing.sheet, this.#selection) : rows;
  }

  /** Returns whether it took the key. */
  key(press: Press): boolean {
    if (press.name === "ctrl+c") this.#reader.reset();
    if (this.isTyping) return this.#insertKey(press);
    if (!this.#reader.isSearching) return this.#commandKey(press);
    this.#run(this.#reader.search(press));
    return true;
  }

  #insertKey({ name, data, text, actions }: Press): boolean {
    // Esc and a letter that arrive together look like the letter with Alt.
    const following =
      actions.length === 0 && data.length === 2 && data.startsWith("\x1b") ? data.charAt(1) : "";
    if (name === "escape" || following > " ") this.#editing.endInsert();
    else if (this.#editing.inserting?.command.key !== "R" || text === undefined || name === "paste")
      return false;
    else this.#editing.type(text);
    if (following > " ") this.#run(this.#reader.read(following, false));
    return true;
  }

  #commandKey(press: Press): boolean {
    const isIdle = this.#reader.typed === "" && !this.#selection;
    if (isIdle && this.#field.text === "") {
      const { typed, passed } = FOR_AN_EMPTY_DRAFT;
      if (typed.includes(press.name)) this.restart();
      if ([...typed, ...passed].includes(press.name)) return false;
    }
    const key = this.#reader.keyOf(press);
    if (key !== undefined && key !== "esc") {
      this.#run(this.#reader.read(key, this.#selection !== undefined));
      return true;
    }
    // Any other key may change the text, which a selection could not follow.
    this.#reader.reset();
    this.#selection = undefined;
    return key === "esc" && !isIdle;
  }

  #run(command: Command | undefined): void {
    if (!command) return;
    const { key, operator } = command;
    const selection = this.#selection;
    if (!operator && (key === "v" || key === "V")) {
      const isLines = key === "V";
      const anchor = selection?.anchor ?? this.#editing.sheet.at;
      this.#selection = selection?.isLines === isLines ? undefined : { anchor, isLines };
    } else if (selection) this.#runOnSelection(command, selection);
    else this.#editing.run(command);
  }

  #runOnSelection(command: Command, selection: Selection): void {
    const editing = this.#editing;
    const { sheet } = editing;
    if (command.key === "o") {
      this.#selection = { ...selection, anchor: sheet.at };
      editing.sheet = { ...sheet, at: Math.min(selection.anchor, sheet.cells.length) };
    } else if (command.key === "i" || command.key === "a") this.#select(sheet, objectOf(sheet, command));
    else if (this.#changeSelection(sheet, command, selected(sheet, selection))) this.#selection = undefined;
    else editing.move(sheet, editing.resolved(command));
  }

  #select(sheet: Sheet, range: Range | undefined): void {
    if (!range || range.end <= range.start) return;
    this.#selection = { anchor: range.start, isLines: range.isLines === true };
    this.#editing.sheet = { ...sheet, at: range.end - 1 };
  }

  /** Returns whether the command was one that acts on a selection. */
  #changeSelection({ cells }: Sheet, { key, argument = "" }: Command, chosen: Range): boolean {
    const editing = this.#editing;
    const last = Math.max(chosen.start, chosen.end - Number(!chosen.isLines));
    const range = /^[XDCSY]$/.test(key) ? wholeLines(cells, chosen.start, last) : chosen;
    const sheet = { cells, at: range.start };
    const text = cells.slice(range.start, range.end);
    const operator = VISUAL_OPERATORS.get(key) ?? key;
    if (OPERATORS.includes(operator)) editing.apply(sheet, sameExtent(operator, text, range), range);
    else if (key === "J")
      editing.sheet = joined(sheet, lineEnd(cells, Math.max(last, lineEnd(cells, sheet.at) + 1)));
    else if (key === "r")
      editing.sheet = replaced(
        cells,
        range.start,
        range.end,
        text.map((cell) => (cell === "\n" ? cell : argument)).join(""),
      );
    else if (key === "p" || key === "P")
      editing.sheet = replaced(cells, range.start, range.end, editing.register.text);
    else return false;
    return true;
  }
}

/** What `.` repeats: the operator on as many lines, or as many characters. */
function sameExtent(operator: string, cells: readonly string[], { isLines }: Range): Command {
  const lineCount = cells.filter((cell) => cell === "\n").length + 1;
  return isLines || lineCount > 1
    ? { operator, key: "_", count: lineCount }
    : { operator, key: "l", count: cells.length };
}
