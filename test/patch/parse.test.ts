import fc from "fast-check";
import { expect, test } from "vitest";
import { applyHunks } from "../../src/patch/apply-hunks.ts";
import { parsePatch } from "../../src/patch/parse.ts";
import { PatchError } from "../../src/patch/patch-error.ts";
import { refusal, wrap } from "./support.ts";

test("reads every kind of operation", () => {
  const patch = wrap(`*** Add File: d/new file.txt
+one
+
*** Delete File: gone
*** Update File: old
*** Move to: new
@@ class A:
@@   def b():
 kept

-out
+in
*** End of File
*** Update File: here
*** Move to: there`);
  const lines = [
    { kind: "context", text: "kept" },
    { kind: "context", text: "" },
    { kind: "remove", text: "out" },
    { kind: "add", text: "in" },
  ];
  const hunk = { anchors: ["class A:", "  def b():"], lines, atEndOfFile: true };
  expect(parsePatch(patch)).toEqual([
    { type: "add", path: "d/new file.txt", content: "one\n\n" },
    { type: "delete", path: "gone" },
    { type: "update", path: "old", moveTo: "new", hunks: [hunk] },
    { type: "update", path: "here", moveTo: "there", hunks: [] },
  ]);
});

const withHeader = (header) => wrap(`*** Update File: f\n${header}-a\n+b`);
const plain = withHeader("@@\n");

test.each([
  ["outer whitespace", `\n  ${plain}  \n\n`],
  ["a byte-order mark", `\ufeff${plain}`],
  ["CRLF", `${plain}\n`.replaceAll("\n", "\r\n")],
  ["a heredoc", `<<'EOF'\n${plain}\nEOF\n`],
  ["a heredoc with its command", `apply_patch << PATCH\n${plain}\nPATCH`],
  ["a Markdown fence", `\`\`\`diff\n${plain}\n\`\`\``],
  ["a heredoc in a fence", `~~~\napply_patch <<"EOF"\n${plain}\nEOF\n~~~`],
  ["a repeated end marker", `${plain}\n*** End Patch`],
  ["no first @@", withHeader("")],
  ["an empty line before @@", withHeader("\n@@\n")],
  ["a range", withHeader("@@ -1,3 +1,4 @@\n")],
  ["a range with a heading", withHeader("@@ -1 +1 @@ def cut_sho\n")],
  ["an elided range", withHeader("@@ ... @@\n")],
  ["unified file names", withHeader("--- a/f\n+++ b/f\n@@ -1 +1 @@\n")],
  ["a closing @@", wrap("*** Update File: f\n@@\n-a\n+b\n@@")],
])("forgives %s", (_, patch) => {
  expect(parsePatch(patch)).toEqual(parsePatch(plain));
});

test.each([
  ["@@ def f(): @@", "def f():"],
  ["@@def f():", "def f():"],
  ["@@ @@ -1 +1 @@", "@@ -1 +1 @@"],
])("the anchor of %j is %j", (header, anchor) => {
  expect(parsePatch(withHeader(`${header}\n`))[0].hunks[0].anchors).toEqual([anchor]);
});

test.each([
  ["", ""],
  ["\n+a\n\n+b\n\n", "a\n\nb\n"],
  ["\n@@ -0,0 +1 @@\n+a", "a\n"],
  ["\n+a\n\\ No newline at end of file", "a"],
  ["\n+a\n*** End of File", "a\n"],
  ["\n+*** End Patch\n+```", "*** End Patch\n```\n"],
])("a new file written as %j holds %j", (body, content) => {
  expect(parsePatch(wrap(`*** Add File: f${body}`))).toEqual([{ type: "add", path: "f", content }]);
});

test("a header that is quoted as context stays context", () => {
  const operations = parsePatch(wrap("*** Update File: f\n-a\n *** Delete File: g"));
  expect(operations).toHaveLength(1);
  expect(operations[0].hunks[0].lines.at(-1)).toEqual({ kind: "context", text: "*** Delete File: g" });
});

test.each([
  ["", "line 1: Unexpected ''. Start with the line '*** Begin Patch'"],
  [`Here it is:\n${plain}`, "line 1: Unexpected 'Here it is:'"],
  ["*** Begin Patch\n*** Add File: f\n+a", "line 3: The patch stops short"],
  ["*** Begin Patch\n*** End Patch", "line 2: The patch is empty"],
  [wrap("*** Rename File: f"), "line 2: Unexpected '*** Rename File: f'. Start each file with"],
  [wrap("*** Add File: "), "line 2: Put a file's path"],
  [wrap("*** Delete File: a\0b"), "line 2: Put a file's path"],
  [wrap("*** Add File: f\n+a\nb"), "line 4: Unexpected 'b'. Start each line of a new file with '+'"],
  [wrap("*** Update File: f"), "line 2: This update is empty"],
  [wrap("*** Update File: f\n@@ a"), "line 3: This hunk has no lines"],
  [
    `\n\`\`\`\n${wrap("*** Update File: f\n a\nb")}\n\`\`\``,
    "line 6: Unexpected 'b'. Start each line of a hunk",
  ],
  [wrap("*** Update File: f\n@@ -3,0 +4 @@\n+a"), "line 3: Line numbers do not place a hunk"],
])("refuses %j", (patch, message) => {
  expect(refusal(() => parsePatch(patch))).toContain(`invalid patch: ${message}`);
});

test("takes a patch up to the size limit", () => {
  const ofLines = (count) => wrap(`*** Add File: f${"\n+1234567890abcd".repeat(count)}`);
  expect(parsePatch(ofLines(2 ** 19 - 4))[0].content).toHaveLength((2 ** 19 - 4) * 15);
  expect(refusal(() => parsePatch(ofLines(2 ** 19)))).toContain("larger than 8 MiB");
});

test("any text is parsed and applied, or refused with a PatchError", () => {
  const markers = ["Begin Patch", "End Patch", "Add File: f", "Update File: f", "Move to: g", "End of File"];
  const hunkLine = fc.constantFrom(
    "@@",
    "@@ a",
    " a",
    "-a",
    "+b",
    "",
    " ",
    "-",
    "\\ No newline at end of file",
  );
  const line = fc.oneof(
    { weight: 12, arbitrary: hunkLine },
    fc.constantFrom(...markers.map((marker) => `*** ${marker}`), "```", "<<EOF", "EOF", "@@ -1 +1 @@"),
    fc.string({ unit: "binary" }),
  );
  const body = fc.array(line).map((lines) => lines.join("\n"));
  const text = fc.oneof(
    body,
    body.map(wrap),
    body.map((hunks) => wrap(`*** Update File: f\n${hunks}`)),
  );
  const file = fc.oneof(fc.uint8Array(), fc.string({ unit: fc.constantFrom("a\n", "b", "\n", "\r") }));
  const property = fc.property(text, file, (patch, content) => {
    try {
      for (const { hunks = [] } of parsePatch(patch)) applyHunks(Buffer.from(content), hunks, "/f");
    } catch (error) {
      expect(error).toBeInstanceOf(PatchError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});
