import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { unifiedHunks } from "../../src/patch/unified-diff.ts";
import { numberedLines } from "./support.ts";

const diff = (before, after) => unifiedHunks(Buffer.from(before), Buffer.from(after));
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

test.each([
  ["no change", "a\n", "a\n", ""],
  ["a new file", "", "a\né\n", "@@ -0,0 +1,2 @@\n+a\n+é\n"],
  ["a deleted file", "a\n", "", "@@ -1 +0,0 @@\n-a\n"],
  ["a final newline", "a", "a\n", "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n"],
  ["bytes that look alike", [0xe8, 10], [0xe9, 10], "@@ -1 +1 @@\n-\ufffd\n+\ufffd\n"],
  ["UTF-16", utf16("a\n"), utf16("é\n"), "@@ -1 +1 @@\n-a\n+é\n"],
  ["binary content", "a\0", "a\0b", "Binary content changed from 2 to 3 bytes\n"],
])("%s", (_, before, after, hunks) => {
  expect(diff(before, after)).toBe(hunks);
});

test("changes far apart get a hunk each, with three lines of context", () => {
  const before = numberedLines(5000);
  const after = before.replace("line 100\n", "").replace("line 4000\n", "new\n");
  expect(diff(before, after).match(/^[-+@].*/gm)).toEqual([
    "@@ -97,7 +97,6 @@",
    "-line 100",
    "@@ -3997,7 +3996,7 @@",
    "-line 4000",
    "+new",
  ]);
});

test("a thousand changes still get a hunk each", () => {
  const before = numberedLines(10_000);
  const hunks = diff(before, before.replaceAll("0\n", "0!\n"));
  expect(hunks.match(/^@@.*/gm)).toHaveLength(1000);
  expect(hunks.match(/^-/gm)).toHaveLength(1000);
});

test("too many changes among lines that all repeat become one replacement", () => {
  const before = numberedLines(10).repeat(1000);
  const hunks = diff(before, before.replaceAll("0\n", "0!\n"));
  expect(hunks.match(/^@@.*/gm)).toEqual(["@@ -7,9994 +7,9994 @@"]);
  expect(hunks.match(/^-/gm)).toHaveLength(9991);
});

test("git applies the hunks of any edit", () => {
  const folder = mkdtempSync(join(tmpdir(), "tiro-diff-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const piece = fc.record({
    text: fc.constantFrom("a\n", "a\n", "b\n", "é\r\n", "\n", "a", "-"),
    side: fc.constantFrom("old", "new", ...Array(12).fill("both")),
  });
  const edits = fc.sample(fc.array(piece, { maxLength: 50, size: "max" }), { seed: 1, numRuns: 400 });
  const without = (pieces, omitted) =>
    pieces.map(({ text, side }) => (side === omitted ? "" : text)).join("");

  let input = "";
  for (const [index, pieces] of edits.entries()) {
    writeFileSync(join(folder, `${index}`), without(pieces, "new"));
    const hunks = diff(without(pieces, "new"), without(pieces, "old"));
    if (hunks !== "") input += `--- a/${index}\n+++ b/${index}\n${hunks}`;
  }
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CEILING_DIRECTORIES: tmpdir(),
  };
  execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: folder, env, input });
  for (const [index, pieces] of edits.entries()) {
    expect(readFileSync(join(folder, `${index}`), "utf8")).toBe(without(pieces, "old"));
  }
});
