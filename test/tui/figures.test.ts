import { stripVTControlCharacters as plain } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { widthOf } from "../../src/frontends/tui/layout.ts";
import { drawFlowchart } from "../../src/frontends/tui/transcript/flowchart/draw.ts";
import { MarkdownStream, markdownLines } from "../../src/frontends/tui/transcript/markdown.ts";

const shown = (text, rendering, width = 100) => markdownLines(text, width, rendering).map(plain).join("\n");
const mermaid = (source) => `\`\`\`mermaid\n${source}\n\`\`\``;

test.for([
  ["$x^2$ and $a_i$", "x² and aᵢ"],
  ["\\(O(n \\log n)\\)", "O(n log n)"],
  ["$a*b^2*c$", "a*b²*c"],
  ["$e^{i\\pi}$, $\\frac{1}{2}x$, $x \\in \\mathbb{R}$", "e^(iπ), (1/2)x, x ∈ ℝ"],
  ["$$\nx = \\frac{-b \\pm \\sqrt{b^2-4ac}}{2a}\n$$", "  x = (-b ± √(b²-4ac))/(2a)"],
  [
    "$2\\frac{1}{2}$, $a/\\frac{b}{c}$, $\\frac{a}{b}!$, $\\frac{1}{2} x$",
    "2(1/2), a/(b/c), (a/b)!, (1/2) x",
  ],
  ["$\\sin x\\cos y + x^{\\frac{1}{q}}$", "sin x cos y + x^(1/q)"],
  ["sed 's/\\(a\\)/x/' on \\(optional\\) ^\\(a{2}\\)", "sed 's/(a)/x/' on (optional) ^(a{2})"],
  ["`$x^2$`", "$x^2$"],
])("the formula %j is shown as %j", ([text, expected]) => {
  expect(shown(text)).toBe(expected);
});

test.for([
  "from $5 to $10, or 5$ and 6$",
  "$HOME/$USER and $A_B:$C",
  "echo $$HOME and $$USER",
  "$$ is the PID, so /tmp/x.$$ is unique",
  "echo $a; b=$(pwd)",
  "$\\unknown{x}$ and $x^{2$",
  "https://example.com/$x^2$",
  "$$\n\\begin{matrix} a & b\n$$",
  "$$\nnever closed",
])("%j stays as it is", (text) => {
  expect(shown(text)).toBe(text);
});

test("a flowchart is drawn", () => {
  expect(
    shown(mermaid("graph LR\n  A[Ask] --> B{Safe?}\n  B -->|yes| C[Run]\n  B -- no --> D(Refuse);")),
  ).toMatchInlineSnapshot(`
    "        ┌─────┐
            │ Ask │
            └──┬──┘
               ▼
           ┌───────┐
           │ Safe? │
           └──┬─┬──┘
            ┌─┘ └┐
            │    │
           yes  no
         ┌──┘    │
         ▼       ▼
      ┌─────┐  ┌─────────┐
      │ Run │  │ Refuse  │
      └─────┘  └─────────┘"
  `);
});

test.for([
  "sequenceDiagram\nA->>B: hi",
  "graph TD\nsubgraph one\nA --> B\nend",
  "graph TD\nA --> B & C",
  "graph TD\nA --> A",
  "graph TD\nA[Done (really)]",
  `graph TD\nA[${"wide ".repeat(8)}] --> B\nA --> C[${"wide ".repeat(8)}]\nA --> D[${"wide ".repeat(8)}]\nA --> E[${"wide ".repeat(8)}]`,
])("the diagram %j is shown as its source", (source) => {
  expect(shown(mermaid(source))).toBe(source.replace(/^/gm, "  "));
});

test("a diagram's source is in view while it streams, and is kept if it never ends", () => {
  const stream = new MarkdownStream();
  expect(stream.push("```mermaid\ngraph TD\nA --> B\nB", 40)).toEqual([]);
  expect(stream.preview(40)).toEqual(["  graph TD", "  A --> B", "  B"]);
  expect(stream.end(40)).toEqual(["  graph TD", "  A --> B", "  B"]);
});

test("each kind of drawing can be turned off", () => {
  const text = "$x^2$\n- [ ] a\n| a | b |\n|-|-|";
  const off = { math: false, mermaid: false, tables: false, lists: false };
  expect(shown(`${text}\n${mermaid("graph TD\nA")}`, off)).toBe(`${text}\n  graph TD\n  A`);
});

/** Follows the line that ends in each arrowhead back to its box, as a reader would. */
function arrowsIn(lines) {
  const at = (row, column) => lines[row]?.[column] ?? " ";
  const boxes = lines.flatMap((line, row) =>
    [...line.matchAll(/│ +(n\d) +│/g)].map(({ 0: all, 1: name, index }) => ({
      name,
      row,
      index,
      end: index + all.length,
    })),
  );
  const boxAt = (row, column) =>
    boxes.find((box) => Math.abs(box.row - row) <= 1 && column >= box.index && column < box.end)?.name;
  const follow = (row, column, down, right) => {
    const mark = at(row, column);
    if (boxAt(row, column) || mark === " ") return boxAt(row, column);
    const turn = { "└": [1, 1], "┐": [1, 1], "┌": [-1, -1], "┘": [-1, -1] }[mark];
    const [rows, columns] = turn ? [turn[0] * right, turn[1] * down] : [down, right];
    return follow(row + rows, column + columns, rows, columns);
  };
  return lines.flatMap((line, row) =>
    [...line.matchAll(/[▲▼]/g)].map(({ 0: head, index }) => {
      const back = head === "▼" ? -1 : 1;
      return `${follow(row + back, index, back, 0)} --> ${boxAt(row - back, index)}`;
    }),
  );
}

test("a drawing has exactly the arrows of its source, and fits its width", () => {
  const node = fc.integer({ min: 0, max: 5 });
  const arrows = fc.array(
    fc.tuple(node, node, fc.boolean()).filter(([from, to]) => from !== to),
    { minLength: 1, maxLength: 9 },
  );
  let drawn = 0;
  const property = fc.property(arrows, (edges) => {
    const source = edges.map(([from, to, isLabelled]) => `n${from} -->${isLabelled ? "|why|" : ""} n${to}`);
    const lines = drawFlowchart(["graph TD", ...source], 60);
    if (!lines) return;
    drawn++;
    expect(arrowsIn(lines).sort()).toEqual(source.map((line) => line.replace("|why|", "")).sort());
    expect(lines.filter((line) => widthOf(line) > 60)).toEqual([]);
  });
  fc.assert(property, { seed: 8, numRuns: 300 });
  expect(drawn).toBeGreaterThan(250);
});
