import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect } from "vitest";
import { engineOf } from "../support/engine.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { shell } from "../support/scripted-model.mjs";

async function withWorktree(w) {
  for (const name of ["a", "gone", "becomes-folder"]) w.write(name, "one\n");
  w.commit();
  const engine = engineOf(w);
  const config = { cwd: w.cwd };
  const path = await engine.createWorktree(engine.readConfig(config));
  const ask = (name, params) => engine.request(name, { config, id: basename(dirname(path)), ...params });
  const unmerged = async () => (await engine.request("listWorktrees", { config }))[0].unmerged;
  return { path, ask, unmerged, inside: (name) => join(path, name) };
}

test("work comes back, committed or not, and none of the repository's programs run", async ({ w }) => {
  const { path, ask, unmerged, inside } = await withWorktree(w);
  w.write(inside("a"), "two\n");
  w.git("-C", path, "commit", "-qam", "two");
  for (const name of ["gone", "becomes-folder"]) fs.rmSync(inside(name));
  w.write(inside("becomes-folder/new"), "\0\x01");
  w.write(".git/info/attributes", "* filter=mark\n");
  for (const key of ["filter.mark.clean", "filter.mark.smudge", "core.fsmonitor"])
    w.git("config", key, `touch ${w.path("~/ran")}; cat`);

  expect(await unmerged()).toEqual(["4 changed files", "commits that are on no branch"]);
  await expect(ask("removeWorktree")).rejects.toThrow("not merged");
  await ask("applyWorktree");
  expect([w.read("a"), w.exists("gone"), w.read("becomes-folder/new")]).toEqual(["two\n", false, "\0\x01"]);
  w.write(inside("a"), "three\n");
  expect((await ask("applyWorktree")).paths).toEqual(["a"]);
  await ask("removeWorktree");
  expect([fs.readdirSync(w.path("~/.tiro/worktrees")), w.exists("~/ran")]).toEqual([[], false]);
  expect(w.git("worktree", "list")).not.toContain(path);
});

test("changes that no longer fit change nothing, and only force loses them", async ({ w }) => {
  const { path, ask, inside } = await withWorktree(w);
  w.write(inside("a"), "two\n");
  w.write(inside("new"), "new\n");
  w.write("a", "mine\n");
  await expect(ask("applyWorktree")).rejects.toThrow("Nothing was changed");
  expect([w.read("a"), w.exists("new")]).toEqual(["mine\n", false]);
  await expect(ask("removeWorktree", { id: ".." })).rejects.toThrow("No worktree has the id");
  await ask("removeWorktree", { force: true });
  expect(w.exists(path)).toBe(false);
});

test("work on a branch is safe, and a nested repository or a lost one is not", async ({ w }) => {
  const { path, ask, unmerged, inside } = await withWorktree(w);
  w.write(inside("a"), "two\n");
  w.git("-C", path, "checkout", "-qb", "work");
  w.git("-C", path, "commit", "-qam", "two");
  expect(await unmerged()).toEqual([]);
  w.git("init", "-q", inside("nested"));
  expect(await unmerged()).toEqual(["the repository nested"]);
  fs.rmSync(w.path(".git"), { recursive: true });
  await expect(ask("removeWorktree")).rejects.toThrow("cut off from its repository");
});

sandboxTest("a thread in a worktree has checkpoints, and its work is listed", async ({ w }) => {
  w.commit();
  const { threadId } = await w.turn([shell("echo one > a")], { args: ["--worktree"] });
  expect((await w.run(["diff", threadId])).stdout).toContain("+++ b/a\n");
  expect((await w.run(["worktree", "list"])).stdout).toMatch(/^[0-9a-f]{8} {2}unmerged: 1 changed file\n/);
});

test.for(["--no-sparse-index", "--sparse-index"])(
  "what a sparse checkout leaves out is not taken for deleted (%s)",
  async (flag, { w }) => {
    for (const name of ["in/a", "in/gone", "out/absent", "out/written"]) w.write(name, "one\n");
    w.commit();
    w.git("sparse-checkout", "set", flag, "in");
    const { ask, unmerged, inside } = await withWorktree(w);
    expect([w.exists(inside("out")), await unmerged()]).toEqual([false, []]);

    w.git("sparse-checkout", "disable");
    w.write(inside("in/a"), "two\n");
    w.write(inside("out/written"), "two\n");
    fs.rmSync(inside("in/gone"));
    expect((await ask("applyWorktree")).paths).toEqual(["in/a", "in/gone", "out/written"]);
    expect([w.read("out/absent"), w.read("out/written"), w.exists("in/gone")]).toEqual([
      "one\n",
      "two\n",
      false,
    ]);
  },
);
