import fs from "node:fs";
import { expect } from "vitest";
import { sandboxTest, test } from "../support/fixtures.ts";
import { call, say } from "../support/scripted-model.mjs";

const OTHER_MODEL = { slug: "some-open-model" };
const read = (path, range = {}) => call("read_file", { path, ...range });
const write = (path, content) => call("write_file", { path, content });
const edit = (path, old_string, new_string, rest = {}) =>
  call("edit_file", { path, old_string, new_string, ...rest });

/** Makes all the calls in one step. */
const runCalls = (w, calls, options = {}) => w.turn([calls], { ...OTHER_MODEL, ...options });

test("only a model that was not trained on patches is offered the file tools", async ({ w }) => {
  const offered = async (options) =>
    (await w.turn([say("ok")], options)).last.text.match(/"name":"\w+_file"/g);
  expect(await offered(OTHER_MODEL)).toEqual(
    ["read", "edit", "write"].map((verb) => `"name":"${verb}_file"`),
  );
  expect(await offered({ slug: "gpt-5.5" })).toBeNull();
});

test("what is read can be edited, and the bytes, mode and link around the edit stay", async ({ w }) => {
  const bytes = (text) => Buffer.from(text, "latin1");
  w.write("real", bytes("café\r\nold\r\nlast"), 0o750);
  fs.symlinkSync("real", w.path("link"));
  const run = await runCalls(w, [read("link"), edit("link", "café\nold", "café\nnew\nthé")]);

  expect(run.last.outputs).toEqual(["1| café\n2| old\n3| last", "Edited link at line 1."]);
  expect(w.read("real", null)).toEqual(bytes("café\r\nnew\r\nthé\r\nlast"));
  expect([fs.readlinkSync(w.path("link")), fs.statSync(w.path("real")).mode & 0o777]).toEqual([
    "real",
    0o750,
  ]);
  expect(w.decisions()).toContainEqual(expect.objectContaining({ kind: "patch", outcome: "allowed" }));
});

test("writing adds a file with its folders, or is shown as an update", async ({ w }) => {
  w.write("f", "\ufeffold\r\n");
  const run = await runCalls(w, [write("d/new", "n\n"), write("f", "a\nb\n"), write("f", "a\nb\n")]);

  expect([w.read("d/new"), w.read("f")]).toEqual(["n\n", "\ufeffa\r\nb\r\n"]);
  const changes = run.items.flatMap((item) => item.changes ?? []);
  expect(changes.map(({ kind }) => kind)).toEqual(["add", "update", "update"]);
  expect(run.last.output).toBe("f already had this content. Nothing changed.");
});

test("other agents' parameter names, and quoted numbers and booleans, are understood", async ({ w }) => {
  const run = await runCalls(w, [
    call("write_file", { filePath: "f", file_text: "a\nb\na\nc\n" }),
    call("edit_file", { file_path: "f", old_str: "a", new_str: "1", replace_all: "True" }),
    call("read_file", { file_path: "f", start_line: "2", end_line: 3, limit: null }),
    call("edit_file", { path: "f", old_string: "b" }),
  ]);
  expect(run.last.outputs.slice(1)).toEqual([
    "Edited f at 2 places, on lines 1, 3.",
    "2| b\n3| 1\n[Lines 2-3 of 4. To read on, call read_file with offset 4.]",
    "failed to parse function arguments: missing field `new_string`",
  ]);
});

test("a refused call changes nothing, and says what to fix", async ({ w }) => {
  const source = "def total(items):\n\treturn sum(items)\n\nx = 1\nx = 1\nzzz\n";
  w.write("f", source);
  w.write("binary", "a\0b");
  const cases = [
    [edit("f", "x = 1", "x = 2"), /matches 2 places, on lines 4, 5\. .*replace_all/],
    [edit("f", "zz", "y"), /matches 2 places, on line 6\./],
    [
      edit("f", "return sum(item)", "y"),
      /not in the file\.\nThe closest lines.*\n2\| \treturn sum\(items\)/s,
    ],
    [edit("f", "    return sum(items)", "y"), /differs only in spaces, tabs/],
    [edit("f", "return len(items)", "return sum(items)"), /new_string is already at line 2/],
    [edit("f", "4| x = 1\n5| x = 1\n", "y"), /old_string has line numbers/],
    [edit("f", "zzz", "6| y"), /new_string has line numbers/],
    [write("f", "1| a\n2| b\n"), /content has line numbers/],
    [edit("f", "x = 1\\nzzz", "y"), /escaped twice/],
    [edit("f", "", "y"), /old_string is empty/],
    [edit("f", "zzz", "zzz"), /are the same/],
    [edit("f", "zzz", "\ud83d"), /half of a character/],
    [edit("absent", "a", "b"), /no file at .*absent\. .*write_file/],
    [edit("binary", "a", "b"), /binary file of 3 bytes/],
    [read("binary"), /binary file of 3 bytes/],
    [read("."), /It is a folder/],
    [read("f", { offset: 7 }), /past the end .* last line is 6/],
  ];
  const run = await runCalls(
    w,
    cases.map(([each]) => each),
  );
  expect(run.last.outputs).toEqual(cases.map(([, pattern]) => expect.stringMatching(pattern)));
  expect([w.read("f"), w.exists("absent")]).toEqual([source, false]);
});

test("following the notes reads a long file whole, and an overlong line does not stop that", async ({
  w,
}) => {
  const lines = Array.from({ length: 3000 }, (_, index) => `line ${index} of the file, 語語語`);
  w.write("f", `${lines.join("\n")}\n${"語".repeat(50_000)}\nend\n`);
  const readOn = (request) => {
    const offset = request.outputs.length === 0 ? "1" : request.output.match(/offset (\d+)\.\]$/)?.[1];
    return offset ? read("f", { offset: Number(offset) }) : say("done");
  };
  const { last } = await w.turn(readOn, OTHER_MODEL);

  const seen = last.outputs.join("\n");
  expect(seen.match(/(?<=^\d+\| ).*/gm)).toEqual([...lines, expect.stringMatching(/^語+…$/), "end"]);
  expect(seen).toContain("[Line 3001 is too long to show whole.");
  expect(w.decisions()).toContainEqual(expect.objectContaining({ outcome: "cut", subject: w.path("f") }));
});

sandboxTest("the sandbox's limits on reading and writing hold", async ({ w }) => {
  const hidden = w.write("~/.codex/auth.json", '{"note":"private words"}');
  const outside = w.write("~/notes", "old\n");
  fs.symlinkSync(hidden, w.path("link"));
  const run = await runCalls(w, [
    read(hidden),
    read("link"),
    edit("link", "private word!", "x"),
    edit(outside, "old", "new"),
    write(".git/hooks/pre-commit", "true\n"),
  ]);
  const refusals = [...Array(3).fill(/the sandbox hides it/), ...Array(2).fill(/^patch rejected: /)];
  expect(run.last.outputs).toEqual(refusals.map((pattern) => expect.stringMatching(pattern)));
  expect([w.read(outside), w.exists(".git/hooks/pre-commit")]).toEqual(["old\n", false]);
});
