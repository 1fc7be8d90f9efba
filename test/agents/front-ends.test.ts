import { expect } from "vitest";
import { openEditor } from "../acp/support.ts";
import { openServer } from "../app-server/support.ts";
import { test } from "../support/fixtures.ts";
import { patch, say } from "../support/scripted-model.mjs";
import { family, gated, mailIn, spawn, V2 } from "./support.ts";

const READ_ONLY = { ...V2, top: 'sandbox_mode = "read-only"' };
const ADD_FILE = ["*** Add File: made", "+text"];

test("an app-server client sees the call, and answers a child's approval after the turn", async () => {
  const write = gated(patch(...ADD_FILE));
  const { script } = family({ root: [spawn("a")], a: [write] });
  const { w, client } = await openServer(script, READ_ONLY);
  const threadId = await client.startThread();
  await client.turn(threadId, "go");
  const { item } = client
    .heard("item/completed")
    .find((params) => params.item.type === "collabAgentToolCall");
  const [childId] = item.receiverThreadIds;
  expect(item).toEqual({
    type: "collabAgentToolCall",
    id: expect.any(String),
    tool: "spawnAgent",
    status: "completed",
    senderThreadId: threadId,
    receiverThreadIds: [childId],
    prompt: "task of a",
    model: null,
    reasoningEffort: null,
    agentsStates: { [childId]: { status: "running", message: null } },
  });

  write.open();
  await client.answer("item/fileChange/requestApproval", { decision: "accept" });
  await client.next("item/completed", (params) => params.item.type === "fileChange");
  expect(w.exists("made")).toBe(true);
  expect((await client.call("thread/read", { threadId: childId })).thread.id).toBe(childId);
});

test("an editor sees the call, is asked for the child, and gets a turn that has its report", async ({
  w,
}) => {
  const { script, asked } = family({ root: [spawn("a"), say("started")], a: [patch(...ADD_FILE)] });
  await w.model(script, READ_ONLY);
  const editor = await openEditor(w);
  await editor.prompt((await editor.open()).sessionId, "go");
  expect(editor.toolCalls()).toMatchObject([
    { title: "Start /root/a", status: "completed" },
    { kind: "edit", status: "completed" },
  ]);
  expect(JSON.stringify(editor.asked)).toContain("Agent /root/a asks");
  expect(mailIn(asked.root.at(-1))).toEqual([expect.stringContaining("a is done")]);
});
