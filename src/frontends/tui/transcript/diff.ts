// Changes to files.
import { extname } from "node:path";
import type { FileUpdate, ItemStatus } from "../../../protocol/items.ts";
import { shortPath } from "../format.ts";
import { hang, safe, safeLine } from "../layout.ts";
import { bold, dim, green, red, TINTS, yellow } from "../style.ts";
import { moreLines, type View } from "./cell.ts";
import { Highlighter } from "./highlight.ts";

const SHOWN_ROWS = 24;
const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const STATES: Record<ItemStatus, { readonly mark: string; readonly word: string }> = {
  inProgress: { mark: dim("○"), word: "Proposed" },
  completed: { mark: green("✓"), word: "Applied" },
  declined: { mark: yellow("✗"), word: yellow("Refused") },
  failed: { mark: red("✗"), word: red("Failed") },
};

/** A line of a file, or with the sign `@`, the gap between two hunks. */
interface Row {
  readonly sign: string;
  readonly number: number;
  readonly text: string;
}

export interface FileDiff {
  readonly path: string;
  readonly rows: readonly Row[];
}

export function diffOf({ path, kind, diff }: FileUpdate): FileDiff {
  if (kind.type === "update") return { path, rows: parseDiff(`+++ file\n${diff}`)[0]?.rows ?? [] };
  const lines = diff === "" ? [] : diff.replace(/\n$/, "").split("\n");
  return {
    path,
    rows: lines.map((text, index) => ({ sign: kind.type === "add" ? "+" : "-", number: index + 1, text })),
  };
}

/** The files of a unified diff. */
export function parseDiff(diff: string): FileDiff[] {
  const files: { path: string; rows: Row[] }[] = [];
  const lines = diff.split("\n");
  let isNamed = false;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const gitName = /^diff --git .* ("?b\/.*)$/.exec(line)?.[1];
    const name = gitName ?? (isNamed ? undefined : plainName(line, lines[index - 1]));
    if (name !== undefined) files.push({ path: unquoted(name).replace(/^[ab]\//, ""), rows: [] });
    isNamed ||= gitName !== undefined;
    if (HUNK_HEADER.test(line)) index = readHunk(lines, index, files.at(-1)?.rows ?? []);
  }
  return files;
}

function plainName(line: string, previous = ""): string | undefined {
  if (!line.startsWith("+++ ")) return undefined;
  return (line === "+++ /dev/null" ? previous : line).slice(4).split("\t")[0];
}

/** Git writes an unusual name in quotes, with its bytes in octal. */
function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  const bytesOf = (run: string): number[] =>
    run
      .split("\\")
      .slice(1)
      .map((octal) => Number.parseInt(octal, 8));
  return name.slice(1, -1).replace(/(\\[0-7]{3})+/g, (run) => Buffer.from(bytesOf(run)).toString());
}

/** Returns the index of the hunk's last line. Its header says how long it is, since its lines can look like anything. */
function readHunk(lines: readonly string[], start: number, rows: Row[]): number {
  const [, oldStart, oldCount = 1, newStart, newCount = 1] = HUNK_HEADER.exec(lines[start] ?? "") ?? [];
  let [oldNumber, newNumber] = [Number(oldStart), Number(newStart)];
  const [oldEnd, newEnd] = [oldNumber + Number(oldCount), newNumber + Number(newCount)];
  if (rows.length > 0) rows.push({ sign: "@", number: 0, text: "" });
  let index = start;
  while ((oldNumber < oldEnd || newNumber < newEnd) && index + 1 < lines.length) {
    const line = lines[++index] ?? "";
    const sign = line[0] ?? " ";
    if (sign === "\\") continue;
    rows.push({ sign, number: sign === "-" ? oldNumber : newNumber, text: line.slice(1) });
    oldNumber += Number(sign !== "+");
    newNumber += Number(sign !== "-");
  }
  return index;
}

/** Such as `+3 -1`. */
export function countsOf(files: readonly FileDiff[]): string {
  const rows = files.flatMap((file) => file.rows);
  const [added, removed] = ["+", "-"].map((wanted) => rows.filter(({ sign }) => sign === wanted).length);
  return [added && green(`+${added}`), removed && red(`-${removed}`)].filter(Boolean).join(" ");
}

export function changeLines(change: FileUpdate, status: ItemStatus, view: View): string[] {
  const { kind, path } = change;
  const file = diffOf(change);
  const { mark, word } = STATES[status];
  const moved = kind.type === "update" && kind.move_path ? ` → ${shortPath(kind.move_path, view.cwd)}` : "";
  const remark = { add: dim("new file "), delete: dim("deleted "), update: "" }[kind.type];
  const title = `${word} ${bold(shortPath(path, view.cwd) + moved)}  ${remark}${countsOf([file])}`;
  const heading = hang(`${mark} `, title.trimEnd(), view.width);
  if (view.isFull) return heading.concat(rowLines(file, view.width));
  if (status !== "completed" || kind.type === "delete") return heading;
  const hidden = file.rows.length - SHOWN_ROWS;
  if (hidden <= 1) return [...heading, ...rowLines(file, view.width)];
  const shown = rowLines({ path, rows: file.rows.slice(0, SHOWN_ROWS) }, view.width);
  return [...heading, ...shown, ...hang("  ", moreLines(hidden), view.width)];
}

/** A list of the files, and then each in full. */
export function diffLines(diff: string, width: number): string[] {
  const files = parseDiff(diff);
  if (files.length === 0) return hang("", safe(diff), width);
  const title = (file: FileDiff): string[] =>
    hang("  ", `${bold(safeLine(file.path))}  ${countsOf([file])}`, width);
  const list = files.length > 1 ? ["", ...files.flatMap(title)] : [];
  return list.concat(files.flatMap((file) => ["", ...title(file)].concat(rowLines(file, width))));
}

function rowLines({ path, rows }: FileDiff, width: number): string[] {
  const digits = String(rows.reduce((most, { number }) => Math.max(most, number), 0)).length;
  const language = extname(path).slice(1);
  const [before, after] = [new Highlighter(language), new Highlighter(language)];
  return rows.flatMap(({ sign, number, text }) => {
    if (sign === "@") return [dim(`  ${"⋮".padStart(digits)}`)];
    const code = safe(text.replace(/\r$/, ""));
    const gutter = `  ${String(number).padStart(digits)} ${safeLine(sign)} `;
    if (sign === "-") return hang(red(gutter), before.next(code), width).map((line) => TINTS.removed + line);
    if (sign === "+") return hang(green(gutter), after.next(code), width).map((line) => TINTS.added + line);
    return hang(dim(gutter), dim(code), width);
  });
}
