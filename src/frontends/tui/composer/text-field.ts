// Editable text, on pi-tui's editor: cursor and word movement, a kill ring, earlier prompts.
import { Editor } from "@earendil-works/pi-tui/dist/components/editor.js";
import { CURSOR_MARKER, type TUI } from "@earendil-works/pi-tui/dist/tui.js";
import { stripTerminalSequences } from "@earendil-works/pi-tui/dist/utils.js";
import { printable } from "../../../base/printable.ts";
import type { Action } from "../keys/actions.ts";
import type { Press } from "../keys/keymap.ts";
import { widthOf } from "../layout.ts";
import { CURSOR, dim, plain } from "../style.ts";
import { type Snapshot, UndoHistory } from "./undo-history.ts";

/** The editor would turn a tab into spaces, so this stands in for it. */
const TAB = "␉";
/** The editor's own keys for each action. It sees no others, so the key map alone decides. */
const EDITOR_KEYS: Partial<Record<Action, readonly string[]>> = {
  "editor.insert_newline": ["\n"],
  "editor.move_left": ["\x1b[D"],
  "editor.move_right": ["\x1b[C"],
  "editor.move_up": ["\x1b[A"],
  "editor.move_down": ["\x1b[B"],
  "editor.move_word_left": ["\x1bb"],
  "editor.move_word_right": ["\x1bf"],
  "editor.move_line_start": ["\x01"],
  "editor.move_line_end": ["\x05"],
  "editor.page_up": ["\x1b[5~"],
  "editor.page_down": ["\x1b[6~"],
  "editor.jump_forward": ["\x1d"],
  "editor.jump_backward": ["\x1b\x1d"],
  "editor.delete_backward": ["\x7f"],
  "editor.delete_forward": ["\x1b[3~"],
  "editor.delete_backward_word": ["\x17"],
  "editor.delete_forward_word": ["\x1bd"],
  "editor.kill_line_start": ["\x15"],
  "editor.kill_line_end": ["\x0b"],
  "editor.kill_whole_line": ["\x01", "\x0b"],
  "editor.yank": ["\x19"],
  "editor.yank_pop": ["\x1by"],
};
const NO_LIST = {
  selectedPrefix: plain,
  selectedText: plain,
  description: plain,
  scrollInfo: plain,
  noMatch: plain,
};

/** The editor has no public way to put the cursor somewhere. */
interface EditorCursor {
  readonly state: { cursorLine: number };
  setCursorCol(column: number): void;
}

export class TextField {
  readonly #editor: Editor;
  readonly #history = new UndoHistory();
  #isGrouping = false;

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
    this.#change(() => this.#editor.setText(editable(text)));
  }

  get snapshot(): Snapshot {
    const { line, col } = this.#editor.getCursor();
    const above = this.#editor.getLines().slice(0, line);
    return { text: this.text, cursor: above.reduce((sum, { length }) => sum + length + 1, col) };
  }

  set snapshot(snapshot: Snapshot) {
    if (snapshot.text === this.text) this.#show(snapshot);
    else this.#change(() => this.#show(snapshot));
  }

  /** The cursor's line, up to the cursor. */
  get beforeCursor(): string {
    const { line, col } = this.#editor.getCursor();
    return this.#editor.getLines()[line]?.slice(0, col) ?? "";
  }

  insert(text: string): void {
    this.#change(() => this.#editor.insertTextAtCursor(editable(text)));
  }

  /** Replaces that many code units before the cursor. */
  replaceBack(length: number, replacement: string): void {
    const { text, cursor } = this.snapshot;
    const head = text.slice(0, cursor - length) + editable(replacement);
    this.snapshot = { text: head + text.slice(cursor), cursor: head.length };
  }

  /** While it is on, all changes are one step of undo. */
  group(isOn: boolean): void {
    this.#history.closeStep();
    this.#isGrouping = isOn;
  }

  /** Adds to what Up brings back. */
  remember(text: string): void {
    this.#editor.addToHistory(editable(text));
  }

  key({ name, text, actions }: Press): void {
    if (actions.some((action) => this.perform(action)) || text === undefined) return;
    if (name === "paste") this.insert(text);
    else this.#type(text);
  }

  /** Returns whether the action is one of a text field. */
  perform(action: Action): boolean {
    const keys = EDITOR_KEYS[action];
    if (action === "composer.undo") this.#show(this.#history.undo(this.snapshot));
    else if (action === "composer.redo") this.#show(this.#history.redo(this.snapshot));
    else if (keys) this.#change(() => this.#send(keys));
    else return false;
    return true;
  }

  render(mark: string, width: number, placeholder = ""): string[] {
    if (this.text === "") return [mark + CURSOR + dim(placeholder)];
    const markWidth = widthOf(mark);
    const rows = this.#editor.render(Math.max(3, width - markWidth)).map(withoutDecoration);
    const lines = rows.slice(1, -1).map((line, row) => (row === 0 ? mark : " ".repeat(markWidth)) + line);
    return [...hiddenRows(rows[0]), ...lines, ...hiddenRows(rows.at(-1))];
  }

  #send(keys: readonly string[]): void {
    for (const key of keys) this.#editor.handleInput(key);
  }

  /** Undo takes back a word at a time, with the space before it. */
  #type(text: string): void {
    if (text === " " && !this.#isGrouping) this.#history.closeStep();
    const before = this.snapshot;
    this.#editor.handleInput(editable(text));
    if (this.text !== before.text) this.#history.record(before, true);
  }

  #change(edit: () => void): void {
    if (!this.#isGrouping) this.#history.closeStep();
    const before = this.snapshot;
    edit();
    if (this.text !== before.text) this.#history.record(before, this.#isGrouping);
  }

  #show({ text, cursor }: Snapshot): void {
    if (text !== this.text) this.#editor.setText(editable(text));
    const lines = text.slice(0, cursor).split("\n");
    const editor = this.#editor as unknown as EditorCursor;
    editor.state.cursorLine = lines.length - 1;
    editor.setCursorCol(lines.at(-1)?.length ?? 0);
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
