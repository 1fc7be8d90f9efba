import fc from "fast-check";
import { expect } from "vitest";
import { afterTyping } from "../../src/tools/shell/typed-lines.ts";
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

test.for([
  ["git push\rls", "git push\n", "ls"],
  ["git pull\x7f\bsh\n", "git push\n", ""],
  ["junk\x03git push\n", "git push\n", ""],
  ["git \\\npush\n", "git push\n", ""],
  ["echo \\\\\ngit push\n", "echo \\\\\ngit push\n", ""],
  ["ls # note \\\ngit push\n", "ls # note \\\ngit push\n", ""],
])("typing %j sends %j and leaves %j", ([chars, lines, unfinished]) => {
  expect(afterTyping("", chars)).toEqual({ lines, unfinished });
});

test("the same keys send the same lines, however they are spread over calls", () => {
  const keys = fc.string({ unit: fc.constantFrom(..."ab \\\n\r\b\x03\x15") });
  const property = fc.property(keys, keys, (first, second) => {
    const one = afterTyping("", first);
    const two = afterTyping(one.unfinished, second);
    expect({ ...two, lines: one.lines + two.lines }).toEqual(afterTyping("", first + second));
  });
  fc.assert(property, { seed: 1 });
});
