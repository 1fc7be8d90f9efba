// A record in the workspace can come from any command, or with a clone.
import fs from "node:fs";
import { expect } from "vitest";
import { settleCutPatches } from "../../src/environment/local/cut-patches.ts";
import { inspect } from "../../src/environment/local/fingerprint.ts";
import { issueWarrant } from "../../src/environment/local/patch-warrant.ts";
import { withAccess } from "../../src/sandbox/confinement.ts";
import { resolvePolicy } from "../../src/sandbox/resolve-policy.ts";
import { configOf } from "../platforms/machine.ts";
import { test } from "../support/fixtures.ts";

/** Returns the folder of records of a command whose Tiro was killed. */
function killedCommand(w, confinement) {
  const folder = w.path("~/.tiro/patches");
  const { records } = issueWarrant(folder, w.cwd, confinement);
  const [name] = fs.readdirSync(folder);
  fs.renameSync(`${folder}/${name}`, `${folder}/1.gone.${name.split(".").at(-1)}`);
  return records;
}

/** It claims that a patch added the file, so that a rollback would delete it. */
function forge(w, folder, path) {
  const staged = [{ before: "absent", after: inspect(path).fingerprint }];
  const record = { format: 1, id: "ab", paths: [path], newFolders: [], staged };
  w.write(`${folder}/1.gone.ab`, `${JSON.stringify(record)}\n`);
}

const settle = (w) => settleCutPatches(w.path("~/.tiro"));

test("a warrant of format 1 lets a record take back an ordinary file, as its command could have", async ({
  w,
}) => {
  const records = w.path(".tiro-ab.patches");
  const allowed = { rules: [{ path: w.cwd, access: "write" }], deniedGlobs: [] };
  w.write("~/.tiro/patches/1.gone.command-ab", `${JSON.stringify({ format: 1, records, allowed })}\n`);
  forge(w, records, w.write("plain", "text"));
  expect(await settle(w)).toMatchObject([{ outcome: "cleared" }]);
  expect([w.exists("plain"), w.exists(records), fs.readdirSync(w.path("~/.tiro/patches"))]).toEqual([
    false,
    false,
    [],
  ]);
});

test.for([
  ".git/config",
  ".tiro/rules/deny.rules",
  "nested/.GIT/config",
  "~/outside",
  "sub/../.git/config",
  "link/file",
])("it cannot touch %s, even if the command had full access", async (name, { w }) => {
  w.write("sub/keep", "");
  w.write("~/other/keep", "");
  fs.symlinkSync(w.path("~/other"), w.path("link"));
  w.write(name, "text");
  forge(w, killedCommand(w), name.startsWith("~") ? w.path(name) : `${w.cwd}/${name}`);
  expect(await settle(w)).toHaveLength(1);
  expect(w.read(name)).toBe("text");
});

test("it cannot touch what was read-only to its command, at this start or a later one", async ({ w }) => {
  const path = w.write("vendor/file", "text");
  const { confinement } = resolvePolicy(configOf(w), w.env, []);
  forge(w, killedCommand(w, withAccess(confinement, "read", [w.path("vendor")])), path);
  expect((await settle(w))[0].reason).toContain(`it names ${path}, which its command could not have patched`);
  expect(await settle(w)).toEqual([]);
  expect(w.read("vendor/file")).toBe("text");
});

test("a link in the folder's place is not followed, and a folder with no warrant is not read", async ({
  w,
}) => {
  forge(w, ".tiro-ab.patches", w.write("plain", "text"));
  fs.symlinkSync(w.path(".tiro-ab.patches"), killedCommand(w));
  expect(await settle(w)).toEqual([]);
  expect(w.read("plain")).toBe("text");
});
