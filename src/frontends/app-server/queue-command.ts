// `tiro queue`. Codex's scripts read what it prints on stdout.

import * as v from "valibot";
import { describeError, TiroError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import { printable, printableLine } from "../../base/printable.ts";
import { findHomes } from "../../config/homes.ts";
import type { Client } from "../../protocol/client.ts";
import { textOfInput, type UserInput } from "../../protocol/items.ts";
import { MessageQueue } from "../../store/details/queue.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";
import { type Remote, readRemote } from "../cli/remote.ts";
import { printWarning } from "../terminal-text.ts";
import { connectToDaemon, NO_DAEMON } from "./daemon/connect.ts";
import { connectClient, type RemoteClient } from "./remote-client.ts";

const Added = v.object({ queuedSubmission: v.object({ id: v.string() }) });

export async function queue(args: Arguments, engine: Client): Promise<number> {
  const remote = readRemote(args);
  const actions = (["message", "list", "clear"] as const).filter((flag) => args.has(flag));
  if (!args.has("thread") || actions.length !== 1)
    throw new UsageError("tiro queue needs --thread THREAD, and one of --message TEXT, --list and --clear.");
  if (!args.has("message") && (remote || args.has("resume")))
    throw new UsageError("--remote and --resume need --message.");

  if (remote) await addThrough(remote, args);
  else if (args.has("message")) await addHere(args, engine);
  else show(await findThread(args, engine), args.has("clear"));
  return 0;
}

async function addHere(args: Arguments, engine: Client): Promise<void> {
  const input = inputOf(args);
  const threadId = await findThread(args, engine);
  announce(queueOf(threadId).add(input, uuidV7()).id, threadId);
  if (!args.has("resume")) return;
  await warnIfFails(async () => {
    const daemon = await connectToDaemon();
    if (!daemon) throw new TiroError(NO_DAEMON);
    await resume(threadId, daemon).finally(() => daemon.close());
  });
}

async function addThrough({ url, token }: Remote, args: Arguments): Promise<void> {
  const input = inputOf(args);
  const server = await connectClient(url, token);
  try {
    const threadId = await findThread(args, server);
    const added = await server.call("thread/queue/add", { threadId, input, clientUserMessageId: uuidV7() });
    announce(v.parse(Added, added).queuedSubmission.id, threadId);
    if (args.has("resume")) await warnIfFails(() => resume(threadId, server));
  } finally {
    await server.close();
  }
}

/** What is cleared is printed whole, so that it can be sent again. */
function show(threadId: string, clears: boolean): void {
  const waiting = queueOf(threadId);
  const messages = waiting.list();
  for (const { id, input } of messages) {
    process.stdout.write(`${id}  ${printable(textOfInput(input))}\n`);
    if (clears) waiting.remove(id);
  }
  if (messages.length === 0) process.stderr.write("Nothing is queued.\n");
}

function inputOf(args: Arguments): UserInput[] {
  const text = args.value("message") ?? "";
  if (text.trim() === "") throw new UsageError("--message needs some text.");
  return [{ type: "text", text }];
}

async function findThread(args: Arguments, client: Client): Promise<string> {
  const query = { type: "named", idOrName: args.value("thread") ?? "" } as const;
  const { id, isArchived } = await client.request("describeThread", { query });
  if (isArchived) throw new TiroError(`Thread ${id} is archived. Run: tiro unarchive ${id}`);
  return id;
}

function queueOf(threadId: string): MessageQueue {
  return new MessageQueue(findHomes(process.env).tiro, threadId);
}

function announce(messageId: string, threadId: string): void {
  process.stdout.write(`${printableLine(`Queued message ${messageId} for thread ${threadId}.`)}\n`);
}

function resume(threadId: string, server: RemoteClient): Promise<unknown> {
  return server.call("thread/resume", { threadId, excludeTurns: true });
}

async function warnIfFails(resuming: () => Promise<unknown>): Promise<void> {
  await resuming().catch((error: unknown) =>
    printWarning(`The message is queued, but the thread was not resumed. ${describeError(error)}`),
  );
}
