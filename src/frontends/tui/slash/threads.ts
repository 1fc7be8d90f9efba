// The commands that open, name and export threads.
import { writeFileSync } from "node:fs";
import { describeError, errorCode, TiroError } from "../../../base/errors.ts";
import { PRIVATE_FILE } from "../../../base/private-files.ts";
import { resolveUserPath } from "../../../config/homes.ts";
import type { ThreadRequest } from "../../../protocol/requests.ts";
import type { ThreadSummary } from "../../../protocol/stored-threads.ts";
import type { App } from "../app.ts";
import { choose, type Option } from "../dialogs/choice.ts";
import { confirm } from "../dialogs/confirm.ts";
import { askText } from "../dialogs/text-prompt.ts";
import { age, shortPath } from "../format.ts";
import { safeLine } from "../layout.ts";
import { note } from "../transcript/cell.ts";
import { requireIdle, requireStored } from "./command.ts";

const LISTED_THREADS = 100;
const INTERACTIVE_SOURCES = ["cli", "vscode"];

/** Resolves with the id of a thread. */
export async function pickThread(
  app: App,
  purpose: "resume" | "fork",
  openId?: string,
): Promise<string | undefined> {
  const title = purpose === "resume" ? "Resume a thread" : "Fork a thread";
  for (let isWide = app.launch.listsAllFolders && app.launch.listsAllSources; ; isWide = true) {
    const widen = isWide
      ? []
      : [{ label: "Show every thread…", detail: "all folders, and tiro exec", value: null }];
    const search = async (words: string): Promise<Option<string | null>[]> => [
      ...(await listThreads(app, words, isWide)).filter(({ value }) => value !== openId),
      ...widen,
    ];
    const picked = await choose(app.ui, { title, options: await search(""), search });
    if (picked !== null) return picked;
  }
}

async function listThreads(
  { client, launch, setup }: App,
  search: string,
  isWide: boolean,
): Promise<Option<string>[]> {
  const { threads } = await client.request("listThreads", {
    cwds: isWide || launch.listsAllFolders ? undefined : [setup.cwd],
    sources: isWide || launch.listsAllSources ? undefined : INTERACTIVE_SOURCES,
    search: search || undefined,
    limit: LISTED_THREADS,
  });
  return threads.map(({ id, name, preview, cwd, updatedAt, forkedFromId }) => ({
    label: safeLine((name ?? preview).replace(/\s+/g, " ")),
    detail: [forkedFromId && "copy", cwd !== setup.cwd && shortPath(cwd), age(updatedAt)]
      .filter(Boolean)
      .join(" · "),
    value: id,
  }));
}

async function switchTo(app: App, start: ThreadRequest["start"], heading: string): Promise<void> {
  requireIdle(app);
  const { thread, prompts } = app.session;
  await app.open(start, heading);
  if (prompts.length > 0 && thread.info.path !== null)
    app.transcript.add(note(`To go back: /resume ${thread.info.id}`));
}

export function startNew(app: App): Promise<void> {
  return switchTo(app, { type: "new" }, "New thread");
}

export async function resume(app: App, name: string): Promise<void> {
  requireIdle(app);
  const idOrName = name || (await pickThread(app, "resume", app.session.thread.info.id));
  if (idOrName) await switchTo(app, { type: "resume", query: { type: "named", idOrName } }, "Resumed");
}

export function fork(app: App): Promise<void> {
  requireStored(app);
  return switchTo(app, { type: "fork", query: app.threadQuery }, "Forked");
}

export async function archive(app: App): Promise<void> {
  requireStored(app);
  const { id } = await leaveFor(app, "archiveThread");
  app.transcript.add(note(`Archived the thread. To get it back: tiro unarchive ${id}`));
}

export async function deleteThread(app: App): Promise<void> {
  requireStored(app);
  requireIdle(app);
  if (!(await confirm(app, "Delete this thread and its checkpoints for good?", "delete it"))) return;
  await leaveFor(app, "deleteThread");
  app.transcript.add(note("Deleted the thread"));
}

/** Neither can be done to an open thread, so a new one takes its place first. */
async function leaveFor(app: App, request: "archiveThread" | "deleteThread"): Promise<ThreadSummary> {
  requireIdle(app);
  const query = app.threadQuery;
  await app.open({ type: "new" }, "New thread");
  return app.client.request(request, { query });
}

export async function rename(app: App, given: string): Promise<void> {
  requireStored(app);
  const name = given || (await askText(app.ui, { title: "Name this thread" }));
  if (!name) return;
  const named = await app.client.request("nameThread", { query: app.threadQuery, name });
  app.session.name = named.name;
  app.transcript.add(note(`Named this thread ${name}`));
}

export async function exportThread(app: App, name: string): Promise<void> {
  requireStored(app);
  const { id, cwd } = app.session.thread.info;
  const { markdown } = await app.client.request("exportThread", { query: app.threadQuery });
  const path = resolveUserPath(name || `tiro-${id}.md`, app.client.isRemote ? "." : cwd, process.env);
  try {
    writeFileSync(path, markdown, { flag: "wx", mode: PRIVATE_FILE });
  } catch (error) {
    const cause = errorCode(error) === "EEXIST" ? "it exists already" : describeError(error);
    throw new TiroError(`Cannot write ${path}: ${cause}. Give /export another name.`);
  }
  app.transcript.add(note(`Saved the thread to ${shortPath(path, cwd)}`));
}
