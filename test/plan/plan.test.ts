import { expect } from "vitest";
import { CURRENT, js, wait } from "../code-mode/support.ts";
import { plainServer } from "../mcp/servers.mjs";
import { mcpCall } from "../mcp/support.ts";
import { box } from "../remote/support.ts";
import { openClient, resuming } from "../support/engine.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { call, patch, say, sessionIn, shell } from "../support/scripted-model.mjs";
import { until, World } from "../support/world.mjs";

const ESCALATED = { sandbox_permissions: "require_escalated", justification: "to write" };
const setMode = ({ thread }, name, instructions) =>
  thread.request("configure", { mode: { name, instructions } });
const existing = (w, ...names) => names.filter((name) => w.exists(name));

test.for([
  ["danger-full-access", "never"],
  ["workspace-write", "on-request"],
  ["workspace-write", "untrusted"],
])(
  "with %s and %s, no command, rule, patch or approval writes",
  async ([sandbox_mode, approval_policy], { w }) => {
    w.write("~/.codex/rules/a.rules", 'prefix_rule(pattern=["touch"], decision="allow")\n');
    const writes = [
      shell("touch ruled"),
      shell("echo > plain"),
      shell("mkdir asked", ESCALATED),
      patch("*** Add File: patched", "+x"),
    ];
    const { requests } = await w.model([writes, say("ok"), shell("touch later")]);
    const client = await openClient(w, { flags: { sandbox_mode, approval_policy } });
    await setMode(client, "plan");
    await client.turn();
    expect(requests[0].said("developer")).toContain("Sandbox: read-only");

    await setMode(client, "default");
    await client.turn();
    expect(existing(w, "ruled", "plain", "asked", "patched", "later")).toEqual(["later"]);
    expect(requests[2].said("developer")).toContain(
      "<collaboration_mode>\n(The earlier one no longer applies.)",
    );
  },
);

test("the mode outlasts a resume, and the thread's own permissions and effort come back after it", async ({
  w,
}) => {
  const top = 'model_reasoning_effort = "low"\nplan_mode_reasoning_effort = "high"';
  const { requests } = await w.model([say("a"), shell("touch early"), say("b"), shell("touch later")], {
    top,
  });
  const first = await openClient(w);
  await setMode(first, "plan");
  await first.run("go");
  await first.close();

  const client = await openClient(w, {}, resuming(first.thread.info.id));
  await client.run("go");
  await setMode(client, "default");
  await client.run("go");
  expect(existing(w, "early", "later")).toEqual(["later"]);
  expect(requests.map(({ body }) => body.reasoning.effort)).toEqual(["high", "high", "high", "low", "low"]);
});

test("nothing is typed into a shell that was started before", async ({ w }) => {
  let session_id;
  const note = (request) => {
    session_id = sessionIn(request);
    return say("started");
  };
  const typing = () => call("write_stdin", { session_id, chars: "touch typed\n" });
  const { requests } = await w.model([shell("sh", { tty: true, yield_time_ms: 1 }), note, typing]);
  const client = await openClient(w);
  await client.run("go");
  await setMode(client, "plan");
  await client.run("go");
  expect(requests[3].output).toContain("refused in plan mode");
  expect([w.exists("typed"), client.decisions("plan")]).toEqual([false, ["guarded by code"]]);
});

test("the user is asked, and the plan is an item of its own, in plan mode only", async ({ w }) => {
  const questions = [
    { id: "db", header: "Store", question: "Which?", options: [{ label: "SQLite", description: "" }] },
  ];
  const answer = "Ready.\n<proposed_plan>\n1. Go\n</proposed_plan>";
  const { requests } = await w.model([say(answer), call("request_user_input", { questions }), say(answer)]);
  const client = await openClient(w);
  await client.run("go");
  expect(requests[0].text).not.toContain("request_user_input");
  await setMode(client, "plan");
  client.send("go");
  const { requestId } = await client.next("inquiryRequested");
  await client.run({
    type: "answerInquiry",
    requestId,
    answer: { type: "questions", answers: { db: ["SQLite"] } },
  });

  expect(requests[2].output).toBe('{"answers":{"db":{"answers":["SQLite"]}}}');
  const said = client.seen
    .filter(({ type, item }) => type === "itemCompleted" && item.text)
    .map(({ item }) => [item.type, item.text]);
  expect(said).toEqual([
    ["agentMessage", answer],
    ["agentMessage", "Ready."],
    ["plan", "1. Go"],
  ]);
});

test("a client's text for the mode wins unchanged, and Tiro's own names only tools that exist", async ({
  w,
}) => {
  const { requests } = await w.model([]);
  const told = async (instructions, ...overrides) => {
    const client = await openClient(w, { overrides });
    await setMode(client, "plan", instructions);
    await client.run("go");
    return requests
      .at(-1)
      .said("developer")
      .match(/(?<=<collaboration_mode>\n).*(?=\n<\/collaboration_mode>)/s)?.[0];
  };
  const noToDoList = "tools.update_plan.enabled=false";
  expect(await told("")).toMatch(/<proposed_plan>.*update_plan/s);
  expect(await told(undefined, noToDoList)).not.toContain("update_plan");
  expect(await told("Use update_plan.", noToDoList)).toBe("Use update_plan.");
  expect(await told(undefined, "include_collaboration_mode_instructions=false")).toBeUndefined();
});

test("another machine is read-only too, for a plan and for a review of its changes", async ({ w }) => {
  const far = new World();
  w.defer(() => far.close());
  far.write("far.js", "1\n");
  const script = [
    shell("touch planned"),
    say("ok"),
    shell("touch reviewed"),
    say('{"findings":[]}'),
    shell("touch later"),
  ];
  const { requests } = await w.model(script, { tables: box(far) });
  const client = await openClient(w, {
    environments: ["box"],
    flags: { sandbox_mode: "danger-full-access" },
  });
  await setMode(client, "plan");
  await client.run("go");
  await setMode(client, "default");
  await client.run({ type: "review", target: { type: "uncommittedChanges" } });
  await client.run("go");
  await client.close();
  expect(requests[2].said("user")).toContain("?? far.js");
  expect(existing(far, "planned", "reviewed", "later")).toEqual(["later"]);
});

test("no sub-agent is put to work", async ({ w }) => {
  const { requests } = await w.model([call("spawn_agent", { message: "edit it", task_name: "edit" })]);
  const client = await openClient(w);
  await setMode(client, "plan");
  await client.run("go");
  expect([requests.length, requests[1].output]).toEqual([2, expect.stringContaining("refused in plan mode")]);
});

test("what was granted for the thread does not hold in the mode, and holds again after it", async ({ w }) => {
  const granted = () => [shell("echo x >> ~/log", ESCALATED), say("ok")];
  await w.model([...granted(), ...granted(), ...granted()]);
  const client = await openClient(w);
  await client.turn(({ choices }) => choices.find(({ scope }) => scope === "thread"));
  for (const name of ["plan", "default"]) {
    await setMode(client, name);
    expect(await client.turn()).toEqual([]);
  }
  expect(w.read("~/log")).toBe("x\nx\n");
});

test("a cell that was started before the mode writes nothing in it", async ({ w }) => {
  const run = (cmd) => `await tools.exec_command(${JSON.stringify({ cmd, yield_time_ms: 30_000 })});`;
  const cell = js(
    `yield_control(); ${run("touch began; until [ -e go ]; do sleep 0.1; done")} ${run("touch late")}`,
  );
  const enterMode = async () => {
    await until(() => w.exists("began"));
    await setMode(client, "plan");
    return js("1");
  };
  const release = () => {
    w.write("go", "");
    return wait(1);
  };
  const { requests } = await w.model([cell, enterMode, release], CURRENT);
  const client = await openClient(w, { flags: { sandbox_mode: "danger-full-access" } });
  await client.run("go");
  expect([w.exists("late"), requests[3].output]).toEqual([false, expect.stringContaining("rejected")]);
});

test("full access spares an MCP tool its approval, but not in the mode", async ({ w }) => {
  const tools = ["write", "read"].map((name) => ({
    name,
    annotations: { readOnlyHint: name === "read" },
    inputSchema: { type: "object" },
  }));
  const calls = tools.map(({ name }) => mcpCall("demo", name));
  await w.model([...calls, say("ok"), ...calls], {
    tables: plainServer("demo", { tools }, "required = true"),
  });
  const client = await openClient(w, {
    flags: { sandbox_mode: "danger-full-access", approval_policy: "never" },
  });
  for (const name of ["plan", "default"]) {
    await setMode(client, name);
    await client.run("go");
  }
  const made = client.seen.filter(({ type, item }) => type === "itemCompleted" && item.result);
  expect(made.map(({ item }) => item.tool)).toEqual(["read", "write", "read"]);
});

test("an MCP tool that runs unasked elsewhere is asked about in the mode, unless it only reads", async ({
  w,
}) => {
  const tools = [
    { name: "approved", annotations: {} },
    { name: "harmless", annotations: { destructiveHint: false, openWorldHint: false } },
    { name: "read", annotations: { readOnlyHint: true } },
  ].map((tool) => ({ ...tool, inputSchema: { type: "object" } }));
  const calls = () => tools.map(({ name }) => mcpCall("demo", name));
  await w.model([calls(), say("ok"), calls()], {
    tables: plainServer("demo", { tools }, 'required = true\ntools.approved.approval_mode = "approve"'),
  });
  const client = await openClient(w);
  const asked = [];
  for (const name of ["plan", "default"]) {
    await setMode(client, name);
    asked.push((await client.turn(() => ({ type: "decline" }))).map(({ action }) => action.tool));
  }
  expect(asked).toEqual([["approved", "harmless"], []]);
  const made = client.seen.filter(({ type, item }) => type === "itemCompleted" && item.result);
  expect(made.map(({ item }) => item.tool)).toEqual(["read", "approved", "harmless", "read"]);
});
