import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { IgnoreRules } from "../../src/environment/checkpoints/ignore.ts";
import { test } from "../support/fixtures.ts";
import { checkpointsOf, treeOf } from "./support.ts";

const name = fc.constantFrom("a", "b", "nested", "-x y", "new\nline", "é😀", '"q\\', "*", "toString");
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
const mode = fc.constantFrom(0o600, 0o644, 0o755, 0o640, 0o2750);
const content = fc.oneof(fc.uint8Array({ maxLength: 40 }), fc.constantFrom("", "one\r\n", "$Id$\n"));
const operation = fc.oneof(
  fc.record({ type: fc.constant("write"), path, content, mode }),
  fc.record({ type: fc.constant("folder"), path, mode }),
  fc.record({ type: fc.constant("link"), path, target: fc.oneof(path, fc.constantFrom("..", "../outside")) }),
  fc.record({ type: fc.constant("chmod"), path, mode }),
  fc.record({ type: fc.constant("remove"), path }),
  fc.record({ type: fc.constant("move"), path, to: path }),
);
const editOfIgnoreFile = fc.record({
  type: fc.constant("write"),
  path: fc.constantFrom(".gitignore", "a/.gitignore"),
  content: fc.constantFrom("", "*\n", "a\nb/\n", "!secret\n"),
  mode,
});

const statsOf = (at) => fs.lstatSync(at, { throwIfNoEntry: false });

/** Makes room for `relative`, turning whatever is above it into folders. */
function clear(root, relative) {
  let at = root;
  for (const part of relative.split("/").slice(0, -1)) {
    at = join(at, part);
    if (statsOf(at)?.isDirectory()) continue;
    fs.rmSync(at, { force: true });
    fs.mkdirSync(at);
  }
  fs.rmSync(join(root, relative), { recursive: true, force: true });
}

function perform(root, op) {
  const at = join(root, op.path);
  // Left in place, since its own data is no part of a checkpoint.
  if (op.path === "nested" || op.to === "nested") return;
  const isThere = fs.existsSync(at) && fs.realpathSync(at) === at;
  if (op.type === "chmod")
    return isThere && fs.chmodSync(at, op.mode | (statsOf(at).isDirectory() ? 0o700 : 0));
  if (op.type === "move") {
    if (!isThere) return;
    fs.renameSync(at, join(root, "moving"));
    clear(root, op.to);
    return fs.renameSync(join(root, "moving"), join(root, op.to));
  }
  clear(root, op.path);
  if (op.type === "write") fs.writeFileSync(at, op.content, { mode: op.mode });
  if (op.type === "folder") fs.mkdirSync(at, op.mode | 0o700);
  if (op.type === "link") fs.symlinkSync(op.target, at);
}

test("undo gives back the first tree exactly, and redo the second", { timeout: 120_000 }, async ({ w }) => {
  const turn = fc.array(fc.oneof({ arbitrary: operation, weight: 8 }, editOfIgnoreFile), { maxLength: 10 });
  const property = fc.asyncProperty(
    fc.array(operation, { minLength: 5, maxLength: 20 }),
    turn,
    fc.array(operation, { maxLength: 4 }),
    async (setUp, firstTurn, secondTurn) => {
      const root = join(fs.mkdtempSync(join(w.root, "case-")), "root");
      w.write(join(root, "../outside/kept"), "outside");
      w.write(join(root, ".gitignore"), "secret\n");
      w.write(join(root, "secret"), "ignored");
      w.write(join(root, "nested/.git/HEAD"), "ref: refs/heads/main\n");
      for (const op of setUp) perform(root, op);
      const checkpoints = checkpointsOf(w, { cwd: root });
      // What a turn has made ignored is not covered in the next one.
      const turns = firstTurn.some((op) => op.path.endsWith(".gitignore"))
        ? [firstTurn]
        : [firstTurn, secondTurn];

      const first = treeOf(dirname(root));
      for (const ops of turns) await checkpoints.turn(() => ops.map((op) => perform(root, op)));
      const second = treeOf(dirname(root));
      const undone = await checkpoints.undo();
      expect(undone).toMatchObject({ isDone: true, conflicts: [], notes: [] });
      expect(treeOf(dirname(root))).toEqual(first);
      if (undone.turnIds.length === 0) return;
      await checkpoints.redo();
      expect(treeOf(dirname(root))).toEqual(second);
      await checkpoints.undo();
      expect(treeOf(dirname(root))).toEqual(first);
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 50 });
});

test("ignore patterns mean what they mean to git", ({ w }) => {
  const files = ["a/a/b.c", "a/b/a", "a/ab", "b.c", "ab/b", "b/a/b/c", "[a]", "#a", "a b", "1"];
  for (const file of files) w.write(file, "");
  const part = fc.constantFrom(
    "a",
    "b",
    "*",
    "**",
    "?",
    "*.c",
    "[ab]",
    "[!a]*",
    "a*",
    "\\[a]",
    "\\#a",
    "a\\ b",
    "[[:digit:]]",
    "a**",
  );
  const line = fc
    .tuple(
      fc.constantFrom("", "", "!", "/", "#"),
      fc.array(part, { minLength: 1, maxLength: 3 }),
      fc.constantFrom("", "", "/", " ", "\r"),
    )
    .map(([start, parts, end]) => start + parts.join("/") + end)
    // git's own reading of a name that only ends in `**` differs from its manual.
    .filter((text) => !text.includes("a**/") && !text.includes("/a**"));
  const property = fc.property(fc.array(line, { minLength: 1, maxLength: 4 }), (lines) => {
    const text = `${lines.join("\n")}\n`;
    w.write(".git/info/exclude", text);
    const rules = new IgnoreRules([[w.cwd, text]]);
    const isIgnored = (file) =>
      file
        .split("/")
        .some((last, index, all) =>
          rules.ignores(w.path(all.slice(0, index + 1).join("/")), last, index < all.length - 1),
        );
    const listed = execFileSync("git", ["ls-files", "-zo", "--exclude-standard"], { cwd: w.cwd, env: w.env });
    expect(files.filter((file) => !isIgnored(file)).sort()).toEqual(
      String(listed).split("\0").filter(Boolean).sort(),
    );
  });
  fc.assert(property, { seed: 6, numRuns: 100 });
});
