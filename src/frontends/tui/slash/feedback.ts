// `/feedback`: the user sees each part of the bundle, and chooses which go in.
import {
  describePart,
  describeSaved,
  FEEDBACK_CATEGORIES,
  type FeedbackPart,
  type FeedbackPartName,
  REPORT_CONTENTS,
} from "../../../protocol/extensions/feedback.ts";
import type { App } from "../app.ts";
import { choose, type Option } from "../dialogs/choice.ts";
import { page } from "../dialogs/pager.ts";
import { askText } from "../dialogs/text-prompt.ts";
import { hang, safe, wrap } from "../layout.ts";
import { dim } from "../style.ts";
import type { Ui } from "../ui.ts";

/** With no part, it goes on. */
interface Picked {
  readonly part?: FeedbackPart;
  readonly views?: true;
}

export async function feedback(app: App, argument: string): Promise<void> {
  const { ui, client, session, transcript } = app;
  const isStored = session.prompts.length > 0 && session.thread.info.path !== null;
  const subject = { config: app.config, query: isStored ? app.threadQuery : undefined };
  const offered = await ui.waitFor("Gathering", client.request("previewFeedback", subject));
  const category = await choose(ui, {
    title: "What is it about?",
    options: Object.entries(FEEDBACK_CATEGORIES).map(([label, detail]) => ({ label, detail, value: label })),
  });
  if (category === undefined) return;
  const parts = await chooseParts(ui, offered);
  if (parts === undefined) return;
  const note = await askText(ui, {
    title: "What happened?",
    detail: "You can leave this empty.",
    initial: argument,
  });
  if (note === undefined) return;

  const saved = await client.request("saveFeedback", { ...subject, category, parts, note });
  transcript.add(({ width }) => hang("  ", safe(describeSaved(saved)), width));
}

async function chooseParts(
  ui: Ui,
  offered: readonly FeedbackPart[],
): Promise<FeedbackPartName[] | undefined> {
  const chosen = new Set<FeedbackPartName>();
  const optionOf = (part: FeedbackPart): Option<Picked> => ({
    label: `[${chosen.has(part.name) ? "x" : " "}] ${part.name}`,
    detail: describePart(part),
    value: { part },
  });
  for (let selected = 0; ; ) {
    const pick: Picked | undefined = await choose<Picked>(ui, {
      title: "What goes in the bundle?",
      body: (width) =>
        hang("  ", dim(`${REPORT_CONTENTS} Secrets are redacted, and nothing is sent.`), width),
      options: [...offered.map(optionOf), { label: "Go on", value: {} }],
      selected,
      variant: { hint: "view", of: (value) => ({ ...value, views: true }) },
    });
    if (!pick) return undefined;
    const { part, views } = pick;
    if (!part) return [...chosen];
    selected = offered.indexOf(part);
    if (views) await page(ui, { title: part.file, lines: (width) => wrap(safe(part.text), width) });
    else if (!chosen.delete(part.name)) chosen.add(part.name);
  }
}
