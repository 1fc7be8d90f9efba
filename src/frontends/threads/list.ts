// `tiro threads`
import { resolve } from "node:path";
import { printableLine } from "../../base/printable.ts";
import type { Engine } from "../../engine/engine.ts";
import type { ThreadFilter, ThreadSummary } from "../../protocol/stored-threads.ts";
import type { Arguments } from "../cli/arguments.ts";
import { countFlag } from "../cli/count-flag.ts";
import { type Paint, painterFor, printJsonLine } from "../terminal-text.ts";

const MAX_TITLE_LENGTH = 70;

export async function list(args: Arguments, engine: Engine): Promise<number> {
  const filter = filterOf(args);
  const page = await engine.request("listThreads", filter);
  if (args.has("json")) {
    printJsonLine(page);
    return 0;
  }
  const paint = painterFor(process.stdout, args.value("color"));
  process.stdout.write(page.threads.map((thread) => `${row(thread, args.has("all"), paint)}\n`).join(""));
  if (page.threads.length === 0) process.stderr.write(`${whyEmpty(filter)}\n`);
  if (page.nextCursor) process.stderr.write(`For the next page, add --cursor ${page.nextCursor}\n`);
  return 0;
}

function filterOf(args: Arguments): ThreadFilter {
  return {
    cwds: args.has("all") ? undefined : [resolve(args.value("cd") ?? ".")],
    archived: args.has("archived"),
    search: args.operands.join(" "),
    searchesContent: args.has("content"),
    limit: countFlag(args, "limit"),
    cursor: args.value("cursor"),
  };
}

function row(thread: ThreadSummary, showsFolder: boolean, paint: Paint): string {
  const cells = [
    paint("dim", thread.id),
    localTime(thread.updatedAt),
    thread.isOwn ? "tiro " : "codex",
    showsFolder && paint("cyan", printableLine(thread.cwd)),
    thread.name && paint("bold", `[${shortened(thread.name)}]`),
    shortened(thread.preview),
  ];
  return cells.filter(Boolean).join("  ");
}

function localTime(time: number): string {
  const shifted = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 16).replace("T", " ");
}

function shortened(text: string): string {
  const characters = Array.from(text.replace(/\s+/g, " "));
  const ending = characters.length > MAX_TITLE_LENGTH ? "…" : "";
  return printableLine(characters.slice(0, MAX_TITLE_LENGTH).join("")) + ending;
}

function whyEmpty({ cwds, search, searchesContent, archived }: ThreadFilter): string {
  const sentences = [
    `No ${archived ? "archived " : ""}threads were found.`,
    cwds && "To look in every folder, add --all.",
    search && !searchesContent && "To search every message, add --content.",
  ];
  return sentences.filter(Boolean).join(" ");
}
