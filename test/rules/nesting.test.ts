import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseScript } from "../../src/permissions/shell/parse-script.ts";
import { nestedScripts, runScript } from "./nesting.ts";
import { assess, ruleLines, rulesFrom, scratchFolder } from "./support.ts";

// The first rule would be reported if the search only gave up.
const rules = rulesFrom(
  ruleLines("forbidden", "never-used", "touch marker") + ruleLines("allow", "env", "echo", "bash"),
);
const FOUND = { restriction: { source: "test.rules:2" }, allowedBy: undefined, isUnderstood: true };

test("no nesting hides a forbidden command", () => {
  fc.assert(
    fc.property(nestedScripts(["touch", "marker"], { maxLayers: 6 }), (script) => {
      expect(assess(script, rules)).toMatchObject(FOUND);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("bash really runs the command that the nestings hide", () => {
  const folder = scratchFolder();
  const marker = join(folder, "marker");
  fc.assert(
    fc.property(nestedScripts(["touch", "marker"], { runnable: true }), (script) => {
      rmSync(marker, { force: true });
      const { stderr } = runScript("bash", script, folder);
      expect(existsSync(marker), stderr).toBe(true);
      expect(assess(script, rules)).toMatchObject(FOUND);
    }),
    { seed: 2, numRuns: 150 },
  );
});

test("the same nestings around another command draw no restriction", () => {
  fc.assert(
    fc.property(nestedScripts(["ls", "touch", "marker"]), (script) => {
      expect(assess(script, rules).restriction).toBeUndefined();
    }),
    { seed: 3, numRuns: 500 },
  );
});

test("no nesting hides a forced rm", () => {
  fc.assert(
    fc.property(nestedScripts(["rm", "-rf", "data"], { maxLayers: 2 }), (script) => {
      expect(assess(script).danger).toMatch(/rm -f/);
    }),
    { seed: 4, numRuns: 500 },
  );
});

test.each([
  ["wrappers", `${"env ".repeat(100)}ls`],
  ["substitutions", `${"echo $(".repeat(2000)}ls${")".repeat(2000)}`],
  ["subshells", `${"( ".repeat(2000)}ls${" )".repeat(2000)}`],
  ["parameters", `echo ${"${a:-".repeat(2000)}x${"}".repeat(2000)}`],
  ["functions", `${"f() ".repeat(20_000)}ls`],
  ["levels around a long word", `${"echo $(".repeat(30)}${"a".repeat(100_000)}${")".repeat(30)}`],
  ["sums", `echo $((${"1+".repeat(20_000)}1))`],
  ["wrappers with two readings", `${"watch ".repeat(30)}a=b`],
])("too many %s fail closed", (_, script) => {
  expect(assess(script, rules)).toMatchObject({
    restriction: { decision: "forbidden" },
    allowedBy: undefined,
    isUnderstood: false,
    danger: expect.stringMatching(/too deeply/),
  });
});

test.each(["$(", "echo <(", '"$(', '$(echo ")"; ', "$(echo \\); "])(
  "30,000 of %s never reach the parser",
  (opener) => {
    expect(parseScript(opener.repeat(30_000))).toBeUndefined();
  },
);

test("nor do fewer around a long text", () => {
  expect(parseScript("$(".repeat(200) + "a ".repeat(60_000))).toBeUndefined();
});

test("many substitutions side by side do", () => {
  expect(parseScript("echo $(date) '(';".repeat(3000)).commands).toHaveLength(3000);
});

test("any text gets an assessment, in any shell", () => {
  const piece = fc.constantFrom(
    ..."$(){}[]`'\"\\|&;<>#@%^=\n ",
    "<<E\n",
    "env -S ",
    "bash -c ",
    "pwsh -c ",
    "cmd /c",
    "a",
    "\0",
  );
  fc.assert(
    fc.property(
      fc.array(piece, { size: "medium" }),
      fc.constantFrom("/bin/bash", "pwsh", "cmd"),
      (pieces, shell) => {
        expect(assess(pieces.join(""), rules, shell).programs).toBeInstanceOf(Array);
      },
    ),
    { seed: 5, numRuns: 2000 },
  );
});
