// The built command, killed between two renames of a patch, and each kind of start that may come next.
import fs from "node:fs";
import { expect } from "vitest";
import { box, ON_BOX, test } from "../remote/support.ts";
import { openClient } from "../support/engine.ts";
import { patch, patchText, say, shell } from "../support/scripted-model.mjs";

const KILL_BEFORE_RENAME = `
const fs = require("node:fs");
const { renameSync } = fs;
fs.renameSync = (from, to) => (to.endsWith("/b.txt") ? process.kill(process.pid, "SIGKILL") : renameSync(from, to));`;

const WARNING = /in the middle of a patch to \S+a\.txt, \S+b\.txt\. It is rolled back\./;
const update = (name) => [`*** Update File: ${name}`, "-old", "+new"];

function filesOf(w) {
  const names = fs.readdirSync(w.cwd).filter((name) => name !== ".git");
  return Object.fromEntries(names.map((name) => [name, w.read(name)]));
}

async function killInMidPatch(w, ...earlier) {
  for (const name of ["a.txt", "b.txt"]) w.write(name, "old\n");
  await w.model([...earlier, patch(...update("a.txt"), ...update("b.txt"))]);
  const env = { NODE_OPTIONS: `--require ${w.write("~/kill.cjs", KILL_BEFORE_RENAME)}` };
  const run = await w.run(["exec", "--json", "-s", "workspace-write", "go"], { env });
  expect([run.child.signalCode, w.read("a.txt"), w.read("b.txt")]).toEqual(["SIGKILL", "new\n", "old\n"]);
  return run;
}

const AS_BEFORE = { "a.txt": "old\n", "b.txt": "old\n" };

test("a resume rolls it back before the model hears that it was aborted", async ({ w }) => {
  const { threadId } = await killInMidPatch(w);
  let seenAtRequest;
  const look = () => {
    seenAtRequest = filesOf(w);
    return say("done");
  };
  const run = await w.turn([look], { args: ["resume", threadId] });

  expect([seenAtRequest, run.last.output]).toEqual([AS_BEFORE, expect.stringContaining("aborted")]);
  expect(run.stderr).toMatch(WARNING);
  expect(w.decisions()).toContainEqual(expect.objectContaining({ kind: "cutPatch", outcome: "reverted" }));
});

test("`tiro diff` rolls it back, and shows only the patch before it", async ({ w }) => {
  await killInMidPatch(w, patch("*** Add File: first", "+1"));
  const { stdout, stderr } = await w.run(["diff", "--stat"]);
  expect(stdout).toMatch(/^first +\+1 -0\n1 file changed/);
  expect(stderr).toMatch(WARNING);
  expect(filesOf(w)).toEqual({ ...AS_BEFORE, first: "1\n" });
});

test("`tiro undo` tells of the rollback also when it then has nothing to undo", async ({ w }) => {
  await killInMidPatch(w);
  const { stderr } = await w.run(["undo"]);
  expect(stderr).toMatch(WARNING);
  expect(filesOf(w)).toEqual(AS_BEFORE);
});

test("another machine rolls it back when a thread next connects", async ({ w, far }) => {
  await killInMidPatch(far);
  await w.model([], { tables: box(far) });
  const client = await openClient(w, ON_BOX);
  expect((await client.next("warning")).message).toMatch(WARNING);
  expect(filesOf(far)).toEqual(AS_BEFORE);
});

/** The program dies between two renames, and its Tiro ends. */
async function killInMidProgram(w, signal = "SIGKILL") {
  for (const name of ["a.txt", "b.txt"]) w.write(name, "old\n");
  const killer = w.write(
    "~/kill.cjs",
    KILL_BEFORE_RENAME.replace(
      'process.kill(process.pid, "SIGKILL")',
      `(process.kill(process.pid, "${signal}"), renameSync(from, to))`,
    ),
  );
  const text = patchText(...update("a.txt"), ...update("b.txt"));
  await w.turn([shell(`true; NODE_OPTIONS='--require ${killer}' apply_patch '${text}'`), say("done")]);
}

test("a patch of the apply_patch program is rolled back at the next start", async ({ w }) => {
  await killInMidProgram(w);
  expect([w.read("a.txt"), w.read("b.txt")]).toEqual(["new\n", "old\n"]);

  expect((await w.turn([say("done")])).stderr).toMatch(WARNING);
  expect(filesOf(w)).toEqual(AS_BEFORE);
});

test("the program finishes a patch that an interrupt lands in, and leaves no record", async ({ w }) => {
  await killInMidProgram(w, "SIGTERM");
  expect(filesOf(w)).toEqual({ "a.txt": "new\n", "b.txt": "new\n" });
  expect(fs.readdirSync(w.path("~/.tiro/patches"))).toEqual([]);
});

test("a command that leaves the sandbox vouches for no more than the sandbox allows", async ({ w }) => {
  w.write("~/.tiro/rules/default.rules", 'prefix_rule(pattern = ["grep"], decision = "allow")');
  const run = await w.turn([
    shell(`grep -rh -e allowed -e apply_patch ${w.path("~/.tiro/patches")}`),
    say("done"),
  ]);
  expect(run.last.output).toContain(`{"path":"${w.path(".git")}","access":"read"}`);
});
