import fc from "fast-check";
import { expect, test } from "vitest";
import { diffLines } from "../../src/patch/line-diff.ts";

const linesWithout = (runs, mark) => runs.flatMap((run) => (run.mark === mark ? [] : run.lines));

test("the runs of two texts with many edits, moves and repeats give both texts back", () => {
  const lines = fc.array(fc.oneof(fc.constant(""), fc.nat(200).map(String)), { maxLength: 200, size: "max" });
  const property = fc.property(lines, lines, lines, (first, second, shared) => {
    const before = [...first, ...shared, ...second];
    const after = [...second, ...shared, ...first.toReversed()];
    const runs = diffLines(before, after);
    expect([linesWithout(runs, "+"), linesWithout(runs, "-")]).toEqual([before, after]);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("among many edits, a repeated line that stayed is not shown as changed", () => {
  const textOf = (word) =>
    Array.from({ length: 500 }, (_, index) => [`f${index}`, "", `g${index}`, word]).flat();
  const runs = diffLines(textOf("old"), textOf("new"));
  const changed = runs.flatMap((run) => (run.mark === " " ? [] : run.lines));
  expect(changed).toEqual(Array(500).fill(["old", "new"]).flat());
});
