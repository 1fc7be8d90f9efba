import { expect } from "vitest";
import { sandboxTest, test } from "../support/fixtures.ts";
import { say, shell } from "../support/scripted-model.mjs";

const RULES =
  '# ours\nprefix_rule(pattern = ["touch"], decision = "forbidden", justification = "use the generator")\n';

async function twoTurns(w) {
  const rules = w.write("~/.codex/rules/team.rules", RULES);
  const { threadId } = await w.turn([shell("echo $(touch a) \x1b[2J"), say("ok")], { prompt: "first" });
  await w.turn([shell("true"), say("ok")], { args: ["resume", threadId], prompt: "second" });
  return { threadId, rules };
}

sandboxTest("--json prints one decision a line", async ({ w }) => {
  const { threadId, rules } = await twoTurns(w);
  const decisions = (await w.run(["why", threadId, "--json", "--turn", "1"])).stdout
    .trim()
    .split("\n")
    .map(JSON.parse);
  const when = { at: expect.stringMatching(/^\d{4}-.*Z$/), turnId: expect.any(String) };
  expect(decisions).toEqual([
    {
      ...when,
      kind: "command",
      by: "code",
      outcome: "forbidden",
      subject: "echo $(touch a) \x1b[2J",
      reason: "use the generator",
      source: `${rules}:2`,
    },
    expect.objectContaining({ ...when, kind: "turn", by: "model", outcome: "completed" }),
  ]);
});

sandboxTest(
  "the timeline of this folder's latest thread is readable, even with a broken config",
  async ({ w }) => {
    const { threadId, rules } = await twoTurns(w);
    w.write("~/.codex/config.toml", "broken = ");
    const lines = (await w.run(["why"])).stdout.replace(/\d\d:\d\d:\d\d/g, "TIME").split("\n");
    expect(lines.map((line) => line.trim().replace(/ +/g, " "))).toEqual([
      `Thread ${threadId}`,
      "",
      "Turn 1: first",
      "TIME code forbidden command: echo $(touch a) \\x1b[2J",
      `use the generator (${rules}:2)`,
      "TIME model completed turn",
      "its last response called no tool",
      "",
      "Turn 2: second",
      "TIME code allowed command: true",
      "the sandbox confines it (sandbox_mode)",
      "TIME model completed turn",
      "its last response called no tool",
      "",
    ]);
  },
);

test.for([
  [["--turn", "3"], 1, /has no turn 3\. It has 1/],
  [["--turn", "x"], 2, /counted from 1/],
  [["nobody"], 1, /No thread has the id or name/],
])("why %j says what is wrong", async ([args, code, message], { w }) => {
  await w.turn([say("ok")]);
  expect(await w.run(["why", ...args])).toMatchObject({
    code,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});

test("a broken rules file stops the run and names its line", async ({ w }) => {
  const model = await w.model([]);
  w.write("~/.codex/rules/team.rules", '\nprefix_rule(pattern = ["a"], decision = "maybe")\n');
  expect(await w.run(["exec", "go"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("team.rules:2"),
  });
  expect([model.requests, w.rollouts()]).toEqual([[], []]);
  expect((await w.run(["exec", "--ignore-rules", "go"])).code).toBe(0);
});

test("execpolicy check takes the command's own flags as its words", async ({ w }) => {
  const run = await w.run([
    "execpolicy",
    "check",
    "-r",
    w.write("r.rules", RULES),
    "touch",
    "-r",
    "--pretty",
  ]);
  const match = { matchedPrefix: ["touch"], decision: "forbidden", justification: "use the generator" };
  expect(run.stdout).toBe(
    `${JSON.stringify({ matchedRules: [{ prefixRuleMatch: match }], decision: "forbidden" })}\n`,
  );
});
