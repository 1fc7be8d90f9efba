// A huge file, a device or a pipe in place of each file that Tiro reads.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { describe, expect } from "vitest";
import { readLimited, readLimitedOrPiped } from "../../src/base/read-limited.ts";
import { attachImages } from "../../src/context/images/attach-images.ts";
import { readRecord } from "../../src/environment/checkpoints/store.ts";
import { settleCutPatches } from "../../src/environment/local/cut-patches.ts";
import { readIfThere } from "../../src/features/memory/stored.ts";
import { readCatalogFile } from "../../src/model/catalog/file.ts";
import { loadRules } from "../../src/permissions/rules/load-rules.ts";
import { RecordFolder } from "../../src/store/details/record-folder.ts";
import { Labels } from "../../src/store/labels.ts";
import { preparePatch } from "../../src/tools/patch/prepare-patch.ts";
import { storeThread } from "../store/rollouts.mjs";
import { engineOf, openClient } from "../support/engine.ts";
import { PNG, test } from "../support/fixtures.ts";
import { patchText, say } from "../support/scripted-model.mjs";
import { TIRO } from "../support/world.mjs";

const MIB = 2 ** 20;
const STAND_INS = {
  "a huge file": (path) => {
    fs.writeFileSync(path, "");
    fs.truncateSync(path, 1024 * MIB);
  },
  "a device": (path) => fs.symlinkSync("/dev/zero", path),
  "a pipe": (path) => execFileSync("mkfifo", [path]),
};

function put(w, kind, name) {
  fs.rmSync(w.path(name), { force: true });
  const path = w.write(name, "");
  fs.rmSync(path);
  STAND_INS[kind](path);
  return path;
}

describe.for(Object.keys(STAND_INS))("%s", (kind) => {
  const reason = (mib) =>
    kind === "a huge file" ? `it is larger than ${mib} MiB` : "it is not a regular file";
  const testUnlessPipe = kind === "a pipe" ? () => {} : test;

  test("is no record of a checkpoint, a patch or a thread's details", async ({ w }) => {
    const checkpoint = put(w, kind, "~/record.json");
    expect(() => readRecord(checkpoint, v.unknown())).toThrow(`${checkpoint}: ${reason(256)}`);
    put(w, kind, "~/.tiro/patches/1.gone.ab");
    expect((await settleCutPatches(w.path("~/.tiro")))[0].reason).toContain(reason(256));
    const details = put(w, kind, "~/.tiro/details/pins/key.json");
    const folder = new RecordFolder(w.path("~/.tiro"), "pins", v.unknown());
    expect(() => folder.get("key")).toThrow(`${details}: ${reason(64)}`);
  });

  test("is passed over as the index of threads", async ({ w }) => {
    const { id } = storeThread(w, 1);
    put(w, kind, "~/.tiro/thread-index.jsonl");
    expect((await engineOf(w).request("listThreads", {})).threads).toMatchObject([{ id }]);
  });

  testUnlessPipe("is no output schema", async ({ w }) => {
    const { requests } = await w.model([]);
    const path = put(w, kind, "schema.json");
    const run = await w.run(["exec", "--output-schema", path, "go"]);
    expect(run.stderr).toContain(`Cannot use ${path} as the output schema: ${reason(16)}. Give`);
    expect([run.code, requests.length]).toEqual([1, 0]);
  });

  testUnlessPipe("is no model catalog or rules file", async ({ w }) => {
    const path = put(w, kind, "named");
    expect(() => readCatalogFile(path)).toThrow(`model catalog ${path}: ${reason(16)}. Correct it`);
    await expect(loadRules([path])).rejects.toThrow(`rules file ${path}: ${reason(4)}. Fix it`);
  });

  test("is no memory file or index of names", ({ w }) => {
    const path = put(w, kind, "~/.codex/session_index.jsonl");
    expect(() => readIfThere(path)).toThrow(`${path}: ${reason(64)}. Put`);
    const labels = new Labels({ codex: dirname(path), tiro: w.path("~/.tiro") });
    expect(() => labels.nameOf("any")).toThrow(`${path}: ${reason(64)}. Put`);
  });

  test("is left out as AGENTS.md, and refused as an image", async ({ w }) => {
    await w.model([say("Done.")]);
    const path = put(w, kind, "AGENTS.md");
    const client = await openClient(w);
    const refusal = await client.run({ type: "input", input: [{ type: "localImage", path }] });
    expect(JSON.stringify(refusal)).toContain(reason(64));
    await client.run("go");
    const message = `Failed to read ${path}: ${reason(64)}. Its instructions are left out.`;
    expect(client.seen).toContainEqual({ type: "warning", message });
  });

  test("names no branch as git's HEAD", async ({ w }) => {
    await w.model([]);
    put(w, kind, ".git/HEAD");
    expect(await engineOf(w).request("readSetup", { config: { cwd: w.cwd } })).toMatchObject({
      branch: null,
    });
  });
});

test("a huge config file is refused by name", async ({ w }) => {
  await w.model([]);
  const path = put(w, "a huge file", "~/.tiro/config.toml");
  await expect(openClient(w)).rejects.toThrow(`Cannot read ${path}: it is larger than 16 MiB. Put`);
});

test("a file may be exactly at its limit, and /dev/null is an empty one", ({ w }) => {
  const path = w.write("file", Buffer.alloc(MIB));
  expect(readLimited(path, 1)).toHaveLength(MIB);
  fs.appendFileSync(path, "x");
  expect(() => readLimited(path, 1)).toThrow("it is larger than 1 MiB");
  expect(readLimited("/dev/null", 1)).toHaveLength(0);
});

/** Reads a pipe that `script` opens when it likes, as "$0". */
function readFrom(w, script) {
  const path = put(w, "a pipe", "pipe");
  const writer = spawn("sh", ["-c", script, path], { stdio: "ignore" });
  w.defer(() => writer.kill("SIGKILL"));
  return readLimitedOrPiped(path, 1).toString();
}

test("a pipe that the user names is read whenever its writer comes, up to the limit", ({ w }) => {
  expect(readFrom(w, 'sleep 0.05; exec >"$0"; printf a; sleep 0.05; printf b')).toBe("ab");
  expect(readFrom(w, ': >"$0"')).toBe("");
  expect(() => readFrom(w, 'exec cat /dev/zero >"$0"')).toThrow("it is larger than 1 MiB");
});

test("execpolicy check takes its rules from a pipe", ({ w }) => {
  const script = `"$0" execpolicy check --rules <(echo 'prefix_rule(["rm"], "forbidden")') rm a`;
  const run = spawnSync("bash", ["--norc", "-c", script, TIRO], { cwd: w.cwd, env: w.env, encoding: "utf8" });
  expect(run.stdout, run.stderr).toContain('"decision":"forbidden"');
});

test("the apply_patch program stops reading an endless patch", ({ w }) => {
  const endless = fs.openSync("/dev/zero", "r");
  w.defer(() => fs.closeSync(endless));
  const options = { cwd: w.cwd, env: w.env, stdio: [endless, "pipe", "pipe"], encoding: "utf8" };
  const run = spawnSync(join(dirname(TIRO), "bin/apply_patch"), options);
  expect(run).toMatchObject({ status: 1, stderr: expect.stringContaining("larger than 8 MiB") });
});

/** Every path holds the same bytes, so that a gigabyte of files takes little memory. */
const filesOf = (bytes) => ({
  locate: async (path) => ({ entry: path, target: path }),
  read: async () => ({ bytes, mode: 0o644 }),
});

test("images that are too large together are refused", async () => {
  const images = Array(9).fill({ type: "localImage", path: "/a.png" });
  await expect(attachImages(images, filesOf(Buffer.concat([PNG], 60 * MIB)), undefined)).rejects.toThrow(
    "The images hold more than 512 MiB together. Attach fewer at a time.",
  );
});

test("a patch whose files are too large together is refused", async () => {
  const lines = Array.from({ length: 17 }, (_, index) => `*** Update File: ${index}\n*** Move to: ${index}`);
  const place = { cwd: "/project", files: filesOf(Buffer.alloc(64 * MIB)), confinement: undefined };
  await expect(preparePatch(patchText(...lines), place)).rejects.toThrow("hold more than 1024 MiB");
});
