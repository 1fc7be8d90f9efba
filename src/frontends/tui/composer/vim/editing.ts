// Carries out Vim's commands on a text field, and keeps what Vim remembers between them.
import type { TextField } from "../text-field.ts";
import type { Snapshot } from "../undo-history.ts";
import {
  cellsOf,
  lineEnd,
  lineStart,
  onCharacter,
  type Range,
  type Sheet,
  sheetOf,
  snapshotOf,
} from "./cells.ts";
import {
  changeInPlace,
  insertion,
  operate,
  put,
  type Register,
  rangeOf,
  repeated,
  replaced,
} from "./changes.ts";
import type { Command } from "./commands.ts";
import { motionOf } from "./motions.ts";

const REVERSED: Readonly<Record<string, string>> = { f: "F", F: "f", t: "T", T: "t", "/": "?", "?": "/" };

interface Change {
  readonly command: Command;
  /** What was typed after it. */
  readonly typed?: string;
}

export class Editing {
  /** Set in insert and replace mode. */
  inserting: { readonly command: Command; readonly before: Snapshot } | undefined;
  register: Register = { text: "", isLines: false };
  readonly #field: TextField;
  #lastChange: Change | undefined;
  #lastFind: Command | undefined;
  #lastSearch: Command | undefined;
  /** Kept through a run of moves up and down. */
  #column: number | undefined;

  constructor(field: TextField) {
    this.#field = field;
  }

  get sheet(): Sheet {
    const sheet = sheetOf(this.#field.snapshot);
    return this.inserting ? sheet : onCharacter(sheet);
  }

  set sheet(sheet: Sheet) {
    this.#field.snapshot = snapshotOf(this.inserting ? sheet : onCharacter(sheet));
  }

  run(given: Command): void {
    const command = this.resolved(given);
    const { key, operator } = command;
    const { sheet } = this;
    const column = this.#column;
    this.#column = undefined;
    if (operator) this.#operate(sheet, command);
    else if (key === ".") this.#repeat(command.count);
    else if (key === "u" || key === "ctrl+r") this.#travel(command);
    else if (!this.#change(sheet, command)) this.#move(sheet, { ...command, column });
  }

  /** With the last find or search in place of a key that repeats it. */
  resolved(command: Command): Command {
    const { key, argument } = command;
    if (/^[ftFT]$/.test(key)) this.#lastFind = command;
    const isSearch = key === "/" || key === "?";
    if (isSearch) this.#lastSearch = { key, argument: argument || this.#lastSearch?.argument };
    const last = /^[;,]$/.test(key) ? this.#lastFind : /^[nN/?]$/.test(key) && this.#lastSearch;
    if (!last) return command;
    const direction = key === "," || key === "N" ? REVERSED[last.key] : last.key;
    return { ...command, key: direction ?? key, argument: last.argument, isAgain: true };
  }

  /** Returns whether there was a place to go. */
  move(sheet: Sheet, command: Command): boolean {
    const motion = motionOf(sheet, { column: this.#column, ...command });
    const isVertical = command.key === "j" || command.key === "k";
    const column = command.column ?? this.#column ?? sheet.at - lineStart(sheet.cells, sheet.at);
    this.#column = isVertical ? column : undefined;
    if (command.key === "$") this.#column = Number.POSITIVE_INFINITY;
    if (motion) this.sheet = { ...sheet, at: motion.to };
    return motion !== undefined;
  }

  apply(sheet: Sheet, command: Command, range: Range): void {
    const { operator = "" } = command;
    const text = sheet.cells.slice(range.start, range.end).join("");
    const isLines = range.isLines === true;
    if (/^[dcy]$/.test(operator) && (text !== "" || isLines)) this.register = { text, isLines };
    const changed = operate(sheet, operator, range);
    if (operator === "c") this.startInsert(command, changed);
    else this.sheet = changed;
    if (operator !== "y" && operator !== "c") this.#lastChange = { command };
  }

  /** All that is typed, and the change that led to it, is one step of undo. */
  startInsert(command: Command, sheet: Sheet): void {
    this.#field.group(true);
    this.inserting = { command, before: snapshotOf(sheet) };
    this.sheet = sheet;
  }

  endInsert(): void {
    if (!this.inserting) return;
    const { command, before } = this.inserting;
    const { text, cursor } = this.#field.snapshot;
    const isInPlace = text.startsWith(before.text.slice(0, before.cursor));
    const typed = isInPlace ? text.slice(before.cursor, cursor) : "";
    const opensLine = command.key === "o" || command.key === "O";
    if (!command.operator) this.type(repeated(opensLine ? `\n${typed}` : typed, (command.count ?? 1) - 1));
    if (typed !== "" || command.operator || opensLine) this.#lastChange = { command, typed };
    const { cells, at } = this.sheet;
    this.inserting = undefined;
    this.sheet = { cells, at: Math.max(lineStart(cells, at), at - 1) };
    this.#field.group(false);
  }

  /** In replace mode it takes the place of what is there. */
  type(text: string): void {
    const { cells, at } = this.sheet;
    const { length } = cellsOf(text);
    const end = this.inserting?.command.key === "R" ? Math.min(at + length, lineEnd(cells, at)) : at;
    this.sheet = replaced(cells, at, end, text, at + length);
  }

  #operate(sheet: Sheet, command: Command): void {
    const range = rangeOf(sheet, command);
    if (!range) return;
    // Where the text stays, the cursor goes to the start of what the motion crossed.
    const crossed = range.isLines ? motionOf(sheet, command) : undefined;
    const at = crossed ? Math.min(command.key === "_" ? sheet.at : crossed.to, sheet.at) : range.start;
    this.apply({ ...sheet, at }, command, range);
  }

  /** Returns whether the command was one that changes the text. */
  #change(sheet: Sheet, command: Command): boolean {
    const { key, count = 1 } = command;
    const opened = insertion(sheet, key);
    if (opened) this.startInsert(command, opened);
    const changed = /^p$/i.test(key)
      ? put(sheet, this.register, key === "p", count)
      : changeInPlace(sheet, command);
    if (!changed) return opened !== undefined;
    this.sheet = changed;
    this.#lastChange = { command };
    return true;
  }

  /** Past the first or the last line, and with `g`, the arrow's job is done: wrapped rows and earlier prompts. */
  #move(sheet: Sheet, command: Command): void {
    const { key, count = 1 } = command;
    if (this.move(sheet, command) || !/^g?[jk]$/.test(key)) return;
    for (let left = key.length > 1 ? count : 1; left > 0; left--)
      this.#field.perform(key.endsWith("k") ? "editor.move_up" : "editor.move_down");
    this.#column = undefined;
    this.#settle();
  }

  #travel({ key, count = 1 }: Command): void {
    for (let left = count; left > 0; left--)
      this.#field.perform(key === "u" ? "composer.undo" : "composer.redo");
    this.#settle();
  }

  #settle(): void {
    this.sheet = sheetOf(this.#field.snapshot);
  }

  #repeat(count: number | undefined): void {
    if (!this.#lastChange) return;
    const { command, typed = "" } = this.#lastChange;
    this.run({ ...command, count: count ?? command.count });
    if (!this.inserting) return;
    this.type(typed);
    this.endInsert();
  }
}
