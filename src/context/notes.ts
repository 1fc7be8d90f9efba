// What Tiro tells the model when something out of the ordinary has happened.
import { type HistoryEntry, type MessageEntry, textMessage, textOf } from "../protocol/history.ts";

export const INTERRUPTED_NOTE: MessageEntry = textMessage(
  "user",
  "<turn_aborted>\nThe user stopped the last turn. What it had begun may be half done, so check before you build on it.\n</turn_aborted>",
);

export const TRUNCATED_NOTE: MessageEntry = textMessage(
  "developer",
  "Your last response reached the output limit and was cut off. An unfinished tool call in it was not run. Go on in smaller steps: split a large patch into several.",
);

export const FILTERED_NOTE: MessageEntry = textMessage(
  "developer",
  "The provider's content filter stopped your last response, and will stop the same content again. Tell the user what you cannot do, and offer what you can do instead.",
);

export function repetitionNote(times: number, limit: number): MessageEntry {
  return textMessage(
    "developer",
    `You have made the same call ${times} times in a row, with the same result. Do something else, or tell the user what blocks you. The turn ends at ${limit}.`,
  );
}

/** `instructions` are the new model's own. The thread's first ones stay in place, so they cannot be replaced. */
export function modelSwitchNote(slug: string, instructions: string | undefined): MessageEntry {
  const own = instructions
    ? `\nThese instructions now take the place of the first ones:\n\n${instructions}`
    : "";
  return textMessage(
    "developer",
    `<model_switch>\nThis conversation last ran on another model, and goes on with you, ${slug}. Your tools may differ from those in the calls above: use only the ones that you have now.${own}\n</model_switch>`,
  );
}

export function isModelSwitchNote(entry: HistoryEntry): boolean {
  return (
    entry.type === "message" &&
    entry.role === "developer" &&
    textOf(entry.content).startsWith("<model_switch>")
  );
}

export const FRESH_WINDOW_NOTE: MessageEntry = textMessage(
  "developer",
  "You asked for a fresh context window, and this is it. Work on the request above may be partly done: read your notes, if you have any, before you go on.",
);
