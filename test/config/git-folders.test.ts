import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { findGitFolders } from "../../src/config/git-folders.ts";
import { test } from "../support/fixtures.ts";

function accordingToGit(w, folder) {
  const questions = ["--show-toplevel", "--git-dir", "--git-common-dir"];
  const answer = w.git("-C", folder, "rev-parse", "--path-format=absolute", ...questions);
  const [workTree, gitDir, commonDir] = answer.split("\n");
  return { workTree, gitDir, commonDir };
}

test("agrees with git in a clone, a linked worktree, a submodule and behind a link", ({ w }) => {
  w.write("src/deep/a.txt", "a");
  w.commit();
  w.git("worktree", "add", "-q", "--detach", "../linked tree");
  w.git("clone", "-q", ".", "../library");
  w.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", w.path("../library"), "vendor");
  fs.symlinkSync(w.path("src/deep"), w.path("../shortcut"));

  for (const name of [".", "src/deep", "../linked tree/src", "vendor/src", "../shortcut"]) {
    expect(findGitFolders(w.path(name)), name).toEqual(accordingToGit(w, w.path(name)));
  }
});

test("an empty .git folder or a broken pointer is no repository", ({ w }) => {
  fs.mkdirSync(w.path("placeholder/.git"), { recursive: true });
  w.write("broken/.git", "gitdir: ../nowhere\n");
  fs.mkdirSync(join(w.home, ".git"));

  expect(findGitFolders(w.path("placeholder")).workTree).toBe(w.cwd);
  expect(findGitFolders(w.path("broken")).workTree).toBe(w.cwd);
  expect(findGitFolders(w.home)).toBeUndefined();
});
