// Draws what a headless terminal shows.

const CELL = { width: 8.4, height: 19, baseline: 14 };
const MARGIN = 20;
const FONTS = "'DejaVu Sans Mono', ui-monospace, Menlo, Consolas, monospace";

/** `colours` are the terminal's first eight. */
const DARK = {
  background: "#16181d",
  text: "#d8dce4",
  colours: ["#16181d", "#f07178", "#8fd18a", "#e6c27a", "#7aa9f5", "#c79bf0", "#6cd0dc", "#d8dce4"],
};

const hex = (colour) => `#${colour.toString(16).padStart(6, "0")}`;
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const x = (column) => (MARGIN + column * CELL.width).toFixed(1);

function lookOf(cell, theme) {
  const ink = cell.isFgPalette() ? theme.colours[cell.getFgColor() % 8] : theme.text;
  const paper = cell.isBgRGB() ? hex(cell.getBgColor()) : undefined;
  const attributes = [
    `fill="${cell.isInverse() ? theme.background : ink}"`,
    cell.isBold() && 'font-weight="bold"',
    cell.isItalic() && 'font-style="italic"',
    cell.isDim() && 'fill-opacity=".55"',
    cell.isUnderline() && 'text-decoration="underline"',
  ];
  return { paper: cell.isInverse() ? ink : paper, attributes: attributes.filter(Boolean).join(" ") };
}

/** Stretches of cells that have the same key. */
function runsOf(cells, keyOf) {
  const runs = [];
  for (const [column, cell] of cells.entries()) {
    const key = keyOf(cell);
    if (runs.length === 0 || runs.at(-1).key !== key) runs.push({ key, column, cells: [] });
    runs.at(-1).cells.push(cell);
  }
  return runs.filter(({ key }) => key);
}

function drawRow(cells, top, theme) {
  const papers = runsOf(cells, (cell) => lookOf(cell, theme).paper).map(
    ({ key, column, cells: { length } }) => {
      const width = (length * CELL.width).toFixed(1);
      return `<rect x="${x(column)}" y="${top}" width="${width}" height="${CELL.height}" fill="${key}"/>`;
    },
  );
  // Each word is placed by itself, so that the columns hold in any font.
  const words = runsOf(cells, (cell) => cell.getChars().trim() && lookOf(cell, theme).attributes).map(
    (run) => {
      const text = escaped(run.cells.map((cell) => cell.getChars()).join(""));
      return `<text x="${x(run.column)}" y="${top + CELL.baseline}" ${run.key}>${text}</text>`;
    },
  );
  return [...papers, ...words].join("");
}

export function terminalSvg(terminal, theme = DARK) {
  const buffer = terminal.buffer.active;
  const lines = Array.from({ length: terminal.rows }, (_, row) => buffer.getLine(buffer.baseY + row));
  const used = lines.slice(0, lines.findLastIndex((line) => line.translateToString(true) !== "") + 1);
  const rows = used.map((line, row) => {
    const cells = Array.from({ length: terminal.cols }, (_, column) => line.getCell(column));
    return drawRow(cells, MARGIN + row * CELL.height, theme);
  });
  const size = `width="${Math.ceil(terminal.cols * CELL.width) + 2 * MARGIN}" height="${used.length * CELL.height + 2 * MARGIN}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="${FONTS}" font-size="14" shape-rendering="crispEdges">`,
    "<title>Tiro's terminal UI</title>",
    `<rect ${size} rx="10" fill="${theme.background}" shape-rendering="auto"/>`,
    ...rows.filter(Boolean),
    "</svg>\n",
  ].join("\n");
}
