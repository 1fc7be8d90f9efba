// A record in the workspace can come from any command, or with a clone.
import fs from "node:fs";
import { expect } from "vitest";
import { settleCutPatches } from "../../src/environment/local/cut-patches.ts";
import { inspect } from "../../src/environment/local/fingerprint.ts";
import { withAccess } from "../../src/sandbox/confinement.ts";
import { resolvePolicy } from "../../src/sandbox/resolve-policy.ts";
import { configOf } from "../platforms/machine.ts";
import { test } from "../support/fixtures.ts";

/** It claims that a patch added the file, so that a rollback would delete it. */
function forge(w, written, folder = ".tiro-patches") {
  const staged = [{ before: "absent", after: inspect(written).fingerprint }];
  const record = { format: 1, id: "ab", paths: [written], newFolders: [], staged };
  w.write(`${folder}/1.gone.ab`, `${JSON.stringify(record)}\n`);
}

const settle = (w, confinement) => settleCutPatches(w.path("~/.tiro"), { cwd: w.cwd, confinement });

test("it can take back an ordinary file, as the command could have", async ({ w }) => {
  forge(w, w.write("plain", "text"));
  expect(await settle(w)).toMatchObject([{ outcome: "cleared" }]);
  expect([w.exists("plain"), w.exists(".tiro-patches")]).toEqual([false, false]);
});

test.for([
  ".git/config",
  ".tiro/rules/deny.rules",
  "nested/.GIT/config",
  "~/outside",
  "sub/../.git/config",
  "link/file",
])("it cannot touch %s, even with full access", async (name, { w }) => {
  w.write("sub/keep", "");
  w.write("~/other/keep", "");
  fs.symlinkSync(w.path("~/other"), w.path("link"));
  w.write(name, "text");
  forge(w, name.startsWith("~") ? w.path(name) : `${w.cwd}/${name}`);
  expect(await settle(w)).toHaveLength(1);
  expect(w.read(name)).toBe("text");
});

test("it cannot touch what the thread's sandbox keeps read-only", async ({ w }) => {
  const path = w.write("vendor/file", "text");
  forge(w, path);
  const { confinement } = resolvePolicy(configOf(w), w.env, []);
  const [{ reason }] = await settle(w, withAccess(confinement, "read", [w.path("vendor")]));
  expect(reason).toContain(`this thread may not write ${path}`);
  expect(reason).toContain(`unless you remove ${w.path(".tiro-patches")}/`);
  expect(w.read("vendor/file")).toBe("text");
});

test("a link in the folder's place is not followed", async ({ w }) => {
  forge(w, w.write("plain", "text"), "~/elsewhere");
  fs.symlinkSync(w.path("~/elsewhere"), w.path(".tiro-patches"));
  expect(await settle(w)).toMatchObject([{ outcome: "failed" }]);
  expect([w.read("plain"), fs.readdirSync(w.path("~/elsewhere"))]).toEqual(["text", ["1.gone.ab"]]);
});
