// The short form of every soak scenario. A scenario checks its own invariants.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { scenarioNames } from "../../soak/scenarios.mjs";
import { sandboxTest, test } from "../support/fixtures.ts";

const SCRIPT = fileURLToPath(new URL("../../soak/run.mjs", import.meta.url));
const HANG_MS = 600_000;

function soak(w, ...args) {
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [SCRIPT, ...args], { env: w.env }, (_error, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
    w.defer(() => child.kill());
  });
}

for (const name of scenarioNames()) {
  sandboxTest(`the short form of ${name} holds`, { timeout: HANG_MS }, async ({ w }) => {
    const { code, stdout, stderr } = await soak(w, "--short", name);
    expect(code, stdout + stderr).toBe(0);
    expect(stdout).toContain(`${name} held`);
  });
}

test.for([
  [["no-such"], 'There is no scenario "no-such".'],
  [["--runs", "0"], '--runs takes a whole number from 1 on, not "0".'],
])("refuses %j", async ([args, message], { w }) => {
  expect(await soak(w, ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
