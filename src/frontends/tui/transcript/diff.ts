// How changes to files look.
import { extname } from "node:path";
import type { FileUpdate, ItemStatus } from "../../../protocol/items.ts";
import { shortPath } from "../format.ts";
import { hang, safe, safeLine } from "../layout.ts";
import { bold, dim, green, red, TINTS, yellow } from "../style.ts";
import { moreLines, type View } from "./cell.ts";
import { Highlighter } from "./highlight.ts";
import { diffOf, type FileDiff, parseDiff } from "./parse-diff.ts";

const SHOWN_ROWS = 24;
const STATES: Record<ItemStatus, { readonly mark: string; readonly word: string }> = {
  inProgress: { mark: dim("○"), word: "Proposed" },
  completed: { mark: green("✓"), word: "Applied" },
  declined: { mark: yellow("✗"), word: yellow("Refused") },
  failed: { mark: red("✗"), word: red("Failed") },
};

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
