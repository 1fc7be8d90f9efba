// Reads changes to files into rows.
import type { FileUpdate } from "../../../protocol/items.ts";

/** A name may hold " b/" itself, so it is first taken to be the same on both sides. */
const SAME_NAME = /^diff --git a\/(.*) (b\/\1)$/;
const NEW_NAME = /^diff --git .* ("?b\/.*)$/;
const ESCAPES: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};
const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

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
    const gitName = line.startsWith("diff --git ")
      ? (SAME_NAME.exec(line)?.[2] ?? NEW_NAME.exec(line)?.[1])
      : undefined;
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
  return name
    .slice(1, -1)
    .replace(/(?:\\[0-7]{3})+|\\(.)/g, (run, letter?: string) =>
      letter ? (ESCAPES[letter] ?? letter) : Buffer.from(bytesOf(run)).toString(),
    );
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
