// An item between its start and its end.
import type { Item } from "../../../protocol/items.ts";
import type { MarkdownStream } from "./markdown.ts";

export interface Running {
  readonly item: Item;
  /** What its deltas have brought; unless it has a `message`, only the end. */
  text: string;
  /** It has outlived its turn, or the user has put it in the background. */
  isInBackground: boolean;
  /** Set for an answer that is printed as it streams. */
  readonly message?: { readonly stream: MarkdownStream; hasPrinted: boolean };
}

/** Which of the model's reasoning is shown. */
export type ReasoningShown = "none" | "summary" | "raw";

/** The item as it stands. */
export function soFar({ item, text }: Running): Item {
  if (item.type === "commandExecution") return { ...item, aggregatedOutput: text };
  if (item.type === "reasoning") return { ...item, summary: [text] };
  return "text" in item ? { ...item, text } : item;
}

/** Undefined for reasoning of which nothing is to be shown. */
export function shownPart(item: Item, reasoning: ReasoningShown): Item | undefined {
  if (item.type !== "reasoning") return item;
  const shown = { ...item, content: reasoning === "raw" ? item.content : [] };
  return reasoning === "none" || shown.summary.length + shown.content.length === 0 ? undefined : shown;
}
