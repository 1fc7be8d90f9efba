import { describe, expect, test } from "vitest";
import { numberedLines, refusal, update } from "./support.ts";

const NOTE = "\\ No newline at end of file";
const latin1 = (text) => Buffer.from(text, "latin1");

describe("placing", () => {
  test.each([
    ["an exact match beats looser ones", " a\na \na\n", "-a\n+b", " a\na \nb\n"],
    ["trailing blanks beat indentation", " a\na \n", "-a\n+b", " a\nb\n"],
    ["indentation beats punctuation", "a\u2013b\n a-b\n", "-a-b\n+c", "a\u2013b\nc\n"],
    ["typographic punctuation", "\u201chi\u201d\u00a0\u2014 it\u2019s\n", `-"hi" - it's\n+bye`, "bye\n"],
    ["an anchor picks the next repeat", "x\nb\nx\nx\n", "@@ b\n-x\n+y", "x\nb\ny\nx\n"],
    ["nested anchors", "A\nf\nx\nB\nx\nf\nx\n", "@@ B\n@@ f\n-x\n+y", "A\nf\nx\nB\nx\nf\ny\n"],
    ["an anchor repeated as context", "a\nb\nc\n", "@@ b\n b\n-c\n+C", "a\nb\nC\n"],
    ["one anchor for two hunks", "f\na\nb\n", "@@ f\n-a\n+A\n@@ f\n-b\n+B", "f\nA\nB\n"],
    ["as many identical hunks as places", "x\n.\nx\nx\n", "-x\n+1\n@@\n-x\n+2\n@@\n-x\n+3", "1\n.\n2\n3\n"],
    ["a repeat that the next hunk rules out", "x\na\nx\n", "-x\n+y\n@@\n-a\n+b", "y\nb\nx\n"],
    ["a repeat that the previous hunk rules out", "x\na\nx\n", "-a\n+b\n@@\n-x\n+y", "x\nb\ny\n"],
    ["a repeat that the next anchor rules out", "x\nf\nx\na\n", "-x\n+y\n@@ f\n-a\n+b", "y\nf\nx\nb\n"],
    ["a repeated hunk that changes nothing", "x\nx\na\n", " x\n@@\n-a\n+b", "x\nx\nb\n"],
    ["End of File picks the last repeat", "x\nx\n", "-x\n+y\n*** End of File", "x\ny\n"],
    ["End of File falls back to a search", "x\nz\n", "-x\n+y\n*** End of File", "y\nz\n"],
    ["additions alone append", "a\nb\n", "+z\n@@\n-a\n+A", "A\nb\nz\n"],
    ["additions and spacing append", "a\n\nb\n", "+z\n", "a\n\nb\nz\n"],
    ["additions follow their anchor", "a\nb\n", "@@ a\n+z", "a\nz\nb\n"],
    ["anchored additions at End of File append", "a\nb\n", "@@ a\n+z\n*** End of File", "a\nb\nz\n"],
    ["additions fill an empty file", "", "+z", "z\n"],
    ["spacing after a hunk", "a\nb\n", "-a\n+A\n\n\n@@\n-b\n+B\n", "A\nB\n"],
    ["a blank line assumed at the end", "a\n", " a\n \n+z", "a\n\nz\n"],
    ["removing a blank line assumed at the end", "a\n", "-a\n-\n+z", "z\n"],
    ["a match that starts inside a near miss", "a\na\na\nb\n", " a\n a\n-b", "a\na\na\n"],
  ])("%s", (_, before, body, after) => {
    expect(update(before, body).toString()).toBe(after);
  });

  test.each([
    ["two places", "x\n.\nx\n", "-x\n+y", "1, 3."],
    ["overlapping places", "x\nx\nx\n", " x\n-x", "1, 2."],
    ["two loose places", " x\n  x\n", "-x", "1, 2."],
    ["only those between the neighbours", "x\na\nx\nx\nb\nx\n", "-a\n@@\n-x\n@@\n-b", "3, 4."],
    ["fewer identical hunks than places", "x\nx\nx\n", "-x\n+y\n@@\n-x\n+y", "2, 3."],
    ["a neighbour that could move too", "x\nk\nx\nk\n", "-x\n@@\n k", "1, 3."],
    ["End of File that is not at the end", "x\nx\nz\n", "-x\n*** End of File", "1, 2."],
    ["many places", "x\n".repeat(50), "-x", "1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and 40 more."],
  ])("refuses as ambiguous: %s", (_, before, body, candidates) => {
    expect(refusal(() => update(before, body))).toContain(`They start at lines ${candidates}`);
  });
});

describe("bytes", () => {
  test.each([
    ["loosely matched context", "\ta  \nb\n", " a\n-b\n+c", "\ta  \nc\n"],
    ["CRLF", "a\r\nb\r\n", " a\n-b\n+B\n+C", "a\r\nB\r\nC\r\n"],
    ["CR", "a\rb\r", "-a\n+A\n+B", "A\rB\rb\r"],
    ["mixed line ends", "a\r\nb\nc\r\nd\n", "+0\n a\n-b\n-c\n+B\n+C\n d\n+e", "0\r\na\r\nB\nC\r\nd\ne\n"],
    ["a CR inside a line", "a\rb\nc\n", "-c\n+d", "a\rb\nd\n"],
    ["no final newline: replace", "a\r\nb", "-b\n+B\n+C", "a\r\nB\r\nC"],
    ["no final newline: append", "a\r\nb", "+c", "a\r\nb\r\nc"],
    ["no final newline: remove", "a\nb", "-b", "a"],
    ["a note that adds the final newline", "a", `-a\n${NOTE}\n+a`, "a\n"],
    ["a note that drops the final newline", "a\n", `-a\n+a\n${NOTE}`, "a"],
    ["a note on both sides", "a", `-a\n${NOTE}\n+b\n${NOTE}`, "b"],
    ["a mistaken note on context", "a\nb\n", `-a\n b\n${NOTE}`, "b\n"],
    ["a note away from the end", "a\nb\n", `-a\n+A\n${NOTE}`, "A\nb\n"],
    ["a BOM", "\ufeffa\n", "+0\n-a", "\ufeff0\n"],
    ["a BOM that the model copied", "\ufeffa\n", "-\ufeffa\n+\ufeffb", "\ufeffb\n"],
    ["removing every line", "a\nb\n", "-a\n-b", ""],
    ["Latin-1 context as U+FFFD", latin1("caf\xe9\na\n"), " caf\ufffd\n-a", latin1("caf\xe9\n")],
    ["Latin-1 context both ways", latin1("\xe9\n\xfc!\na\n"), " é\n \ufffd!\n-a", latin1("\xe9\n\xfc!\n")],
    ["Latin-1 letters tell lines apart", latin1("\xe8\n\xe9\n"), "-é", latin1("\xe8\n")],
    ["a Latin-1 file stays Latin-1", latin1("caf\xe9\n"), "-café\n+thé", latin1("th\xe9\n")],
    [
      "UTF-8 with a stray byte stays UTF-8",
      latin1("\xc3\xa9\xff\n"),
      " éÿ\n+é",
      latin1("\xc3\xa9\xff\n\xc3\xa9\n"),
    ],
  ])("%s", (_, before, body, after) => {
    expect(update(before, body).toString("latin1")).toBe(Buffer.from(after).toString("latin1"));
  });

  test.each([
    ["little", (text) => Buffer.from(text, "utf16le")],
    ["big", (text) => Buffer.from(text, "utf16le").swap16()],
  ])("UTF-16, %s-endian", (_, encode) => {
    expect(update(encode("\ufeff\ud800\u0a0a\r\né\r\n"), "-é\n+😀")).toEqual(
      encode("\ufeff\ud800\u0a0a\r\n😀\r\n"),
    );
  });

  test("U+FFFD does not overwrite the byte that it stood for", () => {
    const message = refusal(() => update(latin1("a\ncaf\xe9 1\n"), "-caf\ufffd 1\n+caf\ufffd 2"));
    expect(message).toContain("line 2 has bytes that are not UTF-8");
  });
});

describe("a miss", () => {
  test("shows the closest lines with their numbers", () => {
    const file = `${numberedLines(30)}function sum() {\n  return price * quantity;\n}\n${numberedLines(30)}`;
    expect(refusal(() => update(file, " function sum() {\n-  return price * qty;\n+  return 0;"))).toBe(
      `Failed to find expected lines in /f:
function sum() {
  return price * qty;

The closest lines in the file (line 32 is the first that differs):
29| line 29
30| line 30
31| function sum() {
32|   return price * quantity;
33| }
34| line 1
Copy whole lines exactly as the file has them now.`,
    );
  });

  test.each([
    ["a\ndef f(x):\n", "@@ def f\n+b", /^Failed to find context 'def f' in \/f\n.*2\| def f\(x\):/s],
    [
      "a\nb\nc\n",
      "-c\n@@\n-a",
      /at line 1, but the search starts after the end of the previous hunk \(line 3\)/,
    ],
    ["a\nb\nc\n", "@@ b\n-a", /at line 1, but the search starts after the hunk's '@@' line \(line 2\)/],
    ["f\nx\ng\nx\nx\n", "@@ g\n-x\n@@ f\n-x", /^Failed to find context 'f'.*at line 1, but/s],
    ["value 1\nk\nvalue 1\n", "@@ k\n-value 2", /line 3 is the first that differs/],
    ["a\n", "-zzz", /Nothing in the file is like that/],
    ["", "-a", /The file is empty/],
  ])("in %j of %j is explained", (before, body, message) => {
    expect(refusal(() => update(before, body))).toMatch(message);
  });

  test("stays short, and shows where a long hunk goes wrong", () => {
    const file = numberedLines(500).replaceAll("\n", ` ${"x".repeat(2000)}\n`);
    const body = file.replace("line 400 ", "lime 400 ").trimEnd().replace(/^/gm, "-");
    const message = refusal(() => update(file, body));
    expect(message).toContain("400| line 400 ");
    expect(message.length).toBeLessThan(14_000);
  });
});

describe("large files", () => {
  test("a long hunk in a file of one repeated line", () => {
    const same = "x\n".repeat(300_000);
    expect(update(`${same}y\n`, `${" x\n".repeat(100_000)}-y`).toString()).toBe(same);
  });

  test("thousands of hunks that match only loosely", () => {
    const body = numberedLines(20_000, "@@\n-line");
    expect(update(numberedLines(20_000, "\tline"), body)).toHaveLength(0);
  });

  test("a search that would be quadratic is cut off", () => {
    const file = `${" a\n b\n".repeat(20_000)}b\na\n`;
    expect(refusal(() => update(file, "@@\n-a\n-b\n".repeat(20_000)))).toContain("send fewer hunks");
  });

  test("a file over the size limit is refused", () => {
    expect(refusal(() => update(Buffer.alloc(2 ** 26 + 1), "+a"))).toContain("larger than 64 MiB");
  });
});
