import fs from "node:fs";
import { expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";
import { openVoice } from "./support.ts";

async function storeThread(w, cwd, prompt) {
  fs.mkdirSync(cwd, { recursive: true });
  const client = await openClient(w, { cwd });
  await client.run(prompt);
  await client.close();
}

async function instructionsWith(w, realtime, config, options = {}) {
  await (await openClient(w, config)).thread.request("startVoice", options);
  return realtime.instructions();
}

const partsOf = (instructions) => instructions.split("<startup_context>\n")[1].split("\n\n");

test("a conversation starts with this thread, this workspace's threads and two levels of files", async ({
  w,
}) => {
  w.write("src/deep/third-level.ts", "");
  w.write(".env", "");
  w.write("AGENTS.md", "standing orders");
  w.write("../outside/private-name.txt", "");
  fs.symlinkSync(w.path("../outside"), w.path("link"));
  const { realtime, client, start } = await openVoice(w, [say("It parses.")]);
  await client.run("what does it do");
  await storeThread(w, w.cwd, "earlier work here");
  await storeThread(w, w.path("../outside"), "work for another client");
  await start();

  const [thread, recent, files] = partsOf(realtime.instructions());
  expect(thread.split("\n").slice(1)).toEqual(["agent: It parses.", "user: what does it do"]);
  expect(recent.split("\n").slice(1)).toEqual([w.cwd, expect.stringMatching(/ earlier work here$/)]);
  expect(files.split("\n").slice(1)).toEqual([w.cwd, "  AGENTS.md", "  link", "  src/ deep/"]);
});

test("other workspaces' threads go along only if the user, and not the project, says so", async ({ w }) => {
  const { realtime, client } = await openVoice(w);
  await storeThread(w, w.path("../outside"), "work for another client");
  const key = "realtime.include_other_workspaces = true";
  expect(await instructionsWith(w, realtime, { overrides: [key] })).toContain("another client");

  w.write(".codex/config.toml", `${key}\nrealtime.voice = "cedar"`);
  await client.engine.request("trustProject", { config: { cwd: w.cwd } });
  expect(await instructionsWith(w, realtime, {})).not.toContain("another client");
  expect(realtime.received.at(-1).session.audio.output.voice).toBe("cedar");
});

test("each part keeps to its budget", async ({ w }) => {
  for (let folder = 0; folder < 30; folder++)
    for (let file = 0; file < 4; file++) w.write(`f${folder}/${"n".repeat(100)}${file}`, "");
  const { realtime, client, start } = await openVoice(w);
  for (let turn = 0; turn < 6; turn++) await client.run(`request ${turn} ${"é".repeat(2000)}`);
  for (let thread = 0; thread < 11; thread++) await storeThread(w, w.cwd, "語".repeat(300));
  await start();

  const parts = partsOf(realtime.instructions());
  for (const [index, budget] of [1200, 2200, 1600].entries()) {
    expect(Buffer.byteLength(parts[index]) / 4).toBeLessThanOrEqual(budget);
    expect(Buffer.byteLength(parts[index]) / 4).toBeGreaterThan(budget - 320);
  }
  expect(parts[0]).toContain("request 5");
});

test("a name that the sandbox hides is left out, and a front end can leave out everything", async ({ w }) => {
  w.write("payroll/salaries.csv", "");
  const { realtime } = await openVoice(w);
  const overrides = [
    'default_permissions = "own"',
    `permissions.own.filesystem = { ":root" = "read", "${w.path("payroll")}" = "deny" }`,
  ];
  expect(await instructionsWith(w, realtime, {})).toContain("salaries.csv");
  expect(await instructionsWith(w, realtime, { overrides })).not.toMatch(/payroll|salaries/);
  expect(await instructionsWith(w, realtime, {}, { includesContext: false, prompt: "Be brief." })).toBe(
    "Be brief.",
  );
});
