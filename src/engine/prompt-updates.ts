// Everything that is appended to the prompt between two steps.
import { mergeLayers } from "../config/layer.ts";
import { valueAt } from "../config/toml.ts";
import { INTERRUPTED_NOTE } from "../context/notes.ts";
import { allowedPrefixesLine } from "../context/permissions-section.ts";
import { type Section, sectionUpdates } from "../context/sections.ts";
import type { Mail } from "../protocol/events.ts";
import { type MessageEntry, textMessage } from "../protocol/history.ts";
import type { Delivery } from "./inbox.ts";
import type { TurnContext } from "./turn-context.ts";

export function tellSections({ parts, recorder }: TurnContext, sections: readonly Section[]): void {
  for (const update of sectionUpdates(sections, parts.history.entries)) recorder.record(update);
}

export function tellWhatChanged(turn: TurnContext, sections: readonly Section[]): void {
  const { parts, recorder } = turn;
  const { settings, history, sessions, budget } = parts;
  tellSections(turn, sections);

  const newlyAllowed = settings.current.rig.gate.rules.takeNewlyAllowed();
  const news = [
    newlyAllowed.length > 0 ? allowedPrefixesLine(newlyAllowed) : undefined,
    ...[...parts.features, sessions].map((source) => source.takeNews?.()),
    budget.takeReminder(history, recorder),
  ];
  for (const text of news) if (text) recorder.record(textMessage("developer", text));
}

export function tellOfInterrupt({ parts, recorder }: TurnContext): void {
  const settings = mergeLayers(parts.settings.current.config.layers);
  if (valueAt(settings, ["agents", "interrupt_message"]) !== false) recorder.record(INTERRUPTED_NOTE);
}

export function messageOf({ role, text }: Mail): MessageEntry {
  if (role !== "assistant") return textMessage(role, text);
  return { type: "message", role, content: [{ type: "output_text", text }] };
}

export function deliverMail({ parts, recorder }: TurnContext): void {
  for (const mail of parts.mailbox.splice(0)) recorder.record(messageOf(mail));
}

/** Shows the model the user's waiting input. Returns why features refused it, if they refused all of it. */
export async function deliverInput(turn: TurnContext): Promise<string | undefined> {
  const refusals: (string | undefined)[] = [];
  // It leaves the inbox only once it is recorded, so that an interrupt in between cannot lose it.
  for (let [delivery] = turn.inbox.waiting; delivery; [delivery] = turn.inbox.waiting) {
    const { add, refuse } = await askFeatures(delivery, turn);
    turn.inbox.take();
    refusals.push(refuse);
    if (refuse !== undefined) continue;
    recordInput(delivery, turn);
    for (const message of add) turn.recorder.record(message);
  }
  return refusals.includes(undefined) ? undefined : refusals[0];
}

function recordInput({ shown }: Delivery, { recorder }: TurnContext): void {
  for (const { message, item } of shown) {
    recorder.record(message);
    recorder.emit({ type: "itemStarted", item });
    recorder.emit({ type: "itemCompleted", item });
  }
}

async function askFeatures(
  { input }: Delivery,
  { parts, featureTurn }: TurnContext,
): Promise<{ add: MessageEntry[]; refuse?: string }> {
  const add: MessageEntry[] = [];
  if (input.length === 0) return { add };
  for (const feature of parts.features) {
    try {
      const answer = await feature.onInput?.(input, featureTurn);
      if (answer?.refuse !== undefined) return { add: [], refuse: answer.refuse };
      add.push(...(answer?.add ?? []));
    } catch (error) {
      // The turn is over, and the other features must still have their say.
      if (!featureTurn.signal.aborted) throw error;
    }
  }
  return { add };
}
