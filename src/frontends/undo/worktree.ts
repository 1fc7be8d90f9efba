// `tiro worktree list`, `apply` and `remove`.
import { printableLine } from "../../base/printable.ts";
import type { Client } from "../../protocol/client.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { printJsonLine, printWarning } from "../terminal-text.ts";

export async function list(args: Arguments, client: Client): Promise<number> {
  const worktrees = await client.request("listWorktrees", { config: configRequest(args) });
  if (worktrees.length === 0) process.stderr.write("There are no worktrees. `--worktree` makes one.\n");
  for (const worktree of worktrees) {
    const { id, path, repository, unmerged } = worktree;
    const state = unmerged.length > 0 ? `unmerged: ${unmerged.join(", ")}` : "nothing to merge";
    print(args, worktree, [`${id}  ${state}`, `  ${path}`, ...(repository ? [`  of ${repository}`] : [])]);
  }
  return 0;
}

export async function apply(args: Arguments, client: Client): Promise<number> {
  const result = await client.request("applyWorktree", { config: configRequest(args), id: idOf(args) });
  const heading =
    result.paths.length > 0 ? `Changed in ${result.repository}:` : "It has nothing new to bring back.";
  print(args, result, [heading, ...result.paths.map((path) => `  ${path}`)]);
  result.notes.forEach(printWarning);
  return 0;
}

export async function remove(args: Arguments, client: Client): Promise<number> {
  const params = { config: configRequest(args), id: idOf(args), force: args.has("force") };
  const result = await client.request("removeWorktree", params);
  print(args, result, [`Removed ${result.path}.`]);
  return 0;
}

function idOf({ operands: [id] }: Arguments): string {
  if (id) return id;
  throw new UsageError("Name a worktree by its id. `tiro worktree list` shows them.");
}

function print(args: Arguments, result: object, lines: readonly string[]): void {
  if (args.has("json")) printJsonLine(result);
  else process.stdout.write(`${lines.map(printableLine).join("\n")}\n`);
}
