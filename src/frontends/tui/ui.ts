// What is on the screen and who gets the keys. It works before anything else has loaded.
import { abortable } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import { Composer } from "./composer/composer.ts";
import { type Dialog, DialogStack, type OpenDialog, type Opening } from "./dialogs/stack.ts";
import type { Context } from "./keys/actions.ts";
import { Keymap, type Press } from "./keys/keymap.ts";
import { fit, rule, widthOf } from "./layout.ts";
import { cyan, dim } from "./style.ts";
import { isCancel, type Key } from "./terminal/keys.ts";
import { Terminal } from "./terminal/terminal.ts";

const FRAME_MS = 16;
/** A frame drawn while a window is being dragged would be for a size that has passed. */
const RESIZE_MS = 80;
const TEXT_CONTEXTS: readonly Context[] = ["composer", "editor"];

export type { Dialog, Opening };

/** What surrounds the composer, and acts on its keys. */
export interface Page {
  above(width: number, hasDialog: boolean): string[];
  below(width: number): string[];
  key(key: Press): void;
  /** Sends a prompt or runs a command as if it had been typed, and leaves the draft alone. */
  enter(text: string): void;
  /** Adds to the draft, and offers what typing would have offered. */
  type(text: string): void;
}

export class Ui {
  readonly composer = new Composer();
  readonly keymap = new Keymap();
  readonly terminal = new Terminal(
    (key) => this.#key(key),
    () => this.#resettle(),
  );
  lastKeyAt = performance.now();
  #page: Page | undefined;
  /** From the first key that only the page can act on. */
  readonly #earlyKeys: Key[] = [];
  readonly #dialogs = new DialogStack(() => {
    this.keymap.dropChord();
    this.refresh();
  });
  #finished: string[] = [];
  #nextFrame: NodeJS.Timeout | undefined;
  #isEchoDue = false;

  get width(): number {
    return this.terminal.screen.width;
  }

  attach(page: Page): void {
    this.#page = page;
    for (const key of this.#earlyKeys.splice(0)) this.#key(key);
    this.refresh();
  }

  enter(text: string): void {
    this.#page?.enter(text);
  }

  type(text: string): void {
    this.#page?.type(text);
  }

  /** Adds lines to the scrollback. */
  print(lines: readonly string[]): void {
    for (const line of lines) this.#finished.push(line);
    this.refresh();
  }

  refresh(): void {
    this.#nextFrame ??= setTimeout(() => this.draw(), FRAME_MS);
  }

  draw(): void {
    clearTimeout(this.#nextFrame);
    this.#nextFrame = undefined;
    if (!this.terminal.isHeld) return;
    const { screen } = this.terminal;
    const { top } = this.#dialogs;
    if (top?.dialog.isFullScreen) screen.drawFull(top.dialog.render(screen.width, screen.height, true));
    else screen.draw(this.#finished.splice(0), this.#liveLines(top, screen.width, screen.height));
    if (top?.guard === "unseen") this.#dialogs.guard();
  }

  /** Shows a dialog until it calls `close`. */
  open<Result>(
    make: (close: (result?: Result) => void) => Dialog,
    opening: Opening = {},
  ): Promise<Result | undefined> {
    return this.#dialogs.open(make, opening);
  }

  /** Says what is being waited for. Esc gives up on it. */
  async waitFor<Result>(label: string, work: Promise<Result>): Promise<Result> {
    const over = new AbortController();
    const dialog: Dialog = {
      render: () => [`  ${label}…`, "", dim("  esc cancel")],
      key: (key) => isCancel(key) && over.abort(new TiroError("Cancelled.")),
    };
    void this.open(() => dialog, { signal: over.signal });
    return abortable(work, over.signal).finally(() => over.abort());
  }

  /** Prints what is left, and gives the terminal back. */
  close(): void {
    if (this.terminal.isHeld) this.terminal.screen.draw(this.#finished.splice(0), [""]);
    this.terminal.release();
  }

  #liveLines(top: OpenDialog | undefined, width: number, height: number): string[] {
    const above = this.#page?.above(width, top !== undefined) ?? [];
    const lower = top
      ? top.dialog.render(width, height - 2, top.guard === undefined)
      : [...this.composer.render(width), this.#lowerRule(width), ...(this.#page?.below(width) ?? [""])];
    // Until the dialog is ready, typing goes on in the draft, which takes the place of the dialog's hints.
    if (top?.guard && !this.composer.isEmpty) lower.splice(-1, 1, ...this.composer.render(width).slice(-1));
    const room = height - lower.length - 2;
    return [...(room > 0 ? above.slice(-room) : []), "", rule(width, top ? cyan : dim), ...lower];
  }

  /** It names Vim's mode, and the first key of a chord. */
  #lowerRule(width: number): string {
    const state = [this.composer.vim?.status, this.keymap.pending].filter(Boolean).join(" ");
    return state === ""
      ? rule(width)
      : fit(`${dim("──")} ${state} ${rule(width - widthOf(state) - 4)}`, width);
  }

  /** After a resize, and when the terminal comes back from another program: a dialog may have opened unseen. */
  #resettle(): void {
    clearTimeout(this.#nextFrame);
    this.#nextFrame = setTimeout(() => this.draw(), RESIZE_MS);
    const { top } = this.#dialogs;
    if (top?.isUnasked) top.guard = "unseen";
  }

  #key(key: Key): void {
    this.lastKeyAt = performance.now();
    const { top } = this.#dialogs;
    if (key.name === "ctrl+z") void this.terminal.suspend();
    else if (top?.guard) this.#strayKey(key);
    else if (top) this.#dialogKey(key, top.dialog);
    else this.#composerKey(key);
    // An Enter or an Esc that leaves a draft behind, as in Vim, is only a part of writing it.
    const endsTyping =
      (key.name === "enter" || isCancel(key)) && (top !== undefined || this.composer.isEmpty);
    if (!top?.isUnasked) this.#dialogs.noteTyping(!endsTyping);
    this.#echo();
  }

  #dialogKey(key: Key, dialog: Dialog): void {
    for (const press of this.keymap.read(key, dialog.contexts ?? TEXT_CONTEXTS)) dialog.key(press);
  }

  /** It was meant for whatever the dialog has covered. */
  #strayKey(key: Key): void {
    if (isCancel(key)) return;
    const isTyping = key.text !== undefined || key.name === "backspace";
    if (isTyping) this.#dialogs.noteTyping(true);
    const press = this.keymap.single(key, this.composer.contexts);
    if (isTyping && this.#dialogs.count === 1 && !this.composer.vim?.key(press)) this.composer.key(press);
    this.#dialogs.guard();
  }

  #composerKey(key: Key): void {
    if (this.#page) for (const press of this.keymap.read(key, this.composer.contexts)) this.#page.key(press);
    else if (key.text !== undefined && this.#earlyKeys.length === 0)
      this.composer.key({ ...key, actions: [] });
    else this.#earlyKeys.push(key);
  }

  /** Keys that came together are drawn together, and wait for no frame. */
  #echo(): void {
    if (this.#isEchoDue) return;
    this.#isEchoDue = true;
    queueMicrotask(() => {
      this.#isEchoDue = false;
      this.draw();
    });
  }
}
