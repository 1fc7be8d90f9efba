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
} from "../../protocol/extensions/feedback.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { threadQuery } from "../cli/thread-query.ts";
import { printJsonLine } from "../terminal-text.ts";

export async function feedback(args: Arguments, client: Client): Promise<number> {
  const subject = await subjectOf(args, client);
  const offered = await client.request("previewFeedback", subject);
  if (args.has("preview")) {
    const part = offered.find(({ name }) => name === args.value("preview"));
    if (!part) throw new TiroError("This folder has no thread. Name one: `tiro threads --all` lists them.");
    process.stdout.write(printable(part.text));
    return 0;
  }

  const isJson = args.has("json");
  if (!isJson) process.stdout.write(`${describeParts(offered)}\n\n`);
  const choice = await choose(args, offered);
  if (!choice) {
    if (isJson) printJsonLine({ parts: offered.map(({ text, ...part }) => ({ ...part, bytes: Buffer.byteLength(text) })) });
    else process.stdout.write("Nothing was saved. Read a part with --preview, and choose with --include.\n");
    return 0;
  }

  const target = args.value("save-to");
  const saved = await client.request("saveFeedback", { ...subject, ...choice, path: target && resolve(target) });
  if (isJson) printJsonLine(saved);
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

async function choose(args: Arguments, offered: readonly FeedbackPart[]): Promise<FeedbackChoice | undefined> {
  const given = { category: args.value("category"), note: args.value("note") };
  if (args.has("include")) {
    const parts = partsNamed(args.values("include").join(), offered);
    if (parts) return { ...given, category: given.category ?? "other", parts };
    throw new UsageError(`--include takes all, none, or some of ${offered.map(({ name }) => name).join()}.`);
  }
  if (!process.stdin.isTTY || !process.stdout.isTTY || args.has("json")) return undefined;
  return (await import("./interview.ts")).interview(offered, given);
}
