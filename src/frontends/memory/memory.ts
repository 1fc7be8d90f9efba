// `tiro memory`.

import { TiroError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import type { Client } from "../../protocol/client.ts";
import {
  describeForgotten,
  describeMemory,
  describeRun,
  type MemoryJob,
} from "../../protocol/extensions/memory.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { readStdin } from "../exec/prompt.ts";
import { printJsonLine } from "../terminal-text.ts";

export async function show(args: Arguments, client: Client): Promise<number> {
  print(args, await client.request("readMemory", { config: configRequest(args) }), describeMemory);
  return 0;
}

export async function run(args: Arguments, client: Client): Promise<number> {
  const result = await client.request("runMemory", await jobOf(args));
  print(args, result, describeRun);
  return result.status === "completed" ? 0 : 1;
}

export async function forget(args: Arguments, client: Client): Promise<number> {
  const [name] = args.operands;
  if (!name) throw new UsageError("Name the thread or the note to forget. `tiro memory show` lists them.");
  print(args, await client.request("forgetMemory", { name }), describeForgotten);
  return 0;
}

export async function clear(args: Arguments, client: Client): Promise<number> {
  if (!args.has("force"))
    throw new TiroError("This removes every memory and note for good. Add --force to go on.");
  return clearUnasked(args, client);
}

export async function clearUnasked(_args: Arguments, client: Client): Promise<number> {
  await client.request("clearMemory", {});
  process.stdout.write("Tiro's memory is empty, and the threads so far are not read again.\n");
  return 0;
}

/** A thread starts its run with `-`, and sends the job on stdin. The engine checks it. */
async function jobOf(args: Arguments): Promise<MemoryJob> {
  const [operand] = args.operands;
  if (operand === undefined) return { config: configRequest(args), all: args.has("all") };
  if (operand !== "-") throw new UsageError(`tiro memory run takes no operand, but got "${operand}".`);
  const text = await readStdin(undefined);
  try {
    return JSON.parse(text ?? "") as MemoryJob;
  } catch {
    throw new UsageError("The job on stdin is not JSON. To make memories now, leave out the -.");
  }
}

function print<Result extends object>(
  args: Arguments,
  result: Result,
  describe: (result: Result) => string,
): void {
  if (args.has("json")) printJsonLine(result);
  else process.stdout.write(`${printable(describe(result))}\n`);
}
