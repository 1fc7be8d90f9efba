// The items that a message with spans is shown as: its words, and each plan in it.
import type { Span } from "./feature.ts";
import { type FoundSpan, SpanSplitter } from "./span-splitter.ts";

const LEADING_BLANK_LINES = /^\s*\n/;

export interface Part {
  readonly type: "agentMessage" | "plan";
  readonly id: string;
  readonly text: string;
}

/** Leaves out the parts that are blank, and the blank lines with which a part begins. */
export function partsOf(id: string, { shown, found }: SpanSplitter): Part[] {
  const plans = found
    .filter(({ span }) => span.isPlan)
    .map(({ text }, index): Part => ({ type: "plan", id: planId(id, index), text }));
  return [{ type: "agentMessage", id, text: shown } as const, ...plans]
    .filter(({ text }) => /\S/.test(text))
    .map((part) => ({ ...part, text: part.text.replace(LEADING_BLANK_LINES, "") }));
}

function planId(messageId: string, index: number): string {
  return `${messageId}-plan${index || ""}`;
}

interface GrowingPart extends Omit<Part, "text"> {
  hasBegun: boolean;
  /** Blank space waits for what follows it, since a span may, and then it is dropped. */
  unshown: string;
}

/** The same parts while the message streams. A delta costs only its own length, however long the message is. */
export class StreamedParts {
  readonly #splitter: SpanSplitter;
  readonly #words: GrowingPart;
  readonly #plans = new Map<FoundSpan, GrowingPart>();
  readonly #grown = new Set<GrowingPart>();

  constructor(id: string, spans: readonly Span[]) {
    this.#words = { type: "agentMessage", id, hasBegun: false, unshown: "" };
    this.#splitter = new SpanSplitter(spans, (text, inside) => {
      if (inside && !inside.span.isPlan) return;
      const part = inside ? this.#planOf(inside) : this.#words;
      part.unshown += text;
      if (/\S/.test(text)) this.#grown.add(part);
    });
  }

  /** The text that each part has gained, the words first. */
  push(delta: string): Part[] {
    this.#grown.clear();
    this.#splitter.push(delta);
    const words = this.#grown.delete(this.#words) ? [this.#words] : [];
    return [...words, ...this.#grown].map(takeUnshown);
  }

  #planOf(span: FoundSpan): GrowingPart {
    const known = this.#plans.get(span);
    if (known) return known;
    const index = this.#splitter.found.filter((other) => other.span.isPlan).indexOf(span);
    const plan: GrowingPart = {
      type: "plan",
      id: planId(this.#words.id, index),
      hasBegun: false,
      unshown: "",
    };
    this.#plans.set(span, plan);
    return plan;
  }
}

/** A streaming message whose spans are all stray. Only what may be the start of a tag is held back. */
export class StreamedWords {
  readonly #id: string;
  readonly #splitter: SpanSplitter;
  #unshown = "";

  constructor(id: string, spans: readonly Span[]) {
    this.#id = id;
    this.#splitter = new SpanSplitter(spans, (text, inside) => {
      if (!inside) this.#unshown += text;
    });
  }

  push(delta: string): Part[] {
    this.#unshown = "";
    this.#splitter.push(delta);
    return this.#unshown === "" ? [] : [{ type: "agentMessage", id: this.#id, text: this.#unshown }];
  }
}

function takeUnshown(part: GrowingPart): Part {
  const words = part.unshown.trimEnd();
  const text = part.hasBegun ? words : words.replace(LEADING_BLANK_LINES, "");
  part.unshown = part.unshown.slice(words.length);
  part.hasBegun = true;
  return { type: part.type, id: part.id, text };
}
