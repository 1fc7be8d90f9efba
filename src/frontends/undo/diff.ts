// `tiro diff`.
import { printable, printableLine } from "../../base/printable.ts";
import type { FileDiff } from "../../protocol/checkpoints.ts";
import type { Client } from "../../protocol/client.ts";
import type { Arguments } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { turnNumber } from "../cli/count-flag.ts";
import { threadQuery } from "../cli/thread-query.ts";
import { type Colour, type Paint, painterFor, printJsonLine, printWarning } from "../terminal-text.ts";

const LINE_COLOURS: Readonly<Record<string, Colour>> = { "+": "green", "-": "red", "@": "cyan", d: "bold" };

export async function diff(args: Arguments, client: Client): Promise<number> {
  const params = { config: configRequest(args), query: threadQuery(args), turn: turnNumber(args, "turn") };
  const result = await client.request("readTurnDiff", params);
  if (args.has("json")) {
    printJsonLine(result);
    return 0;
  }
  const paint = painterFor(process.stdout, args.value("color"));
  if (result.files.length === 0) process.stderr.write("No changes to show.\n");
  else process.stdout.write(args.has("stat") ? stat(result.files, paint) : patch(result.files, paint));
  result.notes.forEach(printWarning);
  return 0;
}

function patch(files: readonly FileDiff[], paint: Paint): string {
  const text = files.map((file) => file.text).join("");
  // A pipe gets the very characters, so that `git apply` can read them.
  const lines = (process.stdout.isTTY ? printable(text) : text).split("\n");
  return lines.map((line) => paint(LINE_COLOURS[line.charAt(0)] ?? "plain", line)).join("\n");
}

function stat(files: readonly FileDiff[], paint: Paint): string {
  const total = (key: "added" | "removed"): number => files.reduce((sum, file) => sum + file[key], 0);
  const summary = `${files.length} file${files.length === 1 ? "" : "s"} changed`;
  const rows = [...files, { path: summary, added: total("added"), removed: total("removed") }];
  const width = rows.reduce((widest, { path }) => Math.max(widest, printableLine(path).length), 0);
  const lines = rows.map(
    ({ path, added, removed }) =>
      `${printableLine(path).padEnd(width)}  ${paint("green", `+${added}`)} ${paint("red", `-${removed}`)}\n`,
  );
  return lines.join("");
}
