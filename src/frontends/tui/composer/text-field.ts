// Editable text, on pi-tui's editor: cursor and word movement, a kill ring, undo.
import { Editor } from "@earendil-works/pi-tui/dist/components/editor.js";
import { CURSOR_MARKER, type TUI } from "@earendil-works/pi-tui/dist/tui.js";
import { stripTerminalSequences } from "@earendil-works/pi-tui/dist/utils.js";
import { printable } from "../../../base/printable.ts";
import { widthOf } from "../layout.ts";
import { CURSOR, dim, plain } from "../style.ts";
import type { Key } from "../terminal/keys.ts";

/** The editor would turn a tab into spaces, so this stands in for it. */
const TAB = "␉";
const BACKSPACE = "\x7f";
const UNDO = "\x1f";
const NO_LIST = {
  selectedPrefix: plain,
  selectedText: plain,
  description: plain,
  scrollInfo: plain,
  noMatch: plain,
};

export class TextField {
  readonly #editor: Editor;

  constructor() {
    const host = { terminal: process.stdout, requestRender() {} };
    // The editor uses no more of its host than this.
    this.#editor = new Editor(host as unknown as TUI, { borderColor: plain, selectList: NO_LIST });
    this.#editor.focused = true;
    this.#editor.disableSubmit = true;
  }

  get text(): string {
    return this.#editor.getText().replaceAll(TAB, "\t");
  }

  set text(text: string) {
    this.#editor.setText(editable(text));
  }

  /** The cursor's line, up to the cursor. */
  get beforeCursor(): string {
    const { line, col } = this.#editor.getCursor();
    return this.#editor.getLines()[line]?.slice(0, col) ?? "";
  }

  insert(text: string): void {
    this.#editor.insertTextAtCursor(editable(text));
  }

  /** Replaces that many code units before the cursor. */
  replaceBack(length: number, text: string): void {
    const end = Math.max(0, this.beforeCursor.length - length);
    while (this.beforeCursor.length > end) this.#editor.handleInput(BACKSPACE);
    this.insert(text);
  }

  /** Adds to what Up brings back. */
  remember(text: string): void {
    this.#editor.addToHistory(editable(text));
  }

  key({ name, data, text }: Key): void {
    if (name === "paste") this.insert(text ?? "");
    else if (name === "alt+z") this.#editor.handleInput(UNDO);
    else this.#editor.handleInput(text === undefined ? data : editable(text));
  }

  render(mark: string, width: number, placeholder = ""): string[] {
    if (this.text === "") return [mark + CURSOR + dim(placeholder)];
    const markWidth = widthOf(mark);
    const rows = this.#editor.render(Math.max(3, width - markWidth)).map(withoutDecoration);
    const lines = rows.slice(1, -1).map((line, row) => (row === 0 ? mark : " ".repeat(markWidth)) + line);
    return [...hiddenRows(rows[0]), ...lines, ...hiddenRows(rows.at(-1))];
  }
}

function editable(text: string): string {
  return printable(text).replaceAll("\t", TAB);
}

/** The terminal's own cursor takes the place of the drawn one. */
function withoutDecoration(row: string): string {
  return row.split(CURSOR_MARKER).map(stripTerminalSequences).join(CURSOR).trimEnd();
}

/** The editor's borders count the rows that have scrolled out of view. */
function hiddenRows(border = ""): string[] {
  const note = border.replaceAll("─", "").trim();
  return note === "" ? [] : [dim(`  ${note}`)];
}
