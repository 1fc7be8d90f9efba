// What each key does on the everyday screen.
import { describeError, TiroError } from "../../../base/errors.ts";
import type { App } from "../app.ts";
import { pastedImagePath } from "../composer/input.ts";
import type { Recall } from "../composer/recall.ts";
import type { Suggestions } from "../composer/suggestions.ts";
import { page } from "../dialogs/pager.ts";
import type { Outbox } from "../outbox.ts";
import { MAX_PASTE_MIB, OVERSIZED_PASTE } from "../terminal/keys.ts";
import { failure } from "../transcript/cell.ts";
import type { Transcript } from "../transcript/transcript.ts";
import type { Ui } from "../ui.ts";
import type { Action } from "./actions.ts";
import { isBound, type Press } from "./keymap.ts";
import { SecondPress } from "./second-press.ts";

const COMMANDS: Partial<Record<Action, string>> = {
  "global.open_agents": "/resume",
  "global.open_warnings": "/warnings",
  "global.copy": "/copy all",
  "global.toggle_vim_mode": "/vim",
  "global.toggle_fast_mode": "/fast",
  "global.toggle_raw_output": "/raw",
  "global.toggle_side_conversation": "/side",
  "chat.decrease_reasoning_effort": "/effort lower",
  "chat.increase_reasoning_effort": "/effort higher",
  "chat.open_presets": "/presets",
  "chat.toggle_voice": "/voice",
  "composer.toggle_shortcuts": "/help",
};

export interface PageParts {
  readonly ui: Ui;
  readonly transcript: Transcript;
  readonly outbox: Outbox;
  readonly recall: Recall;
  readonly suggestions: Suggestions;
  quit(): void;
}

export class PageKeys {
  /** Undefined until the thread is open. */
  app: App | undefined;
  readonly #parts: PageParts;
  readonly secondPress = new SecondPress(() => this.#parts.ui.refresh());

  readonly #handlers: Partial<Record<Action, (key: Press) => unknown>> = {
    "global.open_transcript": () => this.#showTranscript(false),
    "global.find_transcript": () => this.#showTranscript(true),
    "global.open_external_editor": async () =>
      (await import("../composer/external-editor.ts")).editDraft(this.#parts.ui, this.app),
    "global.clear_terminal": () => this.#redraw(),
    "global.quit": () => this.#parts.quit(),
    "chat.interrupt_turn": () => this.app?.session.interrupt(),
    "chat.background_command": async () =>
      this.app && (await import("../slash/work.ts")).background(this.app),
    "chat.edit_queued_message": () => this.#parts.outbox.takeBack(),
    "chat.toggle_plan_mode": () =>
      this.app?.session.thread.request("runCommand", { name: "plan", argument: "" }),
    "chat.previous_permission_mode": () => this.#stepPermissions(-1),
    "chat.next_permission_mode": () => this.#stepPermissions(1),
    "chat.previous_agent": () => this.#visitAgents(-1),
    "chat.next_agent": () => this.#visitAgents(1),
    "chat.scroll_up": () => this.#showTranscript(false),
    "chat.toggle_voice_mute": () => this.app?.session.voice?.toggleMute(),
    "composer.submit": (key) => this.#enter(key),
    "composer.queue": () => this.app?.session.isBusy && this.#submit(true),
    "composer.history_search_previous": () => this.#parts.recall.search("newest"),
    "composer.history_search_next": () => this.#parts.recall.search("oldest"),
    "composer.paste_image": async () =>
      this.#parts.ui.composer.attachImage(await (await import("../terminal/clipboard.ts")).clipboardImage()),
  };

  constructor(parts: PageParts) {
    this.#parts = parts;
  }

  press(key: Press): void {
    const { ui, suggestions, recall } = this.#parts;
    if (key.name !== "escape" && key.name !== "ctrl+c") this.secondPress.forget();
    const outcome = suggestions.key(key);
    // One Esc both closes the list and leaves Vim's insert mode.
    if (outcome === "taken" && key.name === "escape") ui.composer.vim?.key(key);
    if (outcome === "taken") return;
    const recalls = isBound(key, "editor.move_up", "editor.move_down", "vim_normal.move_up");
    if (recalls) recall.load();
    if (outcome === "completedCommand") this.#submit(false);
    else this.#dispatch(key);
    // A recalled prompt opens no list, which would take the next Up for itself.
    if (!recalls) suggestions.update();
  }

  async attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.#parts.transcript.add(failure(describeError(error)));
    }
    this.#parts.ui.refresh();
  }

  #dispatch(key: Press): void {
    const { composer } = this.#parts.ui;
    const action = key.actions.find((each) => this.#applies(each, key));
    // With nothing written there is no reason to leave insert mode first.
    const interruptsAtOnce = action === "chat.interrupt_turn" && composer.isEmpty;
    if (!interruptsAtOnce && composer.vim?.key(key)) return;
    if (action) this.#perform(action, key);
    else if (key.name === "escape") this.#escape();
    else if (key.name === "ctrl+c") this.#cancel();
    else void this.attempt(() => this.#edit(key));
  }

  #applies(action: Action, key: Press): boolean {
    if (!(action in COMMANDS || action in this.#handlers)) return false;
    const session = this.app?.session;
    const edits = key.text !== undefined || key.actions.some((each) => each.startsWith("editor."));
    // A key that also edits does its other job only from an empty composer.
    if (edits && !this.#parts.ui.composer.isEmpty && action !== "composer.submit") return false;
    switch (action) {
      case "chat.interrupt_turn":
        return Boolean(session?.isBusy || session?.agents.isAtWork);
      case "chat.background_command":
        return session?.isBusy === true;
      case "global.open_agents":
        return session?.isBusy === false || !edits;
      case "global.toggle_side_conversation":
        // Most terminals send the same for Ctrl+/ and Ctrl+-.
        return !isBound(key, "composer.undo");
      default:
        return true;
    }
  }

  #perform(action: Action, key: Press): void {
    const command = COMMANDS[action];
    if (command) this.#parts.outbox.addUntyped(command);
    else void this.attempt(() => this.#handlers[action]?.(key));
  }

  #edit(key: Press): void {
    if (key.name === OVERSIZED_PASTE)
      throw new TiroError(`The paste is over ${MAX_PASTE_MIB} MiB. Put the text in a file, and name that.`);
    const { composer } = this.#parts.ui;
    const image = key.name === "paste" ? pastedImagePath(key.text ?? "") : undefined;
    if (image) composer.attachImage(image);
    else composer.key(key);
  }

  #enter({ name }: Press): void {
    const { field, isTyping } = this.#parts.ui.composer;
    if (name === "enter" && isTyping && field.beforeCursor.endsWith("\\")) field.replaceBack(1, "\n");
    else this.#submit(false);
  }

  #submit(isQueued: boolean): void {
    const { ui, recall, outbox } = this.#parts;
    const draft = ui.composer.take();
    if (draft.text === "") return;
    recall.remember(draft);
    outbox.add(draft, isQueued);
  }

  #escape(): void {
    const { ui, outbox } = this.#parts;
    const session = this.app?.session;
    // People who use Vim press Esc more often than they need to.
    if (!session?.prompts.length || session.isBusy || (ui.composer.vim && !ui.composer.isEmpty)) return;
    if (this.secondPress.press("rewind")) outbox.addUntyped("/rewind");
  }

  #cancel(): void {
    const { ui, recall, quit } = this.#parts;
    const session = this.app?.session;
    if (!ui.composer.isEmpty) recall.remember(ui.composer.take());
    else if (session?.isBusy && !session.turn?.isInterrupting) session.interrupt();
    else if (this.secondPress.press("quit")) quit();
  }

  #showTranscript(startsSearch: boolean): Promise<unknown> {
    const { ui, transcript } = this.#parts;
    const lines = (width: number): string[] => transcript.fullLines(width);
    return page(ui, { title: "Transcript", lines, startsAtEnd: true, startsSearch });
  }

  #redraw(): void {
    this.#parts.ui.terminal.screen.clear();
    this.#parts.transcript.reprint();
  }

  async #stepPermissions(step: number): Promise<void> {
    if (this.app) await (await import("../slash/permissions.ts")).stepPermissions(this.app, step);
  }

  async #visitAgents(step: number): Promise<void> {
    if (this.app) await (await import("../slash/agents.ts")).visitAgents(this.app, step);
  }
}
