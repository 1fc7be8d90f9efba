// Threads of Codex's that hold items which no server takes back.
import { expect } from "vitest";
import { openClient, resuming } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { event, line, message, said, storeThread } from "./rollouts.mjs";

const shellCall = (call_id) => ({
  type: "local_shell_call",
  id: `lsh_${call_id}`,
  call_id,
  status: "completed",
  action: { type: "exec", command: ["ls"], working_directory: null },
});
const STORED = [
  { type: "compaction_summary", encrypted_content: "opaque-bytes" },
  { type: "ghost_snapshot", ghost_commit: { id: "abc", preexisting_untracked_files: ["private.txt"] } },
  { type: "other" },
  { type: "configuration_update", reasoning: { effort: "high" } },
  { type: "compaction_trigger" },
  shellCall("c1"),
  { type: "function_call_output", call_id: "c1", output: "LISTED" },
  shellCall("c2"),
];
const SENT = [
  { type: "compaction", encrypted_content: "opaque-bytes" },
  { type: "function_call", call_id: "c1", name: "shell", arguments: '{"command":["ls"]}' },
  { type: "function_call_output", call_id: "c1", output: "LISTED" },
  { type: "function_call", call_id: "c2", name: "shell", arguments: '{"command":["ls"]}' },
  { type: "function_call_output", call_id: "c2", output: "aborted" },
];
const AS_LINES = said("user", "old") + STORED.map((item) => line("response_item", item)).join("");
const compacted = (...items) =>
  line("compacted", { message: "", replacement_history: [message("user", "old"), ...items] });
const withoutMessages = ({ body }) => body.input.filter(({ type }) => type !== "message");

test.for([
  ["lines", AS_LINES],
  ["a compaction", compacted(...STORED)],
])("such items in %s are mended, in Tiro's copy too", async ([, body], { w }) => {
  const { id, path } = storeThread(w, 1, { home: ".codex", body });
  const original = w.read(path);
  const { requests } = await w.model([]);
  for (const prompt of ["first", "second"]) {
    const client = await openClient(w, {}, resuming(id));
    await client.run(prompt);
    await client.close();
  }
  expect(requests.map(withoutMessages)).toEqual([SENT, SENT]);
  expect(w.read(path)).toBe(original);
});

test("so are those that a rewind brings back from before a compaction", async ({ w }) => {
  const turn = (turn_id, lines) =>
    event("task_started", { turn_id }) + lines + event("task_complete", { turn_id });
  const body = turn("one", AS_LINES) + turn("two", compacted());
  const { id } = storeThread(w, 1, { home: ".codex", body });
  const { requests } = await w.model([]);
  const client = await openClient(w, {}, resuming(id));
  await client.thread.request("rewind", { beforeTurnId: "two", conversation: true, files: false });
  await client.run("go");
  expect(withoutMessages(requests[0])).toEqual(SENT);
});
