import type { Span } from "./feature.ts";

export interface FoundSpan {
  readonly span: Span;
  text: string;
}

/** Hears each piece of text as soon as it is known which span holds it, if any. */
type OnText = (text: string, inside: FoundSpan | undefined) => void;

/**
 * Takes an answer piece by piece, and sets the tagged spans apart. How the answer is cut into pieces makes no
 * difference. A span that is never closed runs to the end, unless it is stray: then its tag was only talked about,
 * as is a tag right after a backtick.
 */
export class SpanSplitter {
  /** What lies outside every span. It only grows, as does the text of each span. */
  shown = "";
  readonly found: FoundSpan[] = [];
  readonly #spans: readonly Span[];
  /** Only a plan has other spans inside it. */
  readonly #open: FoundSpan[] = [];
  /** What may yet turn out to be a tag. */
  #held = "";
  #lastCharacter = "";
  readonly #onText: OnText | undefined;

  constructor(spans: readonly Span[], onText?: OnText) {
    this.#spans = spans;
    this.#onText = onText;
  }

  push(piece: string): this {
    this.#held += piece;
    while (this.#held !== "" && this.#advance());
    return this;
  }

  end(): this {
    const unclosed = this.#open.at(-1);
    if (unclosed?.span.isStray) {
      this.#open.pop();
      this.found.pop();
      this.#held = `<${unclosed.span.tag}>${unclosed.text}${this.#held}`;
    }
    this.#keep(this.#held.length);
    return this;
  }

  /** False if it takes more text to go on. */
  #advance(): boolean {
    const tags = this.#held.startsWith("<") ? this.#expectedTags() : [];
    const match = tags.find(({ tag }) => this.#held.startsWith(tag));
    if (match) {
      this.#held = this.#held.slice(match.tag.length);
      this.#lastCharacter = ">";
      if (match.opens) this.#enter(match.opens);
      else this.#open.pop();
      return true;
    }
    if (tags.some(({ tag }) => tag.startsWith(this.#held))) return false;
    const next = this.#held.indexOf("<", 1);
    this.#keep(next === -1 ? this.#held.length : next);
    return true;
  }

  #expectedTags(): { readonly tag: string; readonly opens?: Span }[] {
    const inside = this.#open.at(-1)?.span;
    const closing = inside ? [{ tag: `</${inside.tag}>` }] : [];
    if (this.#lastCharacter === "`" || (inside && !inside.isPlan)) return closing;
    const allowed = this.#spans.filter((span) => !(inside && span.isPlan));
    return [...closing, ...allowed.map((span) => ({ tag: `<${span.tag}>`, opens: span }))];
  }

  #enter(span: Span): void {
    const found = { span, text: "" };
    this.found.push(found);
    this.#open.push(found);
  }

  #keep(length: number): void {
    const text = this.#held.slice(0, length);
    const inside = this.#open.at(-1);
    if (inside) inside.text += text;
    else this.shown += text;
    this.#onText?.(text, inside);
    this.#held = this.#held.slice(length);
    this.#lastCharacter = text.at(-1) ?? this.#lastCharacter;
  }
}
