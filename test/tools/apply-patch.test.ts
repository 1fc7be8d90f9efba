import { spawn } from "node:child_process";
import fs from "node:fs";
import { expect, vi } from "vitest";
import { commitEdits } from "../../src/environment/local/commit-edits.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { call, patch, patchText, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";

vi.mock("node:fs", { spy: true });

const modeOf = (path) => fs.statSync(path).mode & 0o777;
const filesIn = (w) =>
  fs
    .readdirSync(w.cwd)
    .filter((name) => name !== ".git")
    .sort();

test("adds, updates, moves and deletes in one patch", async ({ w }) => {
  w.write("a.sh", "echo a\n", 0o755);
  w.write("gone", "x\n");
  const lines = [
    "*** Delete File: gone",
    "*** Update File: a.sh",
    "*** Move to: e/b.sh",
    "-echo a",
    "+echo b",
  ];
  const run = await w.turn([patch(...lines, "*** Add File: d/new", "+n")]);

  expect(run.last.output).toMatch(
    /^Exit code: 0\nWall time: \d+\.\d seconds\nOutput:\nSuccess\. Updated the following files:\nA d\/new\nM e\/b\.sh\nD gone\n$/,
  );
  expect([filesIn(w), w.read("e/b.sh"), modeOf(w.path("e/b.sh"))]).toEqual([["d", "e"], "echo b\n", 0o755]);
  expect(run.items[0].changes.map((change) => change.kind)).toEqual(["update", "add", "delete"]);
});

test("only the changed line changes: BOM, CRLF, Latin-1 and a missing final newline stay", async ({ w }) => {
  const bytes = (word) => Buffer.from(`\xef\xbb\xbf${word}\r\ncaf\xe9\r\nlast`, "latin1");
  w.write("f", bytes("old"), 0o640);
  await w.turn([patch("*** Update File: f", "-old", "+new")]);
  expect([w.read("f", null), modeOf(w.path("f"))]).toEqual([bytes("new"), 0o640]);
});

test("a link stays a link when it is edited or moved, and only the link goes when it is deleted", async ({
  w,
}) => {
  w.write("real", "one\n");
  for (const name of ["edited", "moved", "deleted"]) fs.symlinkSync("real", w.path(name));
  await w.turn([
    patch("*** Update File: edited", "-one", "+two"),
    patch("*** Update File: moved", "*** Move to: sub/link", "-two", "+three"),
    patch("*** Delete File: deleted"),
  ]);
  expect([fs.readlinkSync(w.path("edited")), fs.readlinkSync(w.path("sub/link"))]).toEqual([
    "real",
    "../real",
  ]);
  expect([w.read("real"), filesIn(w)]).toEqual(["three\n", ["edited", "real", "sub"]]);
});

test("adding over a file is shown as an update, and a move onto itself is one", async ({ w }) => {
  w.write("f", "\ufeffold\r\n", 0o755);
  const run = await w.turn([
    patch("*** Add File: f", "+new"),
    patch("*** Update File: f", "*** Move to: ./f", "-new", "+newer"),
  ]);
  expect(run.items[0].changes).toEqual([{ path: w.path("f"), kind: "update" }]);
  expect([w.read("f"), modeOf(w.path("f"))]).toEqual(["\ufeffnewer\r\n", 0o755]);
});

test.for([
  [
    "a hunk that does not match",
    ["*** Update File: b", "-zzz", "+y"],
    /verification failed: Failed to find expected/,
  ],
  ["a missing file", ["*** Delete File: none"], /verification failed: Failed to read .*none: No such file/],
  ["a file in place of a folder", ["*** Add File: b/x", "+x"], /Failed to write .*b\/x.*No file was changed/],
  ["a second operation on a file", ["*** Update File: ./a", "-one", "+three"], /multiple operations target/],
  ["a move onto another file", ["*** Update File: b", "*** Move to: a"], /already exists/],
  ["a path from ~", ["*** Add File: ~/x", "+x"], /starts with ~/],
  ["a folder", ["*** Delete File: .git"], /not a regular file/],
])("%s changes nothing", async ([, lines, message], { w }) => {
  w.write("a", "one\n");
  w.write("b", "two\n");
  const { last } = await w.turn([
    patch("*** Update File: a", "-one", "+1", "*** Add File: new/deep/n", "+n", ...lines),
  ]);
  expect(last.output).toMatch(message);
  expect([filesIn(w), w.read("a"), w.read("b")]).toEqual([["a", "b"], "one\n", "two\n"]);
});

test.for([1, 2, 3])("a failure at rename %i puts back what was already replaced", async (failing, { w }) => {
  const { renameSync } = await vi.importActual("node:fs");
  const spied = vi.mocked((await import("node:fs")).renameSync);
  for (let count = 1; count < failing; count++) spied.mockImplementationOnce(renameSync);
  spied.mockImplementationOnce(() => {
    throw new Error("the disk failed");
  });

  const edits = [
    { type: "write", path: w.write("a", "a"), before: Buffer.from("a"), bytes: Buffer.from("A") },
    { type: "remove", path: w.write("b", "b") },
    { type: "write", path: w.path("d/c"), bytes: Buffer.from("C") },
  ];
  expect(() => commitEdits(edits, undefined)).toThrow(/the disk failed\. No file was changed/);
  expect([filesIn(w), w.read("a"), w.read("b")]).toEqual([["a", "b"], "a", "b"]);
});

test("a file that changed after the patch was checked is not overwritten", ({ w }) => {
  const edit = {
    type: "write",
    path: w.write("a", "theirs"),
    before: Buffer.from("before"),
    bytes: Buffer.from("x"),
  };
  expect(() => commitEdits([edit], undefined)).toThrow(/changed after the patch was checked/);
  expect(w.read("a")).toBe("theirs");
});

test("no write follows a folder that is being swapped for a link", async ({ w }) => {
  fs.mkdirSync(w.path("~/outside"));
  fs.mkdirSync(w.path("folder"));
  fs.symlinkSync(w.path("~/outside"), w.path("link"));
  const swap = `const fs = require("fs"); fs.writeFileSync("swapping", "");
    const move = (from, to) => { try { fs.rmSync(to, { recursive: true, force: true }); fs.renameSync(from, to); } catch {} };
    for (;;) for (const name of ["folder", "link"]) { move(name, "sub"); move("sub", name); }`;
  const swapper = spawn(process.execPath, ["-e", swap], { cwd: w.cwd });
  w.defer(() => swapper.kill("SIGKILL"));
  await until(() => w.exists("swapping"));

  const confinement = { rules: [{ path: w.cwd, access: "write" }] };
  for (let index = 0; index < 1500; index++) {
    try {
      commitEdits([{ type: "write", path: w.path(`sub/${index}`), bytes: Buffer.from("x") }], confinement);
    } catch (error) {
      expect(error.message).toMatch(/^Failed to write/);
    }
  }
  expect(fs.readdirSync(w.path("~/outside"))).toEqual([]);
});

test("it is taken as a function call, and as a heredoc in the shell", async ({ w }) => {
  w.write("sub/keep", "");
  const run = await w.turn([
    call("apply_patch", { input: patchText("*** Add File: a", "+a") }),
    shell(`cd sub && apply_patch <<'EOF'\n${patchText("*** Add File: b", "+$HOME")}\nEOF`),
    shell(patchText("*** Add File: c", "+c")),
  ]);
  expect([w.read("a"), w.read("sub/b"), w.exists("c")]).toEqual(["a\n", "$HOME\n", false]);
  expect(run.items.map((item) => item.type)).toEqual(["file_change", "file_change", "agent_message"]);
  expect(run.last.outputs[1]).toMatch(
    /^Wall time: [\d.]+ seconds\nOutput:\nExit code: 0\nWall time: .*\nOutput:\nSuccess/,
  );
  expect(run.last.outputs[2]).toContain("this is a patch, not a command");
});

sandboxTest("the apply_patch program runs inside the command's sandbox", async ({ w }) => {
  const piped = (path) =>
    shell(`true; apply_patch <<'EOF'\n${patchText(`*** Add File: ${path}`, "+x")}\nEOF`);
  const { last } = await w.turn([piped("in"), piped(w.path("~/out"))]);
  expect([w.exists("in"), w.exists("~/out")]).toEqual([true, false]);
  expect(last.output).toMatch(/exited with code 1[\s\S]*read-only file system/i);
});

test("the example that the model is shown is a patch that does what it says", async ({ w }) => {
  w.write("path/old.py", 'def greet():\n    unchanged = "a space first"\n    removed = 1\n');
  w.write("path/unused.txt", "");
  const sendExample = ({ body }) => {
    const { description } = body.tools.find(({ name }) => name === "apply_patch");
    return call("apply_patch", { input: description.match(/\*{3} Begin Patch[\s\S]*End Patch/)[0] });
  };
  await w.turn([sendExample]);
  expect(w.read("path/renamed.py")).toBe('def greet():\n    unchanged = "a space first"\n    added = 2\n');
  expect(fs.readdirSync(w.path("path"))).toEqual(["new.txt", "renamed.py"]);
});
