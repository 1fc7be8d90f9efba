// `tiro feedback`.
import { resolve } from "node:path";
import { TiroError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import type { Client } from "../../protocol/client.ts";
import {
  describeParts,
  describeSaved,
  type FeedbackChoice,
  type FeedbackPart,
  type FeedbackSubject,
  partsNamed,
  partsOnOffer,
} from "../../protocol/extensions/feedback.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { threadQuery } from "../cli/thread-query.ts";
import { printJsonLine } from "../terminal-text.ts";

export async function feedback(args: Arguments, client: Client): Promise<number> {
  const subject = await subjectOf(args, client);
  if (args.has("include") && !args.has("preview"))
    return save(args, client, subject, choiceOf(args, subject));

  const offered = await client.request("previewFeedback", subject);
  if (args.has("preview")) return printPart(offered, args.value("preview"));
  if (args.has("json")) {
    const parts = offered.map(({ text, ...part }) => ({ ...part, bytes: Buffer.byteLength(text) }));
    printJsonLine({ parts });
    return 0;
  }

  process.stdout.write(`${describeParts(offered)}\n\n`);
  const given = { category: args.value("category"), note: args.value("note") };
  const canAsk = process.stdin.isTTY && process.stdout.isTTY;
  const choice = canAsk && (await (await import("./interview.ts")).interview(offered, given));
  if (choice) return save(args, client, subject, choice);
  process.stdout.write("Nothing was saved. Read a part with --preview, and choose with --include.\n");
  return 0;
}

function printPart(offered: readonly FeedbackPart[], wanted: string | undefined): number {
  const part = offered.find(({ name }) => name === wanted);
  if (!part) throw new TiroError("This folder has no thread. Name one: `tiro threads --all` lists them.");
  process.stdout.write(printable(part.text));
  return 0;
}

async function save(
  args: Arguments,
  client: Client,
  subject: FeedbackSubject,
  choice: FeedbackChoice,
): Promise<number> {
  const target = args.value("save-to");
  const saved = await client.request("saveFeedback", {
    ...subject,
    ...choice,
    path: target && resolve(target),
  });
  if (args.has("json")) printJsonLine(saved);
  else process.stdout.write(`${printable(describeSaved(saved))}\n`);
  return 0;
}

/** It pins the thread by its id, so that what is saved is what was listed. A folder need not have one. */
async function subjectOf(args: Arguments, client: Client): Promise<FeedbackSubject> {
  const config = configRequest(args);
  const query = threadQuery(args);
  try {
    const { id } = await client.request("describeThread", { query });
    return { config, query: { type: "named", idOrName: id } };
  } catch (error) {
    if (query.type === "named" || !(error instanceof TiroError)) throw error;
    return { config };
  }
}

function choiceOf(args: Arguments, { query }: FeedbackSubject): FeedbackChoice {
  const names = partsOnOffer(query !== undefined);
  const parts = partsNamed(args.values("include").join(), names);
  if (!parts) throw new UsageError(`--include takes all, none, or some of ${names.join()}.`);
  return { category: args.value("category") ?? "other", note: args.value("note"), parts };
}
