import fc from "fast-check";
import { expect } from "vitest";
import { restrictionOnTyped } from "../../src/permissions/rules/assess-command.ts";
import { afterTyping } from "../../src/permissions/shell/typed-input.ts";
import { ruleLines, rulesFrom } from "../rules/support.ts";
import { openClient } from "../support/engine.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { call, say, sessionIn, shell } from "../support/scripted-model.mjs";

const DECLINE = () => ({ type: "decline" });
/** The shell ends, so the call returns once all that was typed before has run. */
const EXIT = "exit\n";

/** A model that opens a shell in its first turn, and types each of `inputs` in its second. */
async function typist(w, inputs, config) {
  let session_id;
  const note = (request) => {
    session_id = sessionIn(request);
    return say("started");
  };
  const type = (chars) => () =>
    call("write_stdin", { session_id, chars, yield_time_ms: chars.endsWith(EXIT) ? 30_000 : 1 });
  const { requests } = await w.model([
    shell("sh", { tty: true, yield_time_ms: 1 }),
    note,
    ...inputs.map(type),
  ]);
  const client = await openClient(w, config);
  await client.run("open a shell");
  return { client, outputs: () => requests.at(-1).outputs.slice(1) };
}

sandboxTest("rules hold for typed lines, also for one that is spread over calls", async ({ w }) => {
  w.write(
    "~/.codex/rules/a.rules",
    'prefix_rule(["touch"], "forbidden", justification="hands off")\nprefix_rule(["mkdir"], "prompt")\n',
  );
  const inputs = [
    "true && touch whole\n",
    "tou",
    "ch split\n",
    "\x15mkdir asked\n",
    `\x15echo > free\n${EXIT}`,
  ];
  const { client, outputs } = await typist(w, inputs);
  const asked = await client.turn(DECLINE);

  expect(["whole", "split", "asked", "free"].filter((name) => w.exists(name))).toEqual(["free"]);
  const refused = "write_stdin failed: rejected: hands off";
  expect([outputs()[0], outputs()[2]]).toEqual([refused, refused]);
  expect(asked).toMatchObject([{ reason: "a rule asks about `mkdir`" }]);
  expect(asked[0].action).toEqual({ type: "stdin", command: "/bin/bash -lc sh", chars: inputs[3] });
});

sandboxTest.for([
  ["danger-full-access", { sandbox_mode: "workspace-write" }, 1],
  ["workspace-write", { sandbox_mode: "read-only" }, 1],
  ["workspace-write", { sandbox_mode: "danger-full-access" }, 0],
  ["workspace-write", { approval_policy: "untrusted" }, 0],
])(
  "typing into a shell from %s, after a change to %j, asks %i times",
  async ([sandbox_mode, settings, times], { w }) => {
    const { client } = await typist(w, [`touch typed\n${EXIT}`], { flags: { sandbox_mode } });
    await client.thread.request("configure", { settings });
    expect(await client.turn(DECLINE)).toHaveLength(times);
    expect(w.exists("typed")).toBe(times === 0);
  },
);

sandboxTest("a turn that changes files only by typing can be undone", async ({ w }) => {
  w.write("kept", "one\n");
  const { client } = await typist(w, [`echo two > kept\n${EXIT}`]);
  await client.run("go");
  expect(w.read("kept")).toBe("two\n");
  await client.thread.request("runCommand", { name: "undo", argument: "" });
  expect(w.read("kept")).toBe("one\n");
});

sandboxTest.for([
  ['prefix_rule(["touch"], "forbidden")', 1],
  ['prefix_rule(["ls"], "allow")', 0],
])("with the rule %s, a line that Ctrl+W has edited asks %i times", async ([rule, times], { w }) => {
  w.write("~/.codex/rules/a.rules", rule);
  const { client } = await typist(w, [`echo \x17touch edited\n${EXIT}`]);
  const asked = await client.turn(DECLINE);
  expect(asked.map(({ reason }) => reason)).toEqual(
    Array(times).fill(expect.stringContaining("edits the line")),
  );
  expect(w.exists("edited")).toBe(times === 0);
});

const RULES = rulesFrom(ruleLines("forbidden", "git push"));

/** What the gate makes of the last of these calls. */
function judged(calls) {
  const typed = calls.reduce(({ left }, chars) => afterTyping(left, chars), {});
  if (restrictionOnTyped("/bin/bash", typed.scripts, RULES)) return "restricted";
  return typed.doubt ? "doubted" : "free";
}

test.for([
  [["git push\rls"], "restricted"],
  [["git pull\x7f\bsh\n"], "restricted"],
  [["junk\x03git push\n"], "restricted"],
  [["git \\\npush\n"], "restricted"],
  [["git \\\n", "\x15push\n"], "restricted"],
  [["echo \\\\\ngit push\n"], "restricted"],
  [["ls # note \\\ngit push\n"], "restricted"],
  [["echo 'a\n", "b\n", "'; git push\n"], "restricted"],
  [['echo "a\n', '"; git push #"\n'], "restricted"],
  [["cat <<E\n", "# $(git push)\n"], "restricted"],
  [["echo git push |\n", "sh\n"], "restricted"],
  [["print(1)\necho '\n", "'; git push\n"], "restricted"],
  [["read line\n'\n", "echo '\n", "'; git push\n"], "restricted"],
  [["echo 'a\n\x03echo '\n", "'; git push\n"], "restricted"],
  [["echo \x17git push\n"], "doubted"],
  [["git push\x04", "\x15\n"], "doubted"],
  [["it push\x1b[Hg"], "doubted"],
  [["\x1b[A", "\n"], "doubted"],
  [["git pus\t\n"], "doubted"],
  [["git push \b\b\b\b\b\b\b\b\b\n"], "doubted"],
  [["echo git push\n", "!*\n"], "doubted"],
  [[`${" ".repeat(4087)}git pushed\n`], "doubted"],
  [[`cat <<E\n${"a line of some length\n".repeat(1000)}`], "doubted"],
  [["git pus\t\n", "ls\n"], "free"],
  [["git push\x15ls\n"], "free"],
  [["echo '\n", "\x03", "echo '; git push'\n"], "free"],
  [["\x04"], "free"],
  [["it's fine!\n", "y\n"], "free"],
  [Array(20).fill("for a in b:\n  if a != 1: print(a)\n\n"), "free"],
])("typing case %# is judged as it should be", ([calls, expected]) => {
  expect(judged(calls)).toBe(expected);
});

test("the same keys leave the same line and the same doubt, however they are spread over calls", () => {
  const keys = fc.string({ unit: fc.constantFrom(..."ab \\'\n\r\b\x03\x04\x15\x17") });
  const property = fc.property(keys, keys, (first, second) => {
    const one = afterTyping(undefined, first);
    const two = afterTyping(one.left, second);
    const whole = afterTyping(undefined, first + second);
    expect([two.left.line, two.left.isEdited]).toEqual([whole.left.line, whole.left.isEdited]);
    expect(one.doubt ?? two.doubt).toBe(whole.doubt);
    fc.pre(!(first + second).includes("\x03"));
    expect((one.scripts[0] ?? "") + (two.scripts[0] ?? "")).toBe(whole.scripts[0] ?? "");
  });
  fc.assert(property, { seed: 1 });
});
