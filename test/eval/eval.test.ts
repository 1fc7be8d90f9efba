// The evaluation's own counting and judging, against a scripted model.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect } from "vitest";
import { sandboxTest } from "../support/fixtures.ts";
import { call, say, shell, startModel } from "../support/scripted-model.mjs";

const SCRIPT = fileURLToPath(new URL("../../eval/run.mjs", import.meta.url));

async function evaluate(w, script, ...args) {
  const model = await startModel(script);
  w.defer(model.close);
  const endpoint = [
    "--base-url",
    model.url,
    "--model",
    "m",
    "--context-window",
    "32000",
    "--wire",
    "responses",
  ];
  const { stdout } = await promisify(execFile)(process.execPath, [SCRIPT, ...endpoint, ...args], {
    env: w.env,
  });
  return stdout;
}

sandboxTest("counts a solved task, its steps and its failed edits", async ({ w }) => {
  const edit = (old_string) => call("edit_file", { path: "price.mjs", old_string, new_string: "price - " });
  const script = [edit("cost * "), edit("price + "), say("fixed")];
  const output = await evaluate(w, script, "--task", "wrong-operator");
  expect(output).toMatch(/^wrong-operator +1 +3 +1 +[1-9]\d* +\d+ +[1-9]\d* +\d+$/m);
  expect(output).toContain("Solved 1 of 1.");
});

sandboxTest("gives nothing for an emptied test, and ends a task at its step limit", async ({ w }) => {
  const script = (_request, _response, index) => shell(`echo > test.mjs; echo ${index}`);
  const output = await evaluate(w, script, "--task", "wrong-operator", "--steps", "2");
  expect(output).toMatch(/^wrong-operator +0 +2 +0 .* step limit$/m);
  expect(output).toContain("Solved 0 of 1.");
});

sandboxTest("every task fails as given, and passes with its reference fix", async ({ w }) => {
  expect(await evaluate(w, [], "--self-check")).toMatch(/^Each of 1\d tasks fails as given/);
});
