import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { encodeListing } from "../../src/environment/checkpoints/listing.ts";
import { test } from "../support/fixtures.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { checkpointsOf, treeOf } from "./support.ts";

const sh = (w, script) => execFileSync("bash", ["-ec", script], { cwd: w.cwd, env: w.env });
const pathsOf = ({ files }) => files.map(({ path }) => path);
/** Until a file is this old, its stamp is not trusted and it is read again. */
const age = () => sleep(50);

test("a root that another root ignores is covered", async ({ w }) => {
  w.write(".gitignore", "inner\n");
  w.write("inner/a", "one");
  const [first, cwd] = [treeOf(w.cwd), w.path("inner")];
  const checkpoints = checkpointsOf(w, { cwd, roots: [cwd, w.cwd] });
  const diff = await checkpoints.turn(() => sh(w, "echo two > inner/a; touch inner/b"));
  expect([pathsOf(diff), diff.notes]).toEqual([["a", "b"], []]);
  await checkpoints.undo();
  expect(treeOf(w.cwd)).toEqual(first);
});

test("a folder in a repository that ignores everything is covered, by its own rules", async ({ w }) => {
  w.write(".gitignore", "*\n");
  w.write("code/app/.gitignore", "*.log\n");
  const diff = await checkpointsOf(w, { cwd: w.path("code/app") }).turn(() =>
    sh(w, "touch code/app/{a,b.log}"),
  );
  expect(pathsOf(diff)).toEqual(["a"]);
});

test("git's data is left alone under any name", async ({ w }) => {
  sh(w, "mv .git .bare; echo 'gitdir: .bare' > .git");
  const checkpoints = checkpointsOf(w);
  await checkpoints.turn(() => {
    w.write("a", "one");
    w.git("add", "a");
    w.git("commit", "-m", "work");
  });
  const git = treeOf(w.path(".bare"));
  await checkpoints.undo();
  expect([w.exists("a"), treeOf(w.path(".bare"))]).toEqual([false, git]);
});

test.for([
  ["~/.gitconfig", '[user]\nname = x\n[Core]\n\texcludesFile = "~/my ignore" # mine\n'],
  ["~/.config/git/config", "[core]\nexcludesfile=~/my ignore ; mine\n[other]\nexcludesfile = none\n"],
  [".git/config", "[core]\r\nexcludesFile = ../home/my ignore\r\n"],
])("core.excludesFile in %s takes the place of the usual ignore file", async ([config, text], { w }) => {
  w.write(config, text);
  w.write("~/my ignore", "a\n");
  w.write("~/.config/git/ignore", "b\n");
  const diff = await checkpointsOf(w).turn(() => sh(w, "touch a b"));
  expect([pathsOf(diff), w.git("status", "--porcelain")]).toEqual([["b"], "?? b\n"]);
});

test("a link that was moved in stays, and one that was only renamed goes back", async ({ w }) => {
  sh(w, "echo .env > .gitignore; ln -s secrets .env; ln -s target old");
  await age();
  const checkpoints = checkpointsOf(w);
  await checkpoints.turn(() => sh(w, "mv .env kept; mv old new; ln -s fresh made"));
  await checkpoints.undo();
  expect(fs.readdirSync(w.cwd).sort()).toEqual([".git", ".gitignore", "kept", "old"]);
});

test("an edit that keeps a file's size and time is seen, in and between turns", async ({ w }) => {
  const write = (word) => sh(w, `printf ${word} > a; touch -d 2020-01-01 a`);
  const checkpoints = checkpointsOf(w);
  write("one");
  await age();
  expect(pathsOf(await checkpoints.turn(() => write("two")))).toEqual(["a"]);
  await age();
  await checkpoints.turn(() => {});
  write("own");
  expect((await checkpoints.turn(() => write("six"))).files[0].text).toMatch(/-own\n.*\+six\n/s);
});

test("an unchanged file is left out once it is hidden, ignored or over the limit", async ({ w }) => {
  for (const name of ["hidden/a", "ignored/a", "open/a"]) w.write(name, "one");
  w.write("open/large", "1234567890");
  await age();
  await checkpointsOf(w).turn(() => {});
  w.write("ignored/.gitignore", "a");
  const confinement = { rules: [{ path: w.path("hidden/a"), access: "deny" }], deniedGlobs: [] };
  const checkpoints = checkpointsOf(w, { confinement, limits: { maxFileBytes: 5 } });
  await checkpoints.turn(() => sh(w, "rm */a open/large"));
  await checkpoints.undo();
  expect(["hidden/a", "ignored/a", "open/large", "open/a"].filter((name) => w.exists(name))).toEqual([
    "open/a",
  ]);
});

test("a working folder that the turn swaps for a copy is not taken for the old one", async ({ w }) => {
  w.write("a", "one");
  await age();
  await w.turn(
    [shell("cd ..; cp -a project copy; mv project old; mv copy project; printf two > project/a"), say("ok")],
    {
      sandbox: "danger-full-access",
    },
  );
  expect((await w.run(["diff"])).stdout).toContain("+two");
});

test("version 1 of a listing is written", () => {
  const bytes = encodeListing({ ignoreFiles: [], isWhole: true }, [
    ["a", "file", "address", 0o100644, 1.5, 2.5, 3, 4],
    ["b", "link", "target", 0, 0, 0, 0, 0],
  ]);
  const numbers = new Float64Array([1, 2, 0, 0o100644, 1.5, 2.5, 3, 4, 2, 0, 0, 0, 0, 0]);
  const text = '{"ignoreFiles":[],"isWhole":true}\0a/b\0address\0target';
  expect(bytes).toEqual(Buffer.concat([Buffer.from(numbers.buffer), Buffer.from(text)]));
});
