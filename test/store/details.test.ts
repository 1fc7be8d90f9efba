import fs from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { readGitHead, withoutCredentials } from "../../src/config/git-head.ts";
import { Attachments } from "../../src/store/details/attachments.ts";
import { gitRecords } from "../../src/store/details/git-details.ts";
import { Sections } from "../../src/store/details/sections.ts";
import { test } from "../support/fixtures.ts";

const THREAD = "01a2ad8e-cc36-75d9-9b7a-f79b80aa848e";

test("details of format 1 are read, and a damaged one is passed over", ({ w }) => {
  const home = w.path("~/.tiro");
  fs.cpSync(new URL("samples/details-1", import.meta.url), `${home}/details`, { recursive: true });
  w.write("~/.tiro/details/sections/torn.json", '{"format":1,"val');
  const sections = new Sections(home);
  expect(sections.list().map(({ name }) => name)).toEqual(["Pinned", "Later"]);
  expect(sections.placeOf(THREAD).section.appearance).toEqual({ icon: "star", color: null });
  expect(gitRecords(home).get(THREAD)).toMatchObject({ branch: "main", originUrl: null });
  const found = new Attachments(home, THREAD).find({ attachmentType: "pr", identityKey: "7" });
  expect(found.payload).toEqual({ open: true });
});

test("a section keeps the order that its moves make", ({ w }) => {
  const thread = fc.integer({ min: 0, max: 3 }).map((number) => THREAD.slice(0, -1) + number);
  const sections = new Sections(w.path("~/.tiro"));
  const check = (moves) => {
    const { id } = sections.create({ name: "any", appearance: null });
    let order = [];
    for (const [moved, wanted] of moves) {
      order = order.filter((other) => other !== moved);
      const before = order.includes(wanted) ? wanted : undefined;
      order.splice(before ? order.indexOf(before) : order.length, 0, moved);
      sections.move(moved, id, before);
    }
    expect(sections.threadsIn(id)).toEqual(order);
  };
  fc.assert(fc.property(fc.array(fc.tuple(thread, thread), { maxLength: 8 }), check), {
    seed: 1,
    numRuns: 15,
  });
});

test("a repository's head is what git says, however it is stored", ({ w }) => {
  w.git("checkout", "-qb", "fix/one");
  expect(readGitHead(w.cwd)).toEqual({ sha: null, branch: "fix/one", originUrl: null });
  w.commit();
  w.git("remote", "add", "first", "https://example.invalid/other.git");
  w.git("remote", "add", "origin", "git@example.invalid:a/b.git");
  const head = {
    sha: w.git("rev-parse", "HEAD").trim(),
    branch: "fix/one",
    originUrl: "git@example.invalid:a/b.git",
  };
  expect(readGitHead(w.cwd)).toEqual(head);
  w.git("pack-refs", "--all");
  expect(readGitHead(w.cwd)).toEqual(head);
  w.git("worktree", "add", "-q", "--detach", w.path("~/linked"));
  expect(readGitHead(w.path("~/linked"))).toEqual({ ...head, branch: null });
  expect(readGitHead(w.home)).toBeUndefined();
});

test.for([
  ["https://token@example.invalid/a@b.git", "https://example.invalid/a@b.git"],
  ["https://me:p@ss@example.invalid/a.git", "https://example.invalid/a.git"],
  ["ssh://git:secret@example.invalid/a.git", "ssh://git@example.invalid/a.git"],
])("%s is kept as %s", ([given, kept]) => {
  expect(withoutCredentials(given)).toBe(kept);
});
