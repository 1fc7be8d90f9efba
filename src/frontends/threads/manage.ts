// The commands about one stored thread. Codex's scripts read what archive, unarchive and delete print on stdout.
import { TiroError } from "../../base/errors.ts";
import { isUuid } from "../../base/ids.ts";
import { printable, printableLine } from "../../base/printable.ts";
import type { Engine } from "../../engine/engine.ts";
import type { Client } from "../../protocol/client.ts";
import type { ThreadQuery } from "../../protocol/requests.ts";
import type { ThreadSummary } from "../../protocol/stored-threads.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";
import { remotable } from "../cli/remote.ts";
import { threadQuery } from "../cli/thread-query.ts";
import { printWarning } from "../terminal-text.ts";

export async function rename(args: Arguments, engine: Engine): Promise<number> {
  const name = args.operands.at(-1);
  if (name === undefined) throw new UsageError("tiro rename needs the new name.");
  const query: ThreadQuery =
    args.operands.length > 1 ? threadQuery(args) : { type: "latest", cwd: args.value("cd") ?? process.cwd() };
  const thread = await engine.request("nameThread", { query, name });
  return report(`Named session ${thread.id} "${printableLine(thread.name ?? name)}".`, thread);
}

export async function exportThread(args: Arguments, engine: Engine): Promise<number> {
  const { markdown, warnings } = await engine.request("exportThread", { query: threadQuery(args) });
  warnings.forEach(printWarning);
  process.stdout.write(printable(markdown));
  return 0;
}

export const archive = remotable(async (args, client) => {
  const thread = await client.request("archiveThread", { query: namedThread(args) });
  return report(`Archived session ${thread.id}.`, thread);
});

export const unarchive = remotable(async (args, client) => {
  const thread = await client.request("unarchiveThread", { query: namedThread(args) });
  return report(`Unarchived session ${thread.id}.`, thread);
});

export const deleteThread = remotable(async (args, client) => {
  const query = namedThread(args);
  if (args.has("force") && !isUuid(query.idOrName))
    throw new TiroError("--force requires a session UUID; names must be confirmed interactively.");
  const id = args.has("force") ? query.idOrName : await confirmedId(query, client);
  if (id === undefined) {
    process.stderr.write("Nothing was deleted.\n");
    return 0;
  }
  const thread = await client.request("deleteThread", { query: { type: "named", idOrName: id } });
  return report(`Deleted session ${thread.id}.`, thread);
});

async function confirmedId(query: ThreadQuery, client: Client): Promise<string | undefined> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    throw new TiroError(
      "cannot confirm session deletion without an interactive terminal; rerun with --force and a session UUID.",
    );
  }
  const { id, name, preview } = await client.request("describeThread", { query });
  process.stderr.write(`Delete thread ${id} (${printableLine(name ?? preview)}) for good? [y/N] `);
  for await (const answer of process.stdin) return /^y(es)?$/i.test(String(answer).trim()) ? id : undefined;
  return undefined;
}

function namedThread({
  operands: [idOrName],
  commandPath,
}: Arguments): Extract<ThreadQuery, { type: "named" }> {
  if (idOrName === undefined)
    throw new UsageError(
      `tiro ${commandPath.join(" ")} needs a thread's id or name. \`tiro threads\` lists them.`,
    );
  return { type: "named", idOrName };
}

function report(message: string, { isOwn, path }: ThreadSummary): number {
  process.stdout.write(`${message}\n`);
  if (!isOwn)
    process.stderr.write(
      `This holds in Tiro only. Codex still has the thread as it was, in ${printableLine(path)}.\n`,
    );
  return 0;
}
