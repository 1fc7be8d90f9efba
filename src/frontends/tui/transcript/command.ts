// Commands, with their output and how they ended.
import type { CommandItem } from "../../../protocol/items.ts";
import { printableOutput } from "../../terminal-text.ts";
import { duration, shortPath } from "../format.ts";
import { dotted, fit, hang, safe, widthOf, wrap } from "../layout.ts";
import { dim, green, red, yellow } from "../style.ts";
import { moreLines, type View } from "./cell.ts";
import { Highlighter } from "./highlight.ts";

const SHOWN_LINES = { script: 4, succeeded: 5, failed: 10, typedByUser: 200 };
const MAX_LINE_LENGTH = 10_000;
const GUTTER = `  ${dim("│")} `;

/** A usual shell in a system folder, with a script that needed only plain quoting. Anything else stays in view. */
const WRAPPED =
  /^(?:(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/bin\/)(?:ba|z|da)?sh -l?c (?:'((?:[^']|'\\'')*)'|([\w@%+=:,./-]+))$/;

export function scriptOf(command: string): string {
  const [, quoted, word] = WRAPPED.exec(command) ?? [];
  return quoted?.replaceAll("'\\''", "'") ?? word ?? command;
}

/** Each line of the script after the first is marked, so that none can pass for Tiro's own words. */
export function scriptLines(mark: string, command: string, width: number): string[] {
  const highlighter = new Highlighter("bash");
  const nextMark = `${" ".repeat(Math.max(0, widthOf(mark) - 2))}${dim(">")} `;
  const lines = safe(scriptOf(command)).split("\n");
  return lines.flatMap((line, index) => hang(index === 0 ? mark : nextMark, highlighter.next(line), width));
}

export function commandLines(item: CommandItem, view: View): string[] {
  const script = scriptLines(`${markOf(item)} ${dim("$")} `, item.command, view.width);
  const hidden = view.isFull ? 0 : script.length - SHOWN_LINES.script;
  const heading = hidden > 1 ? [...script.slice(0, SHOWN_LINES.script), `    ${moreLines(hidden)}`] : script;
  const facts = dotted([endingOf(item), item.cwd !== view.cwd && dim(`in ${shortPath(item.cwd, view.cwd)}`)]);
  const last = `${heading.at(-1)}  ${facts}`;
  if (facts !== "" && widthOf(last) <= view.width) heading.splice(-1, 1, last);
  else if (facts !== "") heading.push(...hang("    ", facts, view.width));
  return heading.concat(outputLines(item.aggregatedOutput ?? "", linesAllowed(item), view));
}

/** The start and the end of long output. While it grows, a `limit` below 0 keeps only the end. */
export function outputLines(output: string, limit: number, { width, isFull }: View): string[] {
  const lines = output.trim() === "" ? [] : output.trimEnd().replace(/^\n+/, "").split("\n");
  const clean = (line: string): string => dim(safe(printableOutput(line.slice(0, MAX_LINE_LENGTH))));
  const whole = (line: string): string[] => wrap(clean(line), width - 4).map((row) => GUTTER + row);
  const cut = (line: string): string => GUTTER + fit(clean(line), width - 4);
  if (isFull) return lines.flatMap(whole);
  if (limit < 0) return lines.slice(limit).map(cut);
  if (lines.length <= limit + 1)
    return lines.flatMap((line) => (line.length < width * 3 ? whole(line) : cut(line)));
  const head = Math.floor(limit / 3);
  const gap = GUTTER + fit(moreLines(lines.length - limit), width - 4);
  return [...lines.slice(0, head).map(cut), gap, ...lines.slice(head - limit).map(cut)];
}

function linesAllowed({ status, exitCode, source }: CommandItem): number {
  if (status === "inProgress") return -SHOWN_LINES.succeeded;
  if (source === "userShell") return SHOWN_LINES.typedByUser;
  return exitCode === 0 ? SHOWN_LINES.succeeded : SHOWN_LINES.failed;
}

function markOf({ status, exitCode }: CommandItem): string {
  if (status === "inProgress") return dim("○");
  if (exitCode === 0) return green("✓");
  return exitCode === null ? yellow("✗") : red("✗");
}

function endingOf({ status, exitCode, durationMs }: CommandItem): string | undefined {
  if (status === "inProgress") return undefined;
  if (status === "declined") return yellow("refused");
  if (durationMs === null) return yellow("not run");
  const time = durationMs >= 1000 && dim(duration(durationMs));
  if (exitCode === null) return dotted([yellow("stopped"), time]);
  return dotted([exitCode !== 0 && red(`exit ${exitCode}`), time]);
}

const READERS = /^(?:cat|head|tail|nl|wc|sed -n '?\d+(?:,\d+)?p'?(?!.* -))(?: |$)/;
const SEARCHERS = /^(?:rg|grep|git grep)(?: |$)(?!.*--pre)/;
const LISTERS = /^(?:ls|tree|pwd|rg --files|git ls-files)(?: |$)/;

/** What a command did, if it plainly only looked at files. This shapes the display and permits nothing. */
export function lookOf({ command, exitCode, source }: CommandItem): "Read" | "Search" | "List" | undefined {
  const script = scriptOf(command);
  const unquoted = script.replace(/'[^']*'|"[^"$`\\]*"/g, "");
  if (exitCode !== 0 || source || /[;&<>$`\n]/.test(unquoted)) return undefined;
  const filters = unquoted.split("|").slice(1);
  if (!filters.every((filter) => /^ *(head|tail|wc)\b/.test(filter))) return undefined;
  if (LISTERS.test(script)) return "List";
  if (SEARCHERS.test(script)) return "Search";
  return READERS.test(script) ? "Read" : undefined;
}
