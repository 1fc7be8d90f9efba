// Lets the user overrule the automatic reviewer.
import { TiroError } from "../../../base/errors.ts";
import type { Refusal } from "../../../protocol/extensions/auto-review.ts";
import type { App } from "../app.ts";
import { bodyLines } from "../dialogs/approval.ts";
import { choose } from "../dialogs/choice.ts";
import { safeLine } from "../layout.ts";
import { note } from "../transcript/cell.ts";
import { scriptOf } from "../transcript/command.ts";

export async function approve(app: App): Promise<void> {
  const { thread } = app.session;
  const refusal = await pick(app, await thread.request("listRefusals", {}));
  if (!refusal) return;

  const shown = { ...refusal, reason: `the reviewer refused it: ${refusal.reason}` };
  const isApproved = await choose(app.ui, {
    title: "Approve this after all?",
    body: (width) => bodyLines(shown, thread.info.cwd, width),
    needsReading: (isYes: boolean) => isYes,
    // A key that was meant for the command or the list must approve nothing.
    isUnasked: true,
    options: [
      { label: "No", value: false, key: "n" },
      { label: "Yes, once, and have the model try again", value: true, key: "y" },
    ],
  });
  if (!isApproved) return;
  await thread.request("approveRefusal", { id: refusal.id, retry: true });
  app.transcript.add(note("You approved it, and the model has been told."));
}

async function pick({ ui }: App, refusals: readonly Refusal[]): Promise<Refusal | undefined> {
  if (refusals.length === 0)
    throw new TiroError("The automatic reviewer has refused nothing since this thread was opened.");
  if (refusals.length === 1) return refusals[0];
  const options = refusals.map((refusal) => {
    const { action, summary } = refusal;
    return {
      label: safeLine(action.type === "command" ? scriptOf(action.command) : summary),
      value: refusal,
    };
  });
  return choose(ui, { title: "Which refused action?", options });
}
