import fs from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { fileLines } from "../../src/store/file-lines.ts";
import { replay } from "../../src/store/replay.ts";
import { readRollout } from "../../src/store/rollout-reader.ts";
import { engineOf, openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { patchText, say } from "../support/scripted-model.mjs";
import { event, line, message, said, storeThread } from "./rollouts.mjs";

const SAMPLES = `${import.meta.dirname}/samples`;
const named = (idOrName) => ({ query: { type: "named", idOrName } });
const read = (w, id) => engineOf(w).request("readThread", named(id));
const outline = ({ turns }) =>
  turns.map(({ status, items }) => [status, ...items.map(({ type }) => type)].join(" "));

/** Resumes for one turn, and returns what the model got after the base instructions. */
async function resume(w, id) {
  const { requests } = await w.model([say("ok")]);
  const client = await openClient(w, {}, { start: { type: "resume", ...named(id) } });
  await client.turn();
  await client.close();
  return requests[0].body.input.slice(1);
}

test.for([
  [
    "plain-tools",
    "developer user user reasoning function_call function_call_output custom_tool_call custom_tool_call_output assistant",
    "completed userMessage reasoning commandExecution fileChange agentMessage",
  ],
  [
    "compaction",
    "developer user user user assistant",
    "completed userMessage commandExecution contextCompaction agentMessage",
  ],
  [
    "interrupted",
    "developer user user function_call function_call_output user",
    "interrupted userMessage commandExecution",
  ],
])("Codex's %s thread is listed, read and resumed", async ([name, history, items], { w }) => {
  const text = fs.readFileSync(`${SAMPLES}/codex/${name}.jsonl`, "utf8");
  const { id } = JSON.parse(text.split("\n")[0]).payload;
  w.write(`~/.codex/sessions/2026/12/25/rollout-2026-12-25T11-22-30-${id}.jsonl`, text);
  const before = await read(w, id);
  expect([outline(before), before.warnings, before.model]).toEqual([[items], [], "gpt-5.5"]);
  const { threads } = await engineOf(w).request("listThreads", {});
  expect(threads).toMatchObject([{ id, isOwn: false, preview: before.turns[0].items[0].content[0].text }]);

  const sent = (await resume(w, id)).map((item) => item.role ?? item.type);
  expect(sent.slice(0, history.split(" ").length).join(" ")).toBe(history);
  expect((await read(w, id)).turns.slice(0, -1)).toEqual(before.turns);
});

test("a legacy thread gets its items from its history, with ids that outlast a resume", async ({ w }) => {
  const call = (fields, output) =>
    line("response_item", fields) +
    line("response_item", { type: `${fields.type}_output`, call_id: fields.call_id, output });
  const body = [
    said("user", "<environment_context>\n</environment_context>"),
    said("user", "<task>one</task>"),
    event("user_message", { message: "<task>one</task>" }),
    call(
      { type: "function_call", call_id: "a", name: "shell", arguments: '{"command":["cat","a b"]}' },
      "Exit code: 2\nOutput:\n```\n",
    ),
    call(
      {
        type: "custom_tool_call",
        call_id: "b",
        name: "apply_patch",
        input: patchText("*** Add File: b", "+x"),
      },
      "Exit code: 0\nOutput:\nSuccess.",
    ),
    said("assistant", "```js\ncut off"),
    said("user", "two"),
  ];
  const { id } = storeThread(w, 1, { home: ".codex", body: body.join(""), meta: { cwd: "/project" } });
  const before = await read(w, id);
  expect(outline(before)).toEqual([
    "completed userMessage commandExecution fileChange agentMessage",
    "completed userMessage",
  ]);
  const { markdown } = await engineOf(w).request("exportThread", named(id));
  expect(markdown.split("\n\n").toSpliced(1, 1)).toEqual([
    ...["# \\<task\\>one\\</task\\>", "## User", "<task>one</task>", "## Assistant"],
    ...["````console\n$ cat 'a b'\n```\n````", "*Exit code 2.*", "Add `/project/b`:", "```\nx\n```"],
    ...["```js\ncut off\n```", "## User", "two\n"],
  ]);
  await resume(w, id);
  expect((await read(w, id)).turns.slice(0, 2)).toEqual(before.turns);
});

test("a fork by Codex is listed, searched and read up to where it left its archived parent", async ({
  w,
}) => {
  const parent = storeThread(w, 1, {
    home: ".codex",
    body: said("user", "heron", 1) + said("assistant", "egret", 2) + said("user", "otter", 3),
  });
  const archived = w.write(
    `~/.codex/archived_sessions/${parent.path.split("/").at(-1)}`,
    w.read(parent.path),
  );
  fs.rmSync(parent.path);
  const history_base = { thread_id: parent.id, end_ordinal_exclusive: 3 };
  const { id } = storeThread(w, 2, { home: ".codex", meta: { history_base }, body: "" });
  const found = async (search) =>
    (await engineOf(w).request("listThreads", { search, searchesContent: true })).threads;
  expect([await found("egret"), await found("otter")]).toMatchObject([[{ id, preview: "heron" }], []]);
  expect(outline(await read(w, id))).toEqual(["completed userMessage agentMessage"]);

  await expect(resume(w, parent.id)).rejects.toThrow(/is archived/);
  await engineOf(w).request("unarchiveThread", named(parent.id));
  expect(JSON.stringify(await resume(w, parent.id))).toContain("otter");
  expect(w.exists(archived)).toBe(true);
});

test("a line of an unknown type is skipped with a warning, and a turn with no end was interrupted", async ({
  w,
}) => {
  await w.model([]);
  const { id } = storeThread(w, 1, {
    body: event("task_started", { turn_id: "t" }) + line("hologram", {}) + said("user", "one"),
  });
  expect(await read(w, id)).toMatchObject({
    turns: [{ status: "interrupted" }],
    warnings: [expect.stringMatching(/unknown type.*hologram/)],
  });
});

test("the sample with a compaction, a rewind and feature state opens whole", async ({ w }) => {
  fs.cpSync(`${SAMPLES}/format-1-long`, w.path("~/.tiro"), { recursive: true });
  const thread = await read(w, "long sample");
  expect([thread.warnings, thread.turns.map(({ task }) => task)]).toEqual([
    [],
    ["regular", "compact", "shell", "regular"],
  ]);
  const { stdout } = await w.run(["why", "long sample"]);
  expect(stdout.match(/^(Turn|Rewound).*/gm)).toEqual([
    "Turn 1: Plan it",
    "Turn 2",
    "Turn 3",
    "Rewound turn: A wrong turn",
    "Turn 4: Go on",
  ]);
  expect(stdout).toMatch(/Rewound turn.*\n.*completed/);
  expect(replay(readRollout(w.rollouts()[0]).lines).featureState.get("plan")).toHaveLength(1);
  const sent = JSON.stringify(await resume(w, "long sample"));
  expect(["The summary", "Go on", "A wrong turn"].map((text) => sent.includes(text))).toEqual([
    true,
    true,
    false,
  ]);
});

test("what was compacted away is not held in memory, yet replays as if it were", ({ w }) => {
  const makers = {
    turn: (n) => event("task_started", { turn_id: `t${n}` }) + line("turn_context", { model: `m${n}` }),
    say: (n) => said("user", `bulk ${n}`),
    count: (n) =>
      event("token_count", {
        info: { total_token_usage: { input_tokens: n }, last_token_usage: { input_tokens: n } },
      }),
    compact: (n) => line("compacted", { replacement_history: [message("user", `bulk ${n}`)] }),
    rewind: (n) => event("thread_rolled_back", { num_turns: 1 + (n % 2) }),
    state: (n) => line("tiro_state", { key: "k", value: n }),
  };
  const property = fc.property(
    fc.array(fc.constantFrom(...Object.keys(makers)), { size: "medium" }),
    (kinds) => {
      const body = [...kinds, "compact", "rewind"].map((kind, n) => makers[kind](n)).join("");
      const { lines } = readRollout(storeThread(w, 1, { body }).path);
      expect(JSON.stringify(lines).match(/bulk \d/g)).toHaveLength(1);
      expect(replay(lines)).toEqual(replay(body.trim().split("\n").map(JSON.parse)));
    },
  );
  fc.assert(property, { seed: 5, numRuns: 60 });
});

test("lines of any length are read whole", ({ w }) => {
  const lengths = fc.array(fc.constantFrom(0, 1, 32_767, 32_768, 200_000), { maxLength: 5 });
  const property = fc.property(lengths, (counts) => {
    const lines = [...counts.map((count) => "é".repeat(count)), "last"];
    expect(Array.from(fileLines(w.write("lines", lines.join("\n"))), ({ text }) => text)).toEqual(lines);
  });
  fc.assert(property, { seed: 5, numRuns: 30 });
});
