// A patch that is cut short, at each of its writes, and what the next start makes of it.
import fs from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { commitEdits } from "../../src/environment/local/commit-edits.ts";
import { settleCutPatches } from "../../src/environment/local/cut-patches.ts";
import { PatchRecorder } from "../../src/environment/local/patch-record.ts";
import { test } from "../support/fixtures.ts";

/** `beforeWrite` runs ahead of each call by which Tiro changes the disk. */
const disk = vi.hoisted(() => ({ beforeWrite: undefined }));

vi.mock("node:fs", async (importOriginal) => {
  const real = await importOriginal();
  const writes = "appendFile fchmod link mkdir open rename rmdir symlink unlink write writeFile".split(" ");
  const watched = writes.map((verb) => [
    `${verb}Sync`,
    (...args) => {
      if (verb !== "open" || args[1] === "wx") disk.beforeWrite?.(verb, ...args);
      return real[`${verb}Sync`](...args);
    },
  ]);
  return { ...real, ...Object.fromEntries(watched) };
});

const SAMPLE = "4194305.1-gone.0123456789ab";
const recordsOf = (w) => (w.exists("~/.tiro/patches") ? fs.readdirSync(w.path("~/.tiro/patches")) : []);
const settle = (w) => settleCutPatches(w.path("~/.tiro"));
const commit = (w, edits) => commitEdits(edits, undefined, new PatchRecorder(w.path("~/.tiro/patches")));

function treeOf(folder) {
  const entries = fs.readdirSync(folder, { withFileTypes: true }).filter(({ name }) => name !== ".git");
  return Object.fromEntries(
    entries.map((entry) => {
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink()) return [entry.name, `-> ${fs.readlinkSync(path)}`];
      if (entry.isDirectory()) return [entry.name, treeOf(path)];
      return [entry.name, `${(fs.statSync(path).mode & 0o777).toString(8)} ${fs.readFileSync(path)}`];
    }),
  );
}

function write(w, name, before, text, mode = 0o600) {
  return {
    type: "write",
    path: w.path(name),
    before: before && Buffer.from(before),
    bytes: Buffer.from(text),
    mode,
  };
}

/** Fills the project anew, and returns edits of every kind. */
function setUp(w) {
  fs.rmSync(w.cwd, { recursive: true });
  w.write("sub/a", "a", 0o700);
  w.write("gone", "gone", 0o600);
  w.write("z", "z", 0o600);
  fs.symlinkSync("z", w.path("link"));
  return [
    write(w, "sub/a", "a", "A", 0o700),
    { type: "remove", path: w.path("gone") },
    write(w, "new/deep/b", undefined, "B"),
    { type: "link", path: w.path("moved"), target: "z" },
    { type: "remove", path: w.path("link") },
    write(w, "z", "z", "Z"),
  ];
}

/** Runs `work` as if it were killed at the first write that `isLast` picks. Returns whether that came. */
async function killed(w, isLast, work) {
  let isDead = false;
  disk.beforeWrite = (verb, ...args) => {
    if (!isDead && !isLast(verb, ...args)) return;
    // A line of the record can be torn.
    if (!isDead && verb.endsWith("File")) fs.appendFileSync(args[0], args[1].slice(0, -1));
    isDead = true;
    throw new Error("killed");
  };
  try {
    await work();
  } catch (error) {
    if (!isDead) throw error;
  } finally {
    disk.beforeWrite = undefined;
  }
  disown(w);
  return isDead;
}

function disown(w) {
  for (const name of recordsOf(w)) {
    const earlierBirth = name.replace(/\..+\./, ".earlier.");
    fs.renameSync(w.path(`~/.tiro/patches/${name}`), w.path(`~/.tiro/patches/${earlierBirth}`));
  }
}

function atWrite(number) {
  let count = 0;
  return () => ++count === number;
}

const atLastRename = (verb, _from, to) => verb === "rename" && to.endsWith("/z");

/** Leaves every edit made but the last. */
async function cutShort(w) {
  const edits = setUp(w);
  const before = treeOf(w.cwd);
  await killed(w, atLastRename, () => commit(w, edits));
  expect([w.read("sub/a"), w.read("z")]).toEqual(["A", "z"]);
  return before;
}

const stagingFile = (w, folder, ending) =>
  join(
    w.path(folder),
    fs.readdirSync(w.path(folder)).find((name) => name.endsWith(ending)),
  );

test.for([
  ["several files", (edits) => edits, ["reverted", "cleared"]],
  ["one changed file", (edits) => [edits[0]], ["cleared"]],
  ["one removed file", (edits) => [edits[1]], ["cleared"]],
  ["one new file", (edits) => [edits[2]], ["cleared"]],
])("a patch to %s is whole or absent, wherever it is cut", async ([, pick, expected], { w }) => {
  commit(w, pick(setUp(w)));
  const after = treeOf(w.cwd);
  expect(recordsOf(w)).toEqual([]);

  const outcomes = new Set();
  for (let cut = 1, wasKilled = true; wasKilled; cut++) {
    const edits = pick(setUp(w));
    const before = treeOf(w.cwd);
    wasKilled = await killed(w, atWrite(cut), () => commit(w, edits));
    const [ruling] = await settle(w);
    const possible = ruling?.outcome === "reverted" ? [before] : [before, after];
    expect(possible, `write ${cut}`).toContainEqual(treeOf(w.cwd));
    expect(recordsOf(w)).toEqual([]);
    if (ruling) outcomes.add(ruling.outcome);
  }
  expect([...outcomes]).toEqual(expected);
});

test("a rollback that is cut short is finished by the start after it", async ({ w }) => {
  let cut = 0;
  for (let wasKilled = true; wasKilled; ) {
    const before = await cutShort(w);
    wasKilled = await killed(w, atWrite(++cut), () => settle(w));
    const outcomes = (await settle(w)).map(({ outcome }) => outcome);
    expect([treeOf(w.cwd), recordsOf(w)], `write ${cut}`).toEqual([before, []]);
    expect(outcomes).toEqual(wasKilled ? ["reverted"] : []);
  }
  expect(cut).toBeGreaterThan(10);
});

test("it is rolled back on a file system that has no hard links", async ({ w }) => {
  const edits = setUp(w);
  const before = treeOf(w.cwd);
  const refusingLinks = (verb, ...args) => {
    if (verb === "link") throw new Error("not supported");
    return atLastRename(verb, ...args);
  };
  await killed(w, refusingLinks, () => commit(w, edits));
  expect(await settle(w)).toMatchObject([{ outcome: "reverted" }]);
  expect(treeOf(w.cwd)).toEqual(before);
});

test("what the user changed since is kept, and the content from before the patch is saved", async ({ w }) => {
  const before = await cutShort(w);
  const { mtime } = fs.statSync(w.path("sub/a"));
  fs.utimesSync(w.write("sub/a", "U"), mtime, mtime);
  fs.chmodSync(w.path("new/deep/b"), 0o400);
  w.write("gone", "back", 0o600);

  const [{ outcome, reason }] = await settle(w);
  expect(outcome).toBe("conflicted");
  expect(reason).toContain(
    `changed since: ${["sub/a", "gone", "new/deep/b"].map((name) => w.path(name)).join(", ")}.`,
  );
  expect(treeOf(w.cwd)).toEqual({
    ...before,
    sub: { a: "700 U" },
    gone: "600 back",
    new: { deep: { b: "400 B" } },
  });
  const savedIn = /saved in (.+)\.$/.exec(reason)[1];
  expect(treeOf(savedIn + w.cwd)).toEqual({ sub: { a: "600 a" }, gone: "600 gone" });
});

test("a folder that was swapped for a link is not followed", async ({ w }) => {
  await cutShort(w);
  fs.renameSync(w.path("sub"), w.path("~/outside"));
  fs.symlinkSync(w.path("~/outside"), w.path("sub"));
  const outside = treeOf(w.path("~/outside"));

  expect(await settle(w)).toMatchObject([{ outcome: "conflicted" }]);
  expect(treeOf(w.path("~/outside"))).toEqual(outside);
  expect(w.read("gone")).toBe("gone");
});

test.for([
  ["other content", (path) => fs.writeFileSync(path, "x", { mode: 0o700 })],
  ["a link to the same content", (path, w) => fs.symlinkSync(w.write("~/secret", "a", 0o700), path)],
])("an old copy that was swapped for %s is not put in place", async ([, plant], { w }) => {
  await cutShort(w);
  const backup = stagingFile(w, "sub", ".old");
  fs.rmSync(backup);
  plant(backup, w);

  expect(await settle(w)).toMatchObject([{ outcome: "conflicted" }]);
  expect(treeOf(w.path("sub"))).toEqual({ a: "700 A" });
  expect(w.exists("~/.tiro/checkpoints/saved")).toBe(false);
});

test("a patch that is still under way is left alone", async ({ w }) => {
  const edits = setUp(w);
  new PatchRecorder(w.path("~/.tiro/patches")).begin("abc", edits);
  expect(await settle(w)).toEqual([]);
  expect(recordsOf(w)).toHaveLength(1);
});

test("a patch whose record is taken away fails, and changes nothing", ({ w }) => {
  const edits = setUp(w);
  const before = treeOf(w.cwd);
  disk.beforeWrite = (...call) => atLastRename(...call) && disown(w);
  w.defer(() => Object.assign(disk, { beforeWrite: undefined }));
  expect(() => commit(w, edits)).toThrow(/could not be recorded.*No file was changed/);
  expect(treeOf(w.cwd)).toEqual(before);
});

test("a patch needs no home that takes writes", ({ w }) => {
  w.write("~/.tiro", "a file in the way");
  commit(w, setUp(w));
  expect([w.read("sub/a"), w.read("z")]).toEqual(["A", "Z"]);
});

test("a record of format 1 is read", async ({ w }) => {
  const sample = fs.readFileSync(new URL(`samples/format-1/${SAMPLE}`, import.meta.url), "utf8");
  w.write(`~/.tiro/patches/${SAMPLE}`, sample.replaceAll("/project", w.cwd));
  const files = { a: "new", ".tiro-0123456789ab-0.old": "old", "new/b": "b" };
  for (const [name, text] of Object.entries(files)) fs.chmodSync(w.write(name, text), 0o644);
  fs.symlinkSync("a", w.path("link"));

  expect(await settle(w)).toMatchObject([{ kind: "cutPatch", outcome: "reverted" }]);
  expect(treeOf(w.cwd)).toEqual({ a: "644 old", link: "-> a" });
});

test.for(['{"format":2}\n', "\0\0\0\n", '{"format":1,"id":"../x","paths":[],"newFolders":[]}\n'])(
  "the record %j is kept, with a warning that names it",
  async (text, { w }) => {
    w.write(`~/.tiro/patches/${SAMPLE}`, text);
    const [{ outcome, reason }] = await settle(w);
    expect(outcome).toBe("failed");
    expect(w.read(/newer Tiro.* remove (.+)\.$/.exec(reason)[1])).toBe(text);
  },
);
