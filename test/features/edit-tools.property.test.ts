import fc from "fast-check";
import { expect, test } from "vitest";
import { replaceContent, replaceText } from "../../src/features/edit-tools/replace-text.ts";
import { PlainText } from "../../src/patch/plain-text.ts";

const RUNS = { seed: 4, numRuns: 1000 };
const UNICODE = ["a", "b", " ", "\t", "$&", "é", "語", "😀", "😁", "\ufffd", "\n"];
const ENCODINGS = [
  { alphabet: UNICODE, encode: (text) => Buffer.from(text) },
  { alphabet: UNICODE, encode: (text) => Buffer.from(`\ufeff${text}`) },
  { alphabet: UNICODE, encode: (text) => Buffer.from(`\ufeff${text}`, "utf16le") },
  { alphabet: UNICODE, encode: (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16() },
  { alphabet: ["a", " ", "é", "ü", "\n"], encode: (text) => Buffer.from(text, "latin1") },
];

/** Four texts, and a way to save a file whose first line shows its encoding and its line ends. */
const scene = fc
  .tuple(fc.constantFrom(...ENCODINGS), fc.constantFrom("\n", "\r\n", "\r"))
  .chain(([{ alphabet, encode }, lineEnd]) => {
    const text = fc.string({ unit: fc.constantFrom(...alphabet), maxLength: 8 });
    const save = (body) => encode(`Ä\n${body}`.replaceAll("\n", lineEnd));
    return fc.tuple(fc.constant(save), text, text, text, text);
  });

function edit(bytes, old_string, new_string, replace_all = false) {
  return replaceText(new PlainText(bytes), { old_string, new_string, replace_all }, "f").bytes;
}

test("an edit gives the bytes of the edited text, saved the way that the file was", () => {
  const property = fc.property(scene, ([save, above, middle, added, below]) => {
    const old = `<${middle}>`;
    expect(edit(save(above + old + below), old, added)).toEqual(save(above + added + below));
  });
  fc.assert(property, RUNS);
});

test("so does replacing every match, and writing the whole file", () => {
  const property = fc.property(scene, ([save, above, old, added, below]) => {
    const body = above + old + below + old;
    expect(replaceContent(save(body), `Ä\n${added}`)).toEqual(save(added));
    fc.pre(old !== "" && old !== added && !old.startsWith("\n"));
    expect(edit(save(body), old, added, true)).toEqual(save(body.split(old).join(added)));
  });
  fc.assert(property, RUNS);
});

test("among any bytes, those that old_string only quotes stay as they are", () => {
  const pieces = [
    "a",
    "\r",
    "\n",
    "\r\n",
    "\xe9",
    "\xc3\xa9",
    "\xf0\x9f\x98\x80",
    "\xed\xa0\x80",
    "\xc3",
    "\x80",
  ];
  const junk = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 12 });
  const property = fc.property(junk, junk, (above, below) => {
    const save = (word) => Buffer.from(above + word + below, "latin1");
    const { text } = new PlainText(save("OLD"));
    expect(edit(save("OLD"), "OLD", "NEWER")).toEqual(save("NEWER"));
    expect(replaceContent(save("OLD"), text.replace("OLD", "NEWER"))).toEqual(save("NEWER"));
    expect(edit(save("OLD"), text, text.replace("OLD", "NEWER"))).toEqual(save("NEWER"));
  });
  fc.assert(property, RUNS);
});

test("where line ends are mixed, each line keeps its own", () => {
  expect(edit(Buffer.from("a\r\nb\nc\r\nd"), "a\nb\nc", "A\nB\nC\nnew").toString()).toBe(
    "A\r\nB\nC\r\nnew\r\nd",
  );
});

test("CRLF in the model's text stands for the file's own line end", () => {
  for (const end of ["\n", "\r\n"]) {
    expect(edit(Buffer.from(`a${end}b`), "a\r\nb", "a\r\n\r\nc").toString()).toBe(`a${end}${end}c`);
  }
});

test("a Latin-1 file that is rewritten with other letters becomes UTF-8 throughout", () => {
  const before = Buffer.from("café\r\nold\r\n", "latin1");
  expect(replaceContent(before, "café\n語\n")).toEqual(Buffer.from("café\r\n語\r\n"));
});
