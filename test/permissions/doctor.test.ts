import { expect } from "vitest";
import { sandboxTest as test } from "../support/fixtures.ts";

test("doctor passes on a working machine, and never prints the key", async ({ w }) => {
  await w.model([]);
  const run = await w.run(["doctor"]);
  expect(run).toMatchObject({ code: 0, stdout: expect.stringMatching(/^ok +sandbox: bubblewrap/m) });
  expect(run.stdout).not.toContain(w.env.MOCK_KEY);
});

test.for([
  ["config", "~/.codex/config.toml"],
  ["rules", "~/.codex/rules/a.rules"],
])("doctor fails on broken %s, and names the line", async ([name, path], { w }) => {
  w.write(path, "\nbroken = ");
  const run = await w.run(["doctor", "--json"]);
  expect(run.code).toBe(1);
  const failures = JSON.parse(run.stdout).checks.filter(({ status }) => status === "failed");
  expect(failures).toEqual([
    { name, status: "failed", detail: expect.stringContaining(`${w.path(path)}:2`) },
  ]);
});
