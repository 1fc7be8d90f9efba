import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { checkpointsOf, treeOf } from "./support.ts";

const STORE = "~/.tiro/checkpoints/v1";
const sh = (w, script) => execFileSync("bash", ["-ec", script], { cwd: w.cwd, env: w.env });
const storeFiles = (w) =>
  fs
    .readdirSync(w.path(STORE), { recursive: true })
    .map((name) => join(w.path(STORE), name))
    .filter((path) => fs.statSync(path).isFile());

test("the diff is one that git applies, and .git is left alone", async ({ w }) => {
  sh(w, "echo one > 'a b'; echo x > gone; echo y > becomes-link; printf end > $'odd\\nname'; echo z > run");
  w.commit();
  const [before, checkpoints] = [treeOf(w.cwd), checkpointsOf(w)];
  const { files } = await checkpoints.turn(() =>
    sh(w, "echo two > 'a b'; rm gone; ln -sf run becomes-link; echo more >> odd*; chmod +x run; touch empty"),
  );
  expect(files.find(({ path }) => path === "a b")).toMatchObject({ added: 1, removed: 1 });
  const after = treeOf(w.cwd);
  await checkpoints.undo();
  expect(treeOf(w.cwd)).toEqual(before);
  w.git("apply", w.write("~/turn.patch", files.map(({ text }) => text).join("")));
  expect(treeOf(w.cwd)).toEqual(after);
});

test("what is not covered is named, and never deleted", async ({ w }) => {
  w.write(".gitignore", ".env\n*.log\n");
  for (const name of [".env", "old.log", "moved.log"]) w.write(name, name);
  w.write("big", Buffer.alloc(2 << 20));
  const checkpoints = checkpointsOf(w);
  await checkpoints.turn(() =>
    sh(w, ": > .gitignore; rm old.log; echo x >> big; mv moved.log kept; git init -q sub"),
  );
  const { notes } = await checkpoints.undo();
  expect(notes.toSorted()).toEqual([
    "big was changed, and is not covered: it is too large.",
    "kept stays: it was moved there from a place that is not covered.",
    "moved.log was removed, and is not covered: it is ignored.",
    "old.log was removed, and is not covered: it is ignored.",
    "sub stays: it holds files that are not covered, or that were added since.",
    "sub/.git was created, and is not covered: it is git's own data.",
  ]);
  expect([w.read(".env"), w.read("kept"), w.read(".gitignore")]).toEqual([
    ".env",
    "moved.log",
    ".env\n*.log\n",
  ]);
});

test.for([2, 4])(
  "a tracked file is covered though a pattern matches it (index version %i)",
  async (version, { w }) => {
    for (const name of ["dist/a/tracked", "dist/a/built", "dist/abc", "x.log"]) w.write(name, "one");
    w.write(".gitignore", "dist\n*.log\n");
    w.git("add", "-f", "dist/a/tracked", "dist/abc", "x.log");
    w.git("update-index", "--index-version", String(version));
    const { files } = await checkpointsOf(w).turn(() => sh(w, "echo two | tee dist/a/* dist/abc x.log"));
    expect(files.map(({ path }) => path)).toEqual(["dist/a/tracked", "dist/abc", "x.log"]);
  },
);

test("a root that the turn removed comes back", async ({ w }) => {
  w.write("root/folder/a", "one", 0o600);
  const [first, checkpoints] = [treeOf(w.cwd), checkpointsOf(w, { cwd: w.path("root") })];
  await checkpoints.turn(() => sh(w, "rm -r root"));
  await checkpoints.undo();
  expect(treeOf(w.cwd)).toEqual(first);
});

test("a patch is covered where a command is not", async ({ w }) => {
  w.write(".gitignore", "*.env\n");
  for (const name of ["a.env", "b.env", "~/outside"]) w.write(name, "one", 0o600);
  const checkpoints = checkpointsOf(w);
  await checkpoints.turn(async ({ cover }) => {
    fs.rmSync(w.path("b.env"));
    const names = ["a.env", "b.env", "new.env", "~/outside", "~/new/file"];
    await cover(...names);
    for (const name of names) w.write(name, "two");
  });
  expect((await checkpoints.undo()).notes).toEqual(["b.env was changed, and is not covered: it is ignored."]);
  expect([w.read("a.env"), w.read("b.env"), w.read("~/outside")]).toEqual(["one", "two", "one"]);
  expect([w.exists("new.env"), w.exists("~/new")]).toEqual([false, false]);
});

test("later changes stop an undo, and force saves them", async ({ w }) => {
  for (const name of ["a", "b", "other"]) w.write(name, "one");
  const checkpoints = checkpointsOf(w);
  await checkpoints.turn(() => sh(w, "printf two | tee a b"));
  w.write("a", "mine");
  w.write("other", "mine");
  expect(await checkpoints.undo()).toMatchObject({ isDone: false, conflicts: ["a"] });
  expect(w.read("b")).toBe("two");

  const { savedIn } = await checkpoints.undo({ force: true });
  expect(["a", "b", "other", join(savedIn, w.path("a"))].map((name) => w.read(name))).toEqual([
    "one",
    "one",
    "mine",
    "mine",
  ]);
  await checkpoints.redo();
  expect([w.read("a"), w.read("b")]).toEqual(["mine", "two"]);
});

test("an edit between two turns stops an undo of both", async ({ w }) => {
  const checkpoints = checkpointsOf(w);
  await checkpoints.turn(() => w.write("a", "first"));
  w.write("a", "mine");
  await checkpoints.turn(() => w.write("a", "mine, and second"));
  expect(await checkpoints.undo()).toMatchObject({ isDone: false, conflicts: ["a"] });
});

test("a link in the place of a folder is not followed", async ({ w }) => {
  w.write("folder/config", "one");
  const checkpoints = checkpointsOf(w);
  await checkpoints.turn(() => w.write("folder/config", "two"));
  sh(w, "rm -r folder; ln -s .git folder");
  const git = treeOf(w.path(".git"));
  expect((await checkpoints.undo()).conflicts).toEqual(["folder", "folder/config"]);
  await checkpoints.undo({ force: true });
  expect([w.read("folder/config"), treeOf(w.path(".git"))]).toEqual(["one", git]);
});

test("a folder with the user's files in it is moved aside, not emptied", async ({ w }) => {
  w.write("a", "file");
  const checkpoints = checkpointsOf(w);
  await checkpoints.turn(() => sh(w, "rm a; mkdir a"));
  w.write("a/mine", "mine");
  expect((await checkpoints.undo()).conflicts).toEqual(["a"]);
  const { notes } = await checkpoints.undo({ force: true });
  expect([w.read("a"), w.read(`${/now (.*)\.$/.exec(notes[0])[1]}/mine`)]).toEqual(["file", "mine"]);
});

test("hidden files are neither stored nor shown, and placeholders are no change", async ({ w }) => {
  for (const name of ["private/key", "deep/x.pem", "open"]) w.write(name, `${name} one`);
  const confinement = {
    rules: [{ path: w.path("private"), access: "deny" }],
    deniedGlobs: [`${w.cwd}/**/*.pem`],
  };
  const edit = (word) => () =>
    sh(w, `echo ${word} | tee -a private/key deep/x.pem open; mkdir -pm 1755 .codex`);
  const diff = await checkpointsOf(w, { confinement }).turn(edit("two"));
  expect(diff).toMatchObject({ files: [{ path: "open" }], notes: [] });
  expect(
    storeFiles(w)
      .map((path) => w.read(path))
      .join(),
  ).not.toMatch(/(key|pem) one/);

  // A thread that may read them shares the mirror.
  const open = checkpointsOf(w);
  expect((await open.turn(edit("three"))).files).toHaveLength(3);
  expect((await open.port.diff({ turnId: open.turnIds[0], confinement })).files).toHaveLength(1);
  expect(await checkpointsOf(w, { confinement }).turn(edit("four"))).toMatchObject({
    files: [{ path: "open" }],
  });
});

test("a home folder and a huge root are skipped before anything is copied", async ({ w }) => {
  for (const name of ["a", "b", "c"]) w.write(name, name);
  const { skipped } = await checkpointsOf(w, { roots: [w.home, w.cwd], limits: { maxFiles: 2 } }).begin();
  expect(skipped.map(({ reason }) => reason)).toEqual([
    "it holds the whole home folder",
    expect.stringContaining("max_files"),
  ]);
  expect(storeFiles(w).filter((path) => path.includes("mirrors"))).toEqual([]);
});

test("turns that overlap in one folder each keep their own record", async ({ w }) => {
  w.write("a", "one");
  const [one, two] = [checkpointsOf(w), checkpointsOf(w)];
  const running = await Promise.all([one.begin(), two.begin()]);
  w.write("a", "two");
  await Promise.all(running.map(({ finish }) => finish()));
  await one.undo();
  expect(w.read("a")).toBe("one");
  expect(await two.undo()).toMatchObject({ isDone: true, files: [] });
  expect((await two.turn(() => w.write("a", "three"))).files[0].text).toContain("-one");
});

test("the store drops its oldest checkpoints, and remembers that it did", async ({ w }) => {
  const checkpoints = checkpointsOf(w, { limits: { maxStoreBytes: 1 << 20 } });
  for (let index = 0; index < 12; index++)
    await checkpoints.turn(() => w.write("a", Buffer.alloc(50_000, index)));
  const statuses = (await checkpoints.port.list(checkpoints)).map(({ status }) => status);
  expect(statuses.join(" ")).toMatch(/^(dropped )+(kept ?)+$/);
  expect(storeFiles(w).reduce((sum, path) => sum + fs.statSync(path).size, 0)).toBeLessThan(1 << 20);
});

test("a damaged mirror is rebuilt, and damaged contents are never restored", async ({ w }) => {
  w.write("a", "one");
  const checkpoints = checkpointsOf(w);
  const damage = (pattern) => {
    for (const path of storeFiles(w).filter((file) => pattern.test(file)))
      w.write(path, Buffer.alloc(fs.statSync(path).size));
  };
  await checkpoints.turn(() => {});
  damage(/mirrors.*\/[0-9a-f]{12}$/);
  expect((await checkpoints.turn(() => w.write("a", "two"))).files[0].text).toContain("-one");
  damage(/\.pack$/);
  await expect(checkpoints.undo()).rejects.toThrow(/missing or damaged/);
  expect(w.read("a")).toBe("two");
});

test.for(["undo", "redo"])("after a crash in an undo, %s reaches its end", async (direction, { w }) => {
  for (const name of ["a", "b", "c"]) w.write(name, "one");
  const [first, checkpoints] = [treeOf(w.cwd), checkpointsOf(w)];
  await checkpoints.turn(() => sh(w, "printf two | tee a b; rm c; mkdir c"));
  const second = treeOf(w.cwd);
  await checkpoints.undo();
  // As it is when the crash comes while b is being written.
  const phase = storeFiles(w).find((path) => path.endsWith(".phase"));
  w.write(phase, w.read(phase).replace("undone", "undoing"));
  sh(w, "printf two > b; rm c; printf o > .tiro-undo.tmp");

  expect(await checkpoints.port.list(checkpoints)).toMatchObject([{ status: "halfway" }]);
  expect(await checkpoints[direction]()).toMatchObject({ isDone: true, conflicts: [] });
  expect(treeOf(w.cwd)).toEqual(direction === "undo" ? first : second);
});

test("what changed after a killed turn was last alive needs force", async ({ w }) => {
  const checkpoints = checkpointsOf(w);
  const { turnId } = await checkpoints.begin();
  w.write("mine", "written an hour later");
  fs.renameSync(w.path(`${STORE}/records/${turnId}.open`), w.path(`${STORE}/records/killed.open`));
  const hourAgo = Date.now() / 1000 - 3600;
  fs.utimesSync(w.path(`${STORE}/records/killed.open`), hourAgo, hourAgo);
  await checkpoints.port.list({ turnIds: ["killed"] });
  expect(await checkpoints.undo({ turnIds: ["killed"] })).toMatchObject({
    isDone: false,
    conflicts: ["mine"],
  });
});

test("a path keeps the state of its first patch, also behind a line that a kill tore", async ({ w }) => {
  const checkpoints = checkpointsOf(w);
  w.write("../outside", "first");
  const { turnId, cover, finish } = await checkpoints.begin();
  for (const text of ["second", "third"]) {
    await cover("../outside");
    w.write("../outside", text);
  }
  fs.appendFileSync(w.path(`${STORE}/records/${turnId}.open`), '\n[{"path":"/else');
  await finish();
  await checkpoints.undo();
  expect(w.read("../outside")).toBe("first");
});

test("version 1 of the store is read", async ({ w }) => {
  const file = (content) => ({ type: "file", mode: 0o600, content });
  const change = {
    path: w.write("a", "two", 0o600),
    before: file("dpLDrTVAu4A8Ags67mbNiI:t.0.pack:0:3"),
    after: file("P8TM_nRYcOLA2Z9x8w_wZW:t.0.pack:3:3"),
  };
  w.write(`${STORE}/records/t.0.pack`, "onetwo");
  w.write(
    `${STORE}/records/t.changes`,
    JSON.stringify({ cwd: w.cwd, changes: [change], notes: [], hasLosses: false }),
  );
  w.write(`${STORE}/records/t.undo`, '"u"');
  w.write(
    `${STORE}/records/u.phase`,
    '{"id":"u","turnIds":["t"],"phase":"redone","paths":["a"],"pathCount":1}',
  );
  await checkpointsOf(w).undo({ turnIds: ["t"] });
  expect(w.read("a")).toBe("one");
});
