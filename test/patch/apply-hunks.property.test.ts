import fc from "fast-check";
import { expect, test } from "vitest";
import { refusal, update } from "./support.ts";

const utf8 = (text) => Buffer.from(text);
const utf16 = (text) => Buffer.from(text, "utf16le");
const ENCODINGS = [
  { bom: "", encode: utf8, strays: [[], [], [0xe9], [0xff, 0x80]] },
  { bom: "\ufeff", encode: utf8, strays: [[], [], [0xc3]] },
  { bom: "\ufeff", encode: utf16, strays: [[]] },
  { bom: "\ufeff", encode: (text) => utf16(text).swap16(), strays: [[]] },
];

const row = fc.record({
  mark: fc.constantFrom(" ", " ", " ", " ", "-", "+"),
  text: fc.constantFrom("a", "b", "c", " a", "a ", "", "}", "日本", "@@", "*** End Patch", "+"),
  end: fc.constantFrom("\n", "\r\n"),
  stray: fc.nat(3),
});

/** One hunk for each run of changed rows, with a line of context on either side. */
function toHunks(rows) {
  const isShown = (index) => rows.slice(Math.max(0, index - 1), index + 2).some(({ mark }) => mark !== " ");
  return rows.flatMap(({ mark, seen }, index) => {
    if (!isShown(index)) return [];
    return index > 0 && isShown(index - 1) ? [mark + seen] : ["@@", mark + seen];
  });
}

/** An added row ends as the row that it replaces, or else as the old row above it. */
function endOfAdded(rows, index) {
  const runStart = rows.slice(0, index).findLastIndex(({ mark }) => mark === " ") + 1;
  const nextKept = rows.findIndex(({ mark }, at) => at > index && mark === " ");
  const removed = rows
    .slice(runStart, nextKept < 0 ? undefined : nextKept)
    .filter(({ mark }) => mark === "-");
  const offset = rows.slice(runStart, index).filter(({ mark }) => mark === "+").length;
  return (removed[offset] ?? removed.at(-1) ?? rows[runStart - 1] ?? rows[nextKept]).end;
}

test("a patch made from an edit gives that edit byte for byte, or is refused as ambiguous", () => {
  const outcomes = { applied: 0, ambiguous: 0 };
  const edit = fc.array(row, { minLength: 1, maxLength: 30, size: "max" });
  const property = fc.property(
    edit,
    fc.constantFrom(...ENCODINGS),
    fc.boolean(),
    (drafts, encoding, isOpen) => {
      const { bom, encode, strays } = encoding;
      const rows = drafts.map((draft) => {
        const stray = Buffer.from((draft.mark !== "+" && strays[draft.stray]) || []);
        return { ...draft, seen: draft.text + stray, bytes: Buffer.concat([encode(draft.text), stray]) };
      });
      const oldRows = rows.filter(({ mark }) => mark !== "+");
      fc.pre(oldRows.length > 0 && rows.some(({ mark }) => mark !== " "));
      fc.pre(!isOpen || oldRows.at(-1).seen !== "");
      if (isOpen) oldRows.at(-1).end = oldRows.at(-2)?.end ?? "\n";
      const newRows = rows
        .map((each, index) => (each.mark === "+" ? { ...each, end: endOfAdded(rows, index) } : each))
        .filter(({ mark }) => mark !== "-");
      const toFile = (lines) => {
        const pieces = lines.flatMap(({ bytes, end }) => [bytes, encode(end)]);
        return Buffer.concat([encode(bom), ...(isOpen ? pieces.slice(0, -1) : pieces)]);
      };

      let result: Buffer;
      try {
        result = update(toFile(oldRows), toHunks(rows).join("\n"));
      } catch (error) {
        expect(error.message).toContain("more than once");
        outcomes.ambiguous++;
        return;
      }
      expect(result.toString("latin1")).toBe(toFile(newRows).toString("latin1"));
      outcomes.applied++;
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1500 });
  expect(outcomes.applied).toBeGreaterThan(1200);
  expect(outcomes.ambiguous).toBeGreaterThan(0);
});

/** Counts every way to lay the patterns over the text, in order and apart. */
function countLayouts(text, [pattern, ...rest], from = 0) {
  if (pattern === undefined) return 1;
  let count = 0;
  for (let at = text.indexOf(pattern, from); at >= 0; at = text.indexOf(pattern, at + 1)) {
    count += countLayouts(text, rest, at + pattern.length);
  }
  return count;
}

test("hunks apply exactly when there is one way to place them", () => {
  const letters = (maxLength) => fc.string({ unit: fc.constantFrom("a", "b"), minLength: 1, maxLength });
  const patternLists = fc.array(letters(4), { minLength: 1, maxLength: 3 });
  const property = fc.property(letters(12), patternLists, (text, patterns) => {
    const body = patterns.map((pattern) => `@@${pattern.replace(/./g, "\n-$&")}`).join("\n");
    const apply = () => update(text.replace(/./g, "$&\n"), body);
    const layouts = countLayouts(text, patterns);
    if (layouts === 1) expect(apply()).toHaveLength(2 * (text.length - patterns.join("").length));
    else expect(refusal(apply)).toContain(layouts === 0 ? "Failed to find" : "more than once");
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});
