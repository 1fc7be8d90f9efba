// A question on the side. A read-only copy of the thread answers it, and the thread itself never hears of it.
import { TiroError } from "../../../base/errors.ts";
import type { ThreadHandle } from "../../../protocol/thread-handle.ts";
import type { App } from "../app.ts";
import { askText } from "../dialogs/text-prompt.ts";
import { cost } from "../format.ts";
import { echo, note } from "../transcript/cell.ts";
import { answerLines } from "../transcript/markdown.ts";
import { requireStored } from "./command.ts";

const FRAME =
  "The next message is a question on the side. Answer only it, briefly, and do not go on with any earlier task.";
const RECAP = "Recap this conversation: what was asked, what has been done, and the next step.";

interface Answer {
  text: string;
  costUsd?: number;
}

export async function side(app: App, given: string): Promise<void> {
  requireStored(app);
  const question = given || (await askText(app.ui, { title: "Ask on the side" }));
  if (question) await askCopy(app, question, `/side ${question}`);
}

export function recap(app: App): Promise<void> {
  requireStored(app);
  return askCopy(app, RECAP, "/recap");
}

async function askCopy(app: App, question: string, heading: string): Promise<void> {
  const { ui, client, transcript, config, threadQuery: query } = app;
  const start = { type: "fork", query } as const;
  const copy = await client.startThread(config, { start, ephemeral: true, isAttended: false, source: "cli" });
  try {
    // Plan mode takes away every write, and keeps hidden what the permissions hide.
    await copy.request("configure", { mode: { name: "plan", instructions: FRAME } });
    copy.submit({ type: "input", input: [{ type: "text", text: question }] });
    const { text, costUsd } = await ui.waitFor("Asking on the side", answerOf(copy));
    transcript.add(echo(heading));
    transcript.add((view) => answerLines(text, view));
    transcript.add(note(costUsd ? `Not part of the thread · ${cost(costUsd)}` : "Not part of the thread"));
  } finally {
    copy.submit({ type: "shutdown" });
  }
}

async function answerOf(copy: ThreadHandle): Promise<Answer> {
  const answer: Answer = { text: "" };
  for await (const event of copy.events) {
    if (event.type === "submissionRefused") throw new TiroError(event.message);
    if (event.type === "tokenUsage") answer.costUsd = event.turn.costUsd;
    if (event.type === "itemCompleted" && event.item.type === "agentMessage") answer.text = event.item.text;
    if (event.type !== "turnCompleted") continue;
    if (event.end.status === "failed") throw new TiroError(event.end.error.message);
    return answer;
  }
  throw new TiroError("The copy of the thread was closed before it answered. Ask again.");
}
