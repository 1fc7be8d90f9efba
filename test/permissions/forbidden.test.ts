import fs from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { nestedScripts } from "../rules/nesting.ts";
import { test } from "../support/fixtures.ts";
import { shell } from "../support/scripted-model.mjs";

const RULES =
  'prefix_rule(["touch"], "forbidden", justification = "use the generator")\nprefix_rule(["echo"])';
const unconfined = { sandbox: "danger-full-access", top: 'approval_policy = "never"' };

test("no nesting of wrappers makes a forbidden command run, though each runs it without the rule", async ({
  w,
}) => {
  const scripts = Array.from({ length: 40 }, (_, index) => {
    const nested = nestedScripts(["touch", w.path(`marks/${index}`)], { runnable: true });
    return fc.sample(nested, { seed: index, numRuns: 1 })[0];
  });
  const marksAfterRunning = async () => {
    fs.rmSync(w.path("marks"), { recursive: true, force: true });
    fs.mkdirSync(w.path("marks"));
    await w.turn([scripts.map((script) => shell(script, { yield_time_ms: 30000 }))], unconfined);
    return fs.readdirSync(w.path("marks")).length;
  };

  expect(await marksAfterRunning()).toBe(scripts.length);
  w.write("~/.codex/rules/team.rules", RULES);
  expect(await marksAfterRunning()).toBe(0);
});

test("a command that cannot be parsed does not slip past the rules", async ({ w }) => {
  w.write("~/.codex/rules/team.rules", RULES);
  const { last } = await w.turn([shell("echo ran > mark\necho $(")], unconfined);
  expect([w.exists("mark"), last.output]).toEqual([false, expect.stringContaining("cannot be parsed")]);
});

test("a forbidden program does not run as a command's shell either", async ({ w }) => {
  w.write("~/.codex/rules/a.rules", 'prefix_rule(["deploy"], "forbidden", justification="not from here")');
  const program = w.write("~/bin/deploy", "#!/bin/sh\ntouch deployed\n", 0o755);
  const { last } = await w.turn([shell("now", { shell: program, login: false })], unconfined);
  expect([w.exists("deployed"), last.output]).toEqual([false, expect.stringContaining("not from here")]);
});
