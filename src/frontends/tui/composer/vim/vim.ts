// Vim's modes in the composer, and which keys each of them takes.
import { type Context, MAIN_CONTEXTS } from "../../keys/actions.ts";
import type { Press } from "../../keys/keymap.ts";
import { excerpt } from "../../layout.ts";
import { bold, cyan, dim, magenta } from "../../style.ts";
import type { TextField } from "../text-field.ts";
import type { Range, Sheet } from "./cells.ts";
import { type Command, CommandReader } from "./commands.ts";
import { Editing } from "./editing.ts";
import { highlighted } from "./highlight.ts";
import { objectOf } from "./objects.ts";
import { changeSelection, type Selection } from "./selection.ts";

/** In an empty draft these keep their usual jobs. */
const FOR_AN_EMPTY_DRAFT = { typed: ["/", "!", "@", "$"], passed: ["?", "left"] };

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

  #insertKey(press: Press): boolean {
    const { name, text } = press;
    const following = keyAfterEscape(press);
    if (name === "escape" || following) {
      this.#editing.endInsert();
      if (following) this.#run(this.#reader.read(following, false));
      return true;
    }
    const overwrites = this.#editing.inserting?.command.key === "R" && text !== undefined && name !== "paste";
    if (overwrites) this.#editing.type(text);
    return overwrites;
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
    else if (changeSelection(editing, command, selection)) this.#selection = undefined;
    else editing.move(sheet, editing.resolved(command));
  }

  #select(sheet: Sheet, range: Range | undefined): void {
    if (!range || range.end <= range.start) return;
    this.#selection = { anchor: range.start, isLines: range.isLines === true };
    this.#editing.sheet = { ...sheet, at: range.isLines ? range.end : range.end - 1 };
  }
}

/** Esc and a letter that arrive together look like the letter with Alt. Emacs's use of that gives way. */
function keyAfterEscape({ data, actions }: Press): string | undefined {
  const isFree = actions.length === 0 || actions.some((action) => action.startsWith("editor."));
  return isFree && data.startsWith("\x1b") ? /^[!-~]$/.exec(data.slice(1))?.[0] : undefined;
}
