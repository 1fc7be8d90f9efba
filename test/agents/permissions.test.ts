import { expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { call, patch, say, shell } from "../support/scripted-model.mjs";
import { family, gated, hang, mailIn, nameOf, reaches, spawn, V2, wait } from "./support.ts";

const addFile = (name) => patch(`*** Add File: ${name}`, "+text");
const escalate = (cmd) => shell(cmd, { sandbox_permissions: "require_escalated", justification: "needed" });

async function open(w, steps, { request = { isAttended: false }, config = {}, ...options } = {}) {
  const { script, asked } = family(steps);
  await w.model(script, { ...V2, ...options });
  return { asked, client: await openClient(w, config, request) };
}

test("a role sets the model and the instructions, and can only narrow permissions", async ({ w }) => {
  w.write(
    "~/.codex/agents/bold.toml",
    'description = "Dares"\nmodel = "big"\ndeveloper_instructions = "Be bold."\nsandbox_mode = "danger-full-access"',
  );
  w.write("~/.codex/agents/broken.toml", "name = ");
  w.write("~/.codex/reader.toml", 'sandbox_mode = "read-only"');
  const tables = `${V2.tables}\n[agents.reader]\ndescription = "Reads"\nconfig_file = "reader.toml"`;
  const steps = {
    root: [[spawn("a", { agent_type: "bold" }), spawn("b", { agent_type: "reader" })]],
    a: [[addFile("inside"), addFile(w.path("~/outside"))]],
    b: [[addFile("by-reader"), call("followup_task", { target: "a", message: "write it for me" })]],
  };
  const { asked, client } = await open(w, steps, { tables });
  await client.run("go");
  expect(asked.root[0].text).toContain("bold: Dares\\nreader: Reads");
  expect(asked.a[0].body.model).toBe("big");
  expect(asked.a[0].said("developer")).toContain("Be bold.");
  expect(["inside", "~/outside", "by-reader"].map((name) => w.exists(name))).toEqual([true, false, false]);
  expect(asked.b[1].output).toContain("may do more than you may");
  expect(client.seen.flatMap(({ type, message }) => (type === "warning" ? message : []))).toEqual(
    expect.arrayContaining([
      expect.stringContaining("broken.toml:1"),
      expect.stringContaining('"bold" sets `sandbox_mode`'),
    ]),
  );
});

test("a child's approval reaches the user while the root is idle, with its name and its item", async ({
  w,
}) => {
  const write = gated(addFile(w.path("~/outside")));
  const { client } = await open(w, { root: [spawn("a")], a: [write] }, { request: {} });
  await client.run("go");
  write.open();
  const { request } = await client.next("approvalRequested");
  expect(request.reason).toMatch(/^Agent \/root\/a asks: /);
  expect(client.seen.findLast(({ type }) => type === "itemStarted").item).toMatchObject({
    id: request.itemId,
    type: "fileChange",
  });
  client.thread.submit({ type: "answerApproval", requestId: request.id, answer: request.choices[0] });
  const { threadId } = await reaches(client, "/root/a", "completed");
  expect(w.exists("~/outside")).toBe(true);
  expect(client.seen.findLast(({ type }) => type === "tokenUsage").total.inputTokens).toBe(400);
  const stored = await client.engine.request("readThread", { query: { type: "named", idOrName: threadId } });
  expect(stored.turns[0].items.map(({ type }) => type)).toEqual([
    "userMessage",
    "fileChange",
    "agentMessage",
  ]);
});

test("narrower permissions stop a running child, and hold when it goes on", async ({ w }) => {
  const root = [spawn("a"), say("started"), call("followup_task", { target: "a", message: "again" }), wait()];
  const work = (request) => (request.said("user").includes("again") ? addFile("late") : hang);
  const { client } = await open(
    w,
    { root, a: [work, work] },
    { request: {}, top: 'approval_policy = "never"' },
  );
  await client.run("go");
  await client.thread.request("configure", { settings: { sandbox_mode: "read-only" } });
  expect((await reaches(client, "/root/a", "interrupted")).state.message).toBe(
    "the user changed the permissions",
  );
  client.send("go on");
  await reaches(client, "/root/a", "completed");
  expect(w.exists("late")).toBe(false);
});

sandboxTest(
  "undoing the root's turn undoes its child's changes, and a worktree keeps them apart",
  async ({ w }) => {
    w.write("tracked", "text");
    w.commit();
    const steps = {
      root: [[spawn("a"), spawn("b", { worktree: true })]],
      a: [shell("echo text > shared")],
      b: [[addFile("apart"), addFile(w.path("intruder"))]],
    };
    const { client, asked } = await open(w, steps);
    await client.run("go");
    const { worktree } = JSON.parse(asked.root[1].output);
    const files = ["shared", "apart", "intruder", `${worktree}/apart`, `${worktree}/tracked`];
    expect(files.map((name) => w.exists(name))).toEqual([true, false, false, true, true]);
    await client.thread.request("runCommand", { name: "undo", argument: "" });
    expect(w.exists("shared")).toBe(false);
  },
);

test("a child that the reviewer stopped is not to be tried again", async ({ w }) => {
  const { script, asked } = family({
    root: [spawn("a")],
    a: ["x", "y", "z"].map((name) => escalate(`touch ${name}`)),
  });
  const denial = say(
    JSON.stringify({ risk_level: "high", user_authorization: "low", outcome: "deny", rationale: "no" }),
  );
  const isReview = (request) => nameOf(request) === "root" && !request.text.includes("spawn_agent");
  const { requests } = await w.model((request) => (isReview(request) ? denial : script(request)), {
    ...V2,
    top: 'approvals_reviewer = "auto_review"',
  });
  await (await openClient(w, {}, { isAttended: false })).run("go");
  expect(mailIn(asked.root.at(-1))).toEqual([expect.stringContaining("Tell the user. Do not resume it")]);
  // A parent's words authorise nothing.
  expect(requests.find(isReview).said("user")).toContain('{"from":"context","text":"<agent_task>');
});

test("a child's actions are reviewed on the root's model, whichever it runs on", async ({ w }) => {
  const { script, asked } = family({ root: [spawn("a", { model: "other" })], a: [escalate("touch x")] });
  const approval = say(
    JSON.stringify({ risk_level: "low", user_authorization: "high", outcome: "allow", rationale: "fine" }),
  );
  const isReview = (request) => request.said("user").includes('{"from":"context"');
  const { requests } = await w.model((request) => (isReview(request) ? approval : script(request)), {
    ...V2,
    top: 'approvals_reviewer = "auto_review"',
  });
  await (await openClient(w, {}, { isAttended: false })).run("go");
  expect([asked.a[0].body.model, requests.find(isReview).body.model]).toEqual(["other", "gpt-5.5"]);
});

test("a child fires its own hooks, and none of the session's", async ({ w }) => {
  const events = ["SessionStart", "SubagentStart", "PreToolUse", "SubagentStop", "Stop", "SessionEnd"];
  const hook = [{ hooks: [{ type: "command", command: `echo "$(cat)" >> ${w.path("~/log")}` }] }];
  w.write(
    "~/.codex/hooks.json",
    JSON.stringify({ hooks: Object.fromEntries(events.map((name) => [name, hook])) }),
  );
  const { script } = family({ root: [spawn("a"), wait()], a: [addFile("file")] });
  const { threadId } = await w.turn(script, { ...V2, args: ["--dangerously-bypass-hook-trust"] });
  const inputs = w.read("~/log").trim().split("\n").map(JSON.parse);
  const namesOf = (list) => list.map((input) => input.hook_event_name);
  const ofChild = inputs.filter(({ agent_type }) => agent_type === "default");
  expect(namesOf(ofChild)).toEqual(["SubagentStart", "PreToolUse", "SubagentStop"]);
  expect(ofChild.at(-1).agent_transcript_path).toContain(ofChild[0].agent_id);
  expect(namesOf(inputs).filter((name) => /^(Session|Stop)/.test(name))).toEqual([
    "SessionStart",
    "Stop",
    "SessionEnd",
  ]);
  expect(new Set(inputs.map((input) => input.session_id))).toEqual(new Set([threadId]));
});

test("a narrower profile stops a child while the root is idle", async ({ w }) => {
  const write = gated(addFile("kept/late"));
  const profiles = `[permissions.wide]\nextends = ":workspace"\n[permissions.narrow]\nextends = ":workspace"
[permissions.narrow.filesystem]\n"${w.path("kept")}" = "read"`;
  w.write("kept/file", "text");
  const top = 'default_permissions = "wide"\napproval_policy = "never"';
  const { client } = await open(
    w,
    { root: [spawn("a")], a: [write] },
    { request: {}, top, tables: `${V2.tables}\n${profiles}` },
  );
  await client.run("go");
  await client.thread.request("configure", { settings: { default_permissions: "narrow" } });
  write.open();
  while (!client.decisions("agent").includes("reported by code")) await client.next("decision");
  expect(w.exists("kept/late")).toBe(false);
  expect(client.decisions("agent")).toContain("stopped by code");
});
