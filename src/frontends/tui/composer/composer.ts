import { type Context, MAIN_CONTEXTS } from "../keys/actions.ts";
import { isBound, type Press } from "../keys/keymap.ts";
import { bold, cyan, magenta } from "../style.ts";
import { TextField } from "./text-field.ts";
import type { Vim } from "./vim/vim.ts";

const FOLDS_OVER = { lines: 10, characters: 1000 };
const PLACEHOLDER = "Ask for anything";

/** A large paste, or an image as a path or a data URL. A label stands for it in the text. */
export interface Attachment {
  readonly type: "paste" | "image";
  readonly content: string;
}

export interface Draft {
  readonly text: string;
  readonly attachments: ReadonlyMap<string, Attachment>;
}

export function plainDraft(text: string): Draft {
  return { text, attachments: new Map() };
}

/** The text with its pastes unfolded. */
export function unfolded({ text, attachments }: Draft): string {
  return text.replace(/\[Pasted [^\]]+\]/g, (label) => attachments.get(label)?.content ?? label);
}

/** Where the user writes. */
export class Composer {
  readonly field = new TextField();
  /** Set while Vim's keys are on. */
  vim: Vim | undefined;
  /** Kept for the whole run, so that a label still works when undo or the queue brings it back. */
  readonly #attachments = new Map<string, Attachment>();

  get isEmpty(): boolean {
    return this.field.text === "";
  }

  get contexts(): readonly Context[] {
    return this.vim?.contexts ?? MAIN_CONTEXTS;
  }

  /** Whether a letter would go into the text. */
  get isTyping(): boolean {
    return this.vim?.isTyping ?? true;
  }

  async useVim(isOn: boolean): Promise<void> {
    this.field.group(false);
    this.vim = isOn ? new (await import("./vim/vim.ts")).Vim(this.field) : undefined;
  }

  get draft(): Draft {
    const text = this.field.text.trim();
    return { text, attachments: new Map([...this.#attachments].filter(([label]) => text.includes(label))) };
  }

  take(): Draft {
    const { draft } = this;
    this.field.group(false);
    this.field.text = "";
    this.vim?.restart();
    return draft;
  }

  /** Puts text back, ahead of what has been typed since. */
  restore(...texts: readonly string[]): void {
    this.field.text = [...texts, this.field.text].filter(Boolean).join("\n");
  }

  attachImage(content: string): void {
    this.field.insert(`${this.#label("Image", { type: "image", content })} `);
  }

  /** A label in place of the text, if the text is large. */
  folded(text: string): string {
    const lineCount = text.trimEnd().split("\n").length;
    if (lineCount <= FOLDS_OVER.lines && text.length <= FOLDS_OVER.characters) return text;
    const size = lineCount > 1 ? `${lineCount} lines` : `${text.length} characters`;
    return this.#label(`Pasted ${size}`, { type: "paste", content: text });
  }

  key(key: Press): void {
    const label = isBound(key, "editor.delete_backward") ? this.#labelBeforeCursor() : undefined;
    if (label) this.field.replaceBack(label.length, "");
    else if (key.name === "paste") this.field.insert(this.folded(key.text ?? ""));
    else this.field.key(key);
  }

  render(width: number): string[] {
    const colour = this.field.text.startsWith("!") ? magenta : cyan;
    const lines = this.field.render(bold(colour("› ")), width, PLACEHOLDER);
    return this.vim?.withSelection(lines) ?? lines;
  }

  #label(name: string, attachment: Attachment): string {
    const label = `[${name} #${this.#attachments.size + 1}]`;
    this.#attachments.set(label, attachment);
    return label;
  }

  #labelBeforeCursor(): string | undefined {
    const { beforeCursor } = this.field;
    return [...this.#attachments.keys()].find((label) => beforeCursor.endsWith(label));
  }
}
