// Markdown tables.
import { hang, pad, widthOf, wrap } from "../layout.ts";
import { bold, dim, type Style } from "../style.ts";

const GAP = "  ";
const MIN_COLUMN = 8;

export function isTableRule(line: string): boolean {
  return line.includes("|") && cellsOf(line).every((cell) => /^:?-+:?$/.test(cell));
}

/** `lines` are the heading, the rule and the rows. */
export function tableLines(lines: readonly string[], width: number, inline: Style): string[] {
  const [heading = [], alignments = [], ...body] = lines.map(cellsOf);
  const header = heading.map((cell) => bold(inline(cell)));
  const rows = body.map((row) => row.map(inline));
  const count = Math.max(header.length, ...rows.map((row) => row.length));
  const natural = Array.from({ length: count }, (_, column) =>
    Math.max(2, ...[header, ...rows].map((row) => widthOf(row[column] ?? ""))),
  );
  const widths = shrink(natural, width - GAP.length * (count - 1));
  if (!widths) return records(header, rows, width);

  const draw = (row: readonly string[]): string[] => {
    const cells = widths.map((size, column) => wrap(row[column] ?? "", size));
    return Array.from({ length: Math.max(...cells.map((cell) => cell.length)) }, (_, line) =>
      widths
        .map((size, column) => align(cells[column]?.[line] ?? "", size, alignments[column] ?? ""))
        .join(GAP)
        .trimEnd(),
    );
  };
  return [...draw(header), dim(widths.map((size) => "─".repeat(size)).join(GAP)), ...rows.flatMap(draw)];
}

function cellsOf(line: string): string[] {
  const inner = line.trim().replace(/^\||(?<!\\)\|$/g, "");
  return inner.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll("\\|", "|"));
}

/** Narrows the widest columns until all fit. Undefined if they would be too narrow to read. */
function shrink(natural: readonly number[], room: number): number[] | undefined {
  for (let limit = Math.max(room, MIN_COLUMN); limit >= MIN_COLUMN; limit--) {
    const widths = natural.map((size) => Math.min(size, limit));
    if (widths.reduce((sum, size) => sum + size, 0) <= room) return widths;
  }
  return undefined;
}

function align(text: string, size: number, alignment: string): string {
  if (!alignment.endsWith(":")) return pad(text, size);
  const spare = Math.max(0, size - widthOf(text));
  return pad(" ".repeat(alignment.startsWith(":") ? Math.floor(spare / 2) : spare) + text, size);
}

/** Each row as a list of its cells, for a screen that is too narrow for columns. */
function records(header: readonly string[], rows: readonly string[][], width: number): string[] {
  if (rows.length === 0) return wrap(header.join(", "), width);
  return rows.flatMap((row) =>
    row.flatMap((cell, column) =>
      hang(column === 0 ? "• " : "  ", `${header[column] ?? ""}: ${cell}`, width),
    ),
  );
}
