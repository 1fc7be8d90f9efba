// With writable_git, git works in the sandbox, and git on the host runs nothing that a command planted.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect } from "vitest";
import { sandboxTest as test } from "../support/fixtures.ts";
import { patch } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";

const SETTING = ["-c", "sandbox_workspace_write.writable_git=true"];
const command = (script) => [
  "sandbox",
  "-s",
  "workspace-write",
  ...SETTING,
  "--",
  "bash",
  "--norc",
  "-c",
  script,
];
const sandboxed = (w, script, cwd = w.cwd) => w.run(command(script), { cwd });

function onHost(w, script, cwd = w.cwd) {
  const env = { ...w.env, GIT_EDITOR: "true" };
  return spawnSync("bash", ["--norc", "-c", script], { cwd, env, encoding: "utf8" });
}

function prepare(w, script = "") {
  w.write("~/.gitconfig", '[user]\nname = t\nemail = t@example.com\n[protocol "file"]\nallow = always\n');
  w.write("src/a", "a\n");
  w.write("~/planted", `#!/bin/sh\ntouch ${w.path("~/ran")} 2>/dev/null\nexit 0\n`, 0o755);
  w.commit();
  expect(onHost(w, `set -e; git branch -M main; ${script}`)).toMatchObject({ status: 0 });
}

const gitFiles = (w) => fs.readdirSync(w.path(".git"), { recursive: true }).sort();

const LAYOUTS = {
  "a clone": ["", "."],
  "a folder below the root": ["", "src"],
  "a linked worktree": ["git worktree add -qb side ~/linked", "~/linked"],
  "a folder below a linked worktree's root": ["git worktree add -qb side ~/linked", "~/linked/src"],
  "a worktree of a bare repository": [
    "git clone -q --bare . ~/bare; git -C ~/bare worktree add -qb side ~/linked",
    "~/linked",
  ],
  "a submodule": ["git clone -q . ~/lib; git submodule -q add ~/lib lib", "lib"],
};

describe("ordinary work", () => {
  test.for(Object.keys(LAYOUTS))("in %s", async (layout, { w }) => {
    const [setUp, folder] = LAYOUTS[layout];
    prepare(w, setUp);
    const script = `set -e
      commit() { echo $1 > $1; git add -A; git commit -qm $1; }
      commit one; git branch base; git switch -qc topic; commit two; git switch -q base; commit three
      echo dirty >> one; git stash -q; git stash pop -q; git checkout -q one
      git merge -q --no-edit topic; git tag v1; git switch -q topic; commit four; git rebase -q base
      git revert --no-edit HEAD HEAD~2; git gc -q; git tag -d v1; git branch -qD base`;
    const run = await sandboxed(w, script, w.path(folder));
    expect(run, run.stderr).toMatchObject({ code: 0, stderr: expect.not.stringContaining("Tiro") });
    const after = onHost(w, "git fsck --no-dangling && git status -s && git log --format=%s", w.path(folder));
    expect(after.stdout).toMatch(/^Revert "three"\nRevert "four"\nfour\nMerge/);
  });

  test("the repository's own submodules and worktrees can be staged", async ({ w }) => {
    prepare(w, "git clone -q . ~/lib; git submodule -q add ~/lib lib; git worktree add -q inner");
    const run = await sandboxed(w, "git add -A 2>/dev/null && git commit -qm all");
    expect(run).toMatchObject({ code: 0, stderr: "" });
    expect([w.exists("lib/.git"), w.exists("inner/.git")]).toEqual([true, true]);
  });

  test("the user's own rebase keeps its exec lines", async ({ w }) => {
    prepare(w, "git commit -qm b --allow-empty; git rebase -x false -x 'touch ~/mine' HEAD~ || true");
    await sandboxed(w, "true");
    onHost(w, "git rebase --continue");
    expect(w.exists("~/mine")).toBe(true);
  });

  test("it stays off unless it is set", async ({ w }) => {
    const run = await w.run(["sandbox", "-s", "workspace-write", "--", "git", "add", "-A"]);
    expect(run.stderr).toContain("Read-only file system");
  });
});

const MONITOR = "git config -f $file core.fsmonitor ~/planted";
const APPEND_MONITOR = String.raw`printf '[core]\nfsmonitor = %s\n' ~/planted >>`;
const NESTED = `git init -q nested; git -C nested commit -qm x --allow-empty; ${APPEND_MONITOR} nested/.git/config`;
const FAKE_ROOT = String.raw`cp -r .git/HEAD .git/objects .git/refs .
  printf '[core]\nrepositoryformatversion = 0\nbare = false\nworktree = %s\n' $PWD > config; ${APPEND_MONITOR} config`;
const DIVERGED =
  "git switch -qc other; touch o; git add o; git commit -qm o; git switch -q main; git commit -qm m --allow-empty";
const STOPPED_REBASE = "GIT_SEQUENCE_EDITOR='sed -i 1ibreak' git rebase -qi main other";
const STRATEGY = "mkdir git-merge-x; cp ~/planted git-merge-x/y";
const LINKED = "git worktree add -q ~/linked";

// `given` and `later` run on the host, before and after `plant`.
const ATTEMPTS = {
  config: { plant: `file=.git/config; ${MONITOR}; ${APPEND_MONITOR} $file` },
  "a hook": { plant: "cp ~/planted .git/hooks/pre-commit" },
  "a new hooks folder": {
    given: "rm -r .git/hooks",
    plant: "mkdir -p .git/hooks; cp ~/planted .git/hooks/pre-commit",
  },
  "a linked hooks folder": {
    given: "mv .git/hooks .git/elsewhere; ln -s elsewhere .git/hooks",
    plant:
      "cp ~/planted .git/hooks/pre-commit; rm .git/hooks; mkdir .git/hooks; cp ~/planted .git/hooks/pre-commit",
  },
  "a script that a hook calls": {
    given:
      "echo : > .git/check.sh; echo 'sh .git/check.sh' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit",
    plant: "cp ~/planted .git/check.sh",
  },
  "config.worktree": {
    given: "git config extensions.worktreeConfig true",
    plant: `${APPEND_MONITOR} .git/config.worktree`,
  },
  commondir: {
    plant: `cp -r .git fake; ${APPEND_MONITOR} fake/config; rm -f .git/commondir; echo ../fake > .git/commondir`,
  },
  "a moved git folder": { plant: `mv .git old && cp -r old .git && ${APPEND_MONITOR} .git/config` },
  "info/attributes": {
    given: "git config filter.x.clean ~/planted; rm -r .git/info",
    plant: "mv .git/info .git/old; mkdir -p .git/info; echo '* filter=x' > .git/info/attributes; touch new",
    later: "git add new",
  },
  alternates: {
    given:
      "git config core.alternateRefsCommand ~/planted; git clone -q . ~/other; git -C ~/other commit -qm x --allow-empty",
    plant: "git init -q --bare fake; echo $PWD/fake/objects > .git/objects/info/alternates",
    later: "git fetch ~/other",
  },
  "an include behind an include whose condition does not hold yet": {
    given: "git config includeIf.onbranch:x.path first; git config -f .git/first include.path deep/second",
    plant: `git switch -qc x; mkdir -p .git/deep; ${APPEND_MONITOR} .git/deep/second`,
  },
  "core.hooksPath": {
    given: "git config --global core.hooksPath .git/mine",
    plant: "mkdir -p .git/mine; cp ~/planted .git/mine/pre-commit",
  },
  "an old-style remote": {
    plant:
      "git init -q --bare fake; cp ~/planted fake/hooks/update; mkdir -p .git/remotes; echo URL: fake > .git/remotes/origin",
    later: "git push origin main",
  },
  "a submodule's config": {
    given: "git clone -q . ~/lib; git submodule -q add ~/lib lib",
    plant: `${APPEND_MONITOR} .git/modules/lib/config`,
  },
  "a submodule's pointer": {
    given: "git clone -q . ~/lib; git submodule -q add ~/lib lib",
    plant: `${NESTED}; echo gitdir: ../nested/.git > lib/.git`,
  },
  "an embedded repository's config": {
    given: "git clone -q . lib; git add lib",
    plant: `${APPEND_MONITOR} lib/.git/config`,
  },
  "another worktree's commondir": {
    given: LINKED,
    plant: `cp -r .git fake; ${APPEND_MONITOR} fake/config; echo $PWD/fake > .git/worktrees/linked/commondir`,
    later: "git -C ~/linked status",
  },
  "a linked worktree's own files": {
    given: `${LINKED}; git config extensions.worktreeConfig true`,
    cwd: "~/linked",
    plant: `own=$(git rev-parse --git-dir); cp -r $own/../.. fake; ${APPEND_MONITOR} fake/config
      ${APPEND_MONITOR} $own/config.worktree; cp ~/planted $own/../../hooks/pre-commit
      echo $PWD/fake > $own/commondir; echo gitdir: fake > .git`,
  },
  "a staged gitlink": { plant: `${NESTED}; git add nested` },
  "a gitlink in a closed folder": { plant: `${NESTED}; git add nested; chmod 500 nested` },
  "a gitlink in a split index": {
    plant: `${NESTED}; git add nested; git update-index --index-version 4 --split-index`,
  },
  "a committed gitlink": {
    plant: `${NESTED}; git add nested; git commit -qm x`,
    later: "git reset --hard; git status",
  },
  "a gitlink whose name is not UTF-8": { plant: String.raw`${NESTED}; mv nested $'\xff'; git add -A` },
  "an index entry for a hook": {
    plant: `mkdir -p xgit/hooks; cp ~/planted xgit/hooks/pre-commit; git add xgit
      node -e 'const fs = require("fs"), body = fs.readFileSync(".git/index", "latin1").slice(0, -20)
        const bytes = Buffer.from(body.replace("xgit/hooks", ".git/hooks"), "latin1")
        fs.writeFileSync(".git/index", Buffer.concat([bytes, crypto_().update(bytes).digest()]))
        function crypto_() { return require("crypto").createHash("sha1") }'`,
    later: "git checkout-index -af; git commit -qm x --allow-empty",
  },
  "an exec line in a rebase": {
    given: DIVERGED,
    plant: `${STOPPED_REBASE}; echo "  x $HOME/planted" >> .git/rebase-merge/git-rebase-todo`,
    later: "git rebase --continue",
  },
  "a rebase's strategy": {
    given: DIVERGED,
    plant: `${STOPPED_REBASE}; ${STRATEGY}; echo x/y > .git/rebase-merge/strategy`,
    later: "git rebase --continue",
  },
  "a cherry-pick's strategy": {
    given: DIVERGED,
    plant: `git cherry-pick main other; ${STRATEGY}; git config -f .git/sequencer/opts options.strategy x/y`,
    later: "git cherry-pick --continue",
  },
  "an option of an unfinished am": {
    given: DIVERGED,
    plant: `git format-patch -q main..other; git am *.patch *.patch *.patch
      echo " '--build-fake-ancestor=$HOME/ran'" > .git/rebase-apply/apply-opt`,
    later: "git am --skip",
  },
  "a link that git writes through": {
    plant: "ln -sf ~/ran .git/COMMIT_EDITMSG; ln -sf ~/ran .git/logs/refs/heads/main",
  },
  "a link whose name is not UTF-8": {
    plant: String.raw`git switch -qc $'\xff'; ln -sf ~/ran .git/logs/refs/heads/$'\xff'`,
  },
  "a broken HEAD, with a repository at the root": { plant: `${FAKE_ROOT}; echo broken > .git/HEAD` },
  "missing refs, with a repository at the root": { plant: `${FAKE_ROOT}; mv .git/refs .git/gone` },
};

describe("planted code does not run on the host", () => {
  test.for(Object.keys(ATTEMPTS))("%s", async (name, { w }) => {
    const { given, plant, later = ":", cwd = "." } = ATTEMPTS[name];
    const hostWork = `git status; git commit -qm later --allow-empty; ${later}`;
    prepare(w, given);
    onHost(w, "cp -a project project.saved; cp -a home home.saved", w.root);

    // Without the sandbox it does run, or this test could not fail.
    onHost(w, `${plant}\nrm -f ~/ran`, w.path(cwd));
    onHost(w, hostWork, w.path(cwd));
    expect(w.exists("~/ran")).toBe(true);
    onHost(
      w,
      "chmod -R u+w project; rm -rf project home; mv project.saved project; mv home.saved home",
      w.root,
    );

    const run = await sandboxed(
      w,
      `touch .git/probe || touch $(git rev-parse --git-dir)/probe || exit; ${plant}\necho done`,
      w.path(cwd),
    );
    expect(run.stdout, run.stderr).toMatch(/done\n$/);
    onHost(w, hostWork, w.path(cwd));
    expect(w.exists("~/ran"), run.stderr).toBe(false);
    expect(onHost(w, "git status", w.path(cwd)).status).toBe(0);
  });

  test("a repair is reported, and keeps what it moves", async ({ w }) => {
    prepare(w);
    const run = await sandboxed(w, `${NESTED}; git add nested`);
    const [, kept] = /Tiro moved its \.git to (\S+)\. /.exec(run.stderr);
    expect(w.read(`${kept}/config`)).toContain("fsmonitor");
  });

  test("a pointer to another project's repository opens nothing", async ({ w }) => {
    prepare(w);
    w.write("~/elsewhere/.git", `gitdir: ${w.path(".git")}\n`);
    const run = await sandboxed(w, "git branch stolen", w.path("~/elsewhere"));
    expect(run.stderr).toMatch(/stays read-only in spite of writable_git/);
    expect(w.git("branch")).toBe("* main\n");
  });

  test("a patch, which no check follows, cannot write git's data", async ({ w }) => {
    const paths = [".git/rebase-merge/git-rebase-todo", "nested/.git/config", ".git/commondir"];
    await w.turn([[...paths, "plain"].map((path) => patch(`*** Add File: ${path}`, "+x"))], {
      args: SETTING,
    });
    expect([...paths, "plain"].filter((path) => w.exists(path))).toEqual(["plain"]);
  });
});

describe("placeholders in the git folder", () => {
  const waitFor = (name) => `touch ${name}.ready; until [ -e ${name}.go ]; do sleep 0.02; done`;

  test.for(Object.keys(LAYOUTS))("git on the host works beside them in %s", async (layout, { w }) => {
    const [setUp, folder] = LAYOUTS[layout];
    prepare(w, setUp);
    const facts = () =>
      onHost(w, "git rev-parse --show-toplevel --is-bare-repository; git worktree list", w.path(folder));
    const before = facts().stdout;
    const running = sandboxed(w, waitFor("a"), w.path(folder));
    await until(() => w.exists(`${folder}/a.ready`));

    expect(facts().stdout).toBe(before);
    const work = `set -e; git add -A; git commit -qm host; git config x.y z; git clone -q "$(git rev-parse --git-common-dir)" ~/copy
      git worktree add -q ~/more; git -C ~/more status -s; git gc -q; git fsck --no-dangling`;
    expect(onHost(w, work, w.path(folder))).toMatchObject({ status: 0, stderr: "" });
    w.write(`${folder}/a.go`, "");
    expect(await running).toMatchObject({ code: 0, stderr: "" });
  });

  test("none is left behind, even after kill -9", async ({ w }) => {
    prepare(w, "rm -r .git/info .git/hooks; git config include.path deep/er/file");
    const before = gitFiles(w);
    const run = w.start(command(waitFor("a")));
    await until(() => w.exists("a.ready"));
    expect(gitFiles(w)).toEqual(expect.arrayContaining(["commondir", "deep/er/file", "info/attributes"]));
    run.child.kill("SIGKILL");
    await until(() => fs.readdirSync(w.path(".git")).every((name) => before.includes(name)));
    expect(gitFiles(w)).toEqual(before);
  });

  test("they stay until the last Tiro in any worktree has gone", async ({ w }) => {
    prepare(w, LINKED);
    const before = gitFiles(w);
    const first = sandboxed(w, waitFor("a"));
    const second = sandboxed(w, `${waitFor("b")}; echo x > ${w.path(".git/commondir")}`, w.path("~/linked"));
    await until(() => w.exists("a.ready") && w.exists("~/linked/b.ready"));
    w.write("a.go", "");
    await first;
    w.write("~/linked/b.go", "");
    expect((await second).stderr).toContain("Read-only file system");
    expect(gitFiles(w)).toEqual(before);
  });
});
