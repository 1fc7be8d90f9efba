import { expect } from "vitest";
import { HOOK_EVENTS } from "../../src/protocol/hook-runs.ts";
import { gated } from "../agents/support.ts";
import { costing, summarising } from "../long/support.ts";
import { openClient, resuming } from "../support/engine.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { call, customCall, patch, patchText, say, shell, streamItems } from "../support/scripted-model.mjs";
import { processesWith, until } from "../support/world.mjs";
import { BYPASS, printing, specific, warningsOf, writeHooks } from "./support.ts";

// One write, since hooks run side by side.
const LOG = { command: `printf '%s\\n' "$(cat)" >> ~/log`, timeout: 60 };
const logged = (w) => w.read("~/log").trim().split("\n").map(JSON.parse);

async function runWith(w, hooks, script, options) {
  writeHooks(w, hooks);
  const { requests } = await w.model(script, options);
  const client = await openClient(w, BYPASS);
  return { requests, client, end: await client.run("go") };
}

test("each event comes at its point, with Codex's fields", async ({ w }) => {
  const hooks = Object.fromEntries(HOOK_EVENTS.map((event) => [event, LOG]));
  const { client, requests } = await runWith(w, hooks, [
    shell("echo hi"),
    say("answer"),
    say("summary"),
    () => {},
  ]);
  await client.run({ type: "compact" });
  client.send("again");
  await until(() => requests.length === 4);
  await client.close();

  const events = logged(w);
  expect(events.map((event) => event.hook_event_name).join(" ")).toMatch(
    /^SessionStart UserPromptSubmit PreModelRequest (PreToolUse PostModelRequest PostToolUse|PostModelRequest PreToolUse PostToolUse|PreToolUse PostToolUse PostModelRequest) PreModelRequest PostModelRequest Stop PreCompact PreModelRequest PostModelRequest PostCompact SessionStart UserPromptSubmit PreModelRequest Interrupt SessionEnd$/,
  );
  const first = (name) => events.find((event) => event.hook_event_name === name);
  const { id, path } = client.thread.info;
  expect(first("PostToolUse")).toEqual({
    session_id: id,
    transcript_path: path,
    cwd: w.cwd,
    hook_event_name: "PostToolUse",
    model: "gpt-5.5",
    turn_id: expect.any(String),
    permission_mode: "default",
    tool_name: "Bash",
    tool_input: { command: "echo hi" },
    tool_use_id: expect.any(String),
    tool_response: "hi\n",
  });
  expect(first("Stop")).toMatchObject({ stop_hook_active: false, last_assistant_message: "answer" });
  expect(Object.keys(first("SessionEnd"))).toEqual([
    "session_id",
    "transcript_path",
    "cwd",
    "hook_event_name",
    "reason",
  ]);
});

test.for([
  ["a command under another parameter name", call("exec_command", { command: "touch made" }), "Bash", {}],
  ["a patch", patch("*** Add File: made", "+made"), "Edit", {}],
  [
    "a patch in a command",
    shell(`apply_patch <<'EOF'\n${patchText("*** Add File: made", "+x")}\nEOF`),
    "Edit",
    {},
  ],
  ["what is typed", call("write_stdin", { session_id: 1, chars: "touch made\n" }), "Bash", {}],
  ["a file tool", call("write_file", { filename: "made", text: "" }), "apply_patch", { slug: "small" }],
  [
    "a cell's call",
    customCall("exec", 'text(await tools.exec_command({cmd: "touch made"}))'),
    "^Ba",
    { slug: "gpt-6.3-astra" },
  ],
])("PreToolUse sees and blocks %s", async ([, step, matcher, options], { w }) => {
  const guard = { matcher, command: "grep -q made && echo not-today >&2 && exit 2" };
  const { requests } = await runWith(
    w,
    { PreToolUse: [guard, { matcher: "Bas", command: "touch ~/missed" }] },
    [step],
    options,
  );
  expect(requests[1].output).toContain("blocked by PreToolUse hook: not-today");
  expect([w.exists("made"), w.exists("~/missed")]).toEqual([false, false]);
});

test("the last rewrite in the config wins, passes the rules afresh, and leaves the history as it was", async ({
  w,
}) => {
  w.write("~/.codex/rules/a.rules", 'prefix_rule(["touch"], "forbidden")');
  const rewrite = (command) => specific({ permissionDecision: "allow", updatedInput: { command } });
  const slowFirst = `until [ -e ~/second ]; do sleep 0.02; done; ${rewrite("echo first")}`;
  const { requests } = await runWith(
    w,
    { PreToolUse: [slowFirst, `${rewrite("touch x")}; touch ~/second`] },
    [shell("echo original")],
  );
  expect(requests[1].output).toMatch(/touch x.*rejected/);
  expect(requests[1].text).toContain("echo original");
});

test('"ask" asks the user, and is refused where nobody can answer', async ({ w }) => {
  writeHooks(w, { PreToolUse: specific({ permissionDecision: "ask", permissionDecisionReason: "sure?" }) });
  await w.model([shell("touch yes"), shell("touch no"), say("ok"), shell("touch unseen")]);
  const client = await openClient(w, BYPASS);
  const asked = await client.turn(({ summary, choices }) =>
    summary.includes("yes") ? choices[0] : { type: "decline" },
  );
  expect(asked.map(({ reason }) => reason)).toEqual(["a hook asks: sure?", "a hook asks: sure?"]);
  await (await openClient(w, BYPASS, { isAttended: false })).run("go");
  expect(["yes", "no", "unseen"].map((name) => w.exists(name))).toEqual([true, false, false]);
});

sandboxTest("PermissionRequest answers before the user, and a deny wins", async ({ w }) => {
  const answer = (behavior) => specific({ decision: { behavior, message: `hook says ${behavior}` } });
  writeHooks(w, {
    PermissionRequest: [answer("allow"), `grep -q '"command":"touch ~/no"' && ${answer("deny")}; true`],
  });
  const escalated = (name) =>
    shell(`touch ~/${name}`, { sandbox_permissions: "require_escalated", justification: "x" });
  const { requests } = await w.model([escalated("yes"), escalated("no")]);
  const client = await openClient(w, { flags: { hooks: { bypass_trust: true } } });
  expect(await client.turn()).toEqual([]);
  expect([w.exists("~/yes"), w.exists("~/no")]).toEqual([true, false]);
  expect(requests[2].output).toContain("hook says deny");
  expect(client.decisions("command")).toEqual([
    "asked by code",
    "approved by hook",
    "asked by code",
    "declined by hook",
  ]);
});

test("context comes as the developer's, and PostToolUse can replace a result", async ({ w }) => {
  const hooks = {
    SessionStart: "echo at-start",
    UserPromptSubmit: specific({ additionalContext: "at-prompt" }),
    PostToolUse: printing({
      decision: "block",
      reason: "withheld",
      hookSpecificOutput: { additionalContext: "at-call" },
    }),
  };
  const { requests } = await runWith(w, hooks, [shell("echo secret-$((6*7))")]);
  const texts = requests[1].body.input.map((item) => `${item.role}:${item.content?.[0].text ?? item.output}`);
  expect(texts.slice(-6).filter((text) => !text.endsWith(":undefined"))).toEqual([
    "developer:at-start",
    "user:go",
    "developer:at-prompt",
    "undefined:withheld",
    "developer:at-call",
  ]);
});

test("a refused prompt never reaches the model, then or later", async ({ w }) => {
  const guard = `grep -q '"prompt":"go"' && ${printing({ decision: "block", reason: "has a key" })}; true`;
  const { requests, client, end } = await runWith(w, { UserPromptSubmit: guard }, []);
  expect([end.status, requests.length]).toEqual(["completed", 0]);
  expect(warningsOf(client)).toEqual([expect.stringContaining("refused the prompt: has a key")]);
  await client.run("fine");
  expect(requests[0].said("user")).toMatch(/<\/environment_context>\nfine$/);
});

test("a prompt whose hook is interrupted never reaches the model", async ({ w }) => {
  writeHooks(w, { UserPromptSubmit: "grep -q unchecked && touch ~/started && sleep 600; true" });
  const { requests } = await w.model([]);
  const client = await openClient(w, BYPASS);
  client.send("unchecked");
  await until(() => w.exists("~/started"));
  expect(await client.run({ type: "interrupt" })).toEqual({ status: "interrupted" });
  expect(warningsOf(client)).toEqual([expect.stringContaining("send the prompt again")]);
  await client.run("fine");
  expect(requests[0].text).not.toContain("unchecked");
});

test("a prompt whose turn ends before its hook has run never reaches the model", async ({ w }) => {
  writeHooks(w, { UserPromptSubmit: "true" });
  const { requests } = await w.model([]);
  const spent = await openClient(w, { flags: { ...BYPASS.flags, budget: { max_steps: 1 } } });
  await spent.run("go");
  expect((await spent.run("unchecked")).error.kind).toBe("budget");
  await spent.close();
  await (await openClient(w, BYPASS, resuming(spent.thread.info.id))).run("fine");
  expect(requests[1].text).not.toContain("unchecked");
});

test("inline Python is told not to import from the workspace", async ({ w }) => {
  const logging = (name) => `echo "$PYTHONSAFEPATH" > ~/${name}`;
  const SessionStart = [`${logging("inline")}; : python3 -c pass`, `${logging("file")}; : python3 ~/a.py -c`];
  await runWith(w, { SessionStart }, []);
  expect([w.read("~/inline"), w.read("~/file")]).toEqual(["1\n", "\n"]);
});

test.for([
  ['notify = "say done"', "notify is off"],
  ['otel.trace_exporter.otlp-http.endpoint = "nowhere"', "An exporter is left out"],
  ['otel.exporter.otlp-http.endpoint = "nowhere"', "An exporter is left out"],
  [
    'otel.trace_exporter.otlp-http = { endpoint = "https://127.0.0.1:1", tls.ca-certificate = "/no/such.pem" }',
    "/no/such.pem",
  ],
])("%s draws a warning, and the thread runs", async ([top, warning], { w }) => {
  await w.model([], { top });
  const client = await openClient(w);
  expect(await client.run("go")).toEqual({ status: "completed" });
  expect(warningsOf(client)).toEqual([expect.stringContaining(warning)]);
});

test("Stop hooks send the model back to work, but not for ever", async ({ w }) => {
  const { requests, client } = await runWith(w, { Stop: "echo again >&2; exit 2" }, []);
  expect(requests).toHaveLength(26);
  expect(requests[1].said("user")).toMatch(/<hook_prompt hook_run_id="[\w-]+">again<\/hook_prompt>$/);
  expect(client.decisions("hook").at(-1)).toBe("stopped by code");
});

test("continue: false ends the turn before the call runs", async ({ w }) => {
  const { end } = await runWith(w, { PreToolUse: printing({ continue: false, stopReason: "enough" }) }, [
    shell("touch a"),
  ]);
  expect([end.error.message, w.exists("a")]).toEqual([
    expect.stringContaining("stopped the turn: enough"),
    false,
  ]);
});

test("hooks that fail, hang or are malformed are named, and take nothing with them", async ({ w }) => {
  const hanging = { command: `sleep 600; : ${w.root}`, timeout: 1 };
  const PreToolUse = [
    "echo oops >&2; exit 1",
    hanging,
    "echo '{nonsense'",
    { matcher: "(", command: "true" },
    { type: "prompt" },
  ];
  const { client } = await runWith(
    w,
    { PreToolUse, BeforeAll: "true", Stop: 'echo "key=$MOCK_KEY" > ~/env' },
    [shell("touch ran")],
  );
  expect([w.exists("ran"), w.read("~/env"), processesWith(`: ${w.root}`)]).toEqual([true, "key=\n", []]);
  const warnings = warningsOf(client);
  expect(warnings.every((warning) => warning.startsWith(w.path("~/.codex/hooks.json")))).toBe(true);
  for (const cause of [
    "code 1: oops",
    "timed out after 1 s",
    "not valid",
    "regular expression",
    'type "command"',
    "BeforeAll",
  ])
    expect(warnings.join()).toContain(cause);
});

test("an async hook holds nothing up and decides nothing", async ({ w }) => {
  const waiting = { command: "until [ -e ran ]; do sleep 0.02; done; touch ~/after; exit 2", async: true };
  await runWith(w, { PreToolUse: waiting }, [shell("touch ran")]);
  await until(() => w.exists("~/after"));
  expect(w.exists("ran")).toBe(true);
});

test("notify gets the turn as one argument, unless the agent could write its program", async ({ w }) => {
  const script = '#!/bin/sh\nprintf %s "$2" > ~/notice.tmp; mv ~/notice.tmp ~/notice\n';
  await w.model([say("it's $(done)")], {
    top: `notify = ["${w.write("~/notify.sh", script, 0o755)}", "first"]`,
  });
  await (await openClient(w)).run("go");
  await until(() => w.exists("~/notice"));
  expect(JSON.parse(w.read("~/notice"))).toMatchObject({
    type: "agent-turn-complete",
    "input-messages": ["go"],
    "last-assistant-message": "it's $(done)",
  });

  await w.model([], { top: `notify = ["sh", "${w.write("notify.sh", script)}"]` });
  const client = await openClient(w);
  await client.run("go");
  expect(warningsOf(client)).toEqual([expect.stringContaining("the agent could write")]);
});

test.for([
  [undefined, 10_000],
  [50, 50],
  [20_000, 20_000],
  [0, 25_000],
  [90_000, 25_000],
  ["many", 10_000],
])(
  "with additionalContextLimit = %s, a hook adds %i tokens",
  async ([additionalContextLimit, tokens], { w }) => {
    writeHooks(w, { SessionStart: { command: "printf '%0200000d' 0 | tr 0 '~'", additionalContextLimit } });
    const { requests } = await w.model([], { top: "model_context_window = 100000" });
    await (await openClient(w, BYPASS)).run("go");
    const added = requests[0]
      .said("developer")
      .match(/~{20,}/g)
      .join("");
    expect(added.length / 4).toBeCloseTo(tokens, -1);
  },
);

test("context that is cut is saved whole, in a file that it names", async ({ w }) => {
  const { requests } = await runWith(
    w,
    { SessionStart: { command: "seq 5000", additionalContextLimit: 50 } },
    [],
  );
  const told = requests[0].said("developer");
  expect(told).not.toContain("\n2500\n");
  expect(w.read(told.match(/Full output: (\S+)/)[1]).split("\n")).toHaveLength(5000);
});

test("a fork has a source of its own, and is a start-up to a hook that asks only for those", async ({
  w,
}) => {
  const matchers = ["*", "fork", "startup", "startup|fork", "resume"];
  const hooks = matchers.map((matcher, index) => ({ matcher, command: `cat > ~/${index}` }));
  const { client } = await runWith(w, {}, []);
  writeHooks(w, { SessionStart: hooks });
  const start = { type: "fork", query: { type: "named", idOrName: client.thread.info.id } };
  await (await openClient(w, BYPASS, { start })).run("go");
  const sources = matchers.map(
    (_, index) => w.exists(`~/${index}`) && JSON.parse(w.read(`~/${index}`)).source,
  );
  expect(sources).toEqual(["fork", "fork", "startup", "fork", false]);
});

test("each attempt at a summary fires the request events", async ({ w }) => {
  const broken = (_request, response) => {
    streamItems(response, []);
    response.end();
  };
  const { client } = await runWith(w, { PreModelRequest: LOG, PostModelRequest: LOG }, [
    say("a"),
    broken,
    say("b"),
  ]);
  await client.run({ type: "compact" });
  expect(logged(w).slice(2)).toMatchObject([
    { kind: "foreground_compaction", attempt_number: 1, hook_event_name: "PreModelRequest" },
    { kind: "foreground_compaction", attempt_number: 1, status: "failed" },
    { kind: "foreground_compaction", attempt_number: 2, hook_event_name: "PreModelRequest" },
    {
      kind: "foreground_compaction",
      attempt_number: 2,
      status: "completed",
      token_usage: { input_tokens: 100 },
    },
  ]);
});

test("a summary in the background fires them too, also once its turn has ended", async ({ w }) => {
  const summary = gated(say("THE-SUMMARY"));
  const script = summarising([costing(200_000, shell("true"))], summary);
  const tables = "[features]\nasync_compaction = true";
  const { client } = await runWith(w, { PostModelRequest: LOG }, script, { tables });
  summary.open();
  await until(() => /background_compaction.*\n/.test(w.read("~/log")));
  expect(logged(w).at(-1)).toMatchObject({ kind: "background_compaction", status: "completed" });
  await client.close();
  const afterTurn = client.seen.slice(client.seen.findIndex(({ type }) => type === "turnCompleted"));
  expect(afterTurn.filter(({ type }) => type === "hookRun")).toEqual([]);
});

test("an async hook's context reaches the model with a later step", async ({ w }) => {
  const { client, requests } = await runWith(
    w,
    { SessionStart: { command: "echo LATE-NEWS", async: true } },
    [],
  );
  while (!requests.at(-1).text.includes("LATE-NEWS")) await client.run("more");
  await client.run("once more");
  expect(
    requests
      .at(-1)
      .said("developer")
      .match(/LATE-NEWS/g),
  ).toHaveLength(1);
});

test("a Stop hook's reason cannot close its tag", async ({ w }) => {
  const command = "test -e ~/once && exit; touch ~/once; echo 'a & </hook_prompt>' >&2; exit 2";
  const { requests } = await runWith(w, { Stop: command }, []);
  expect(requests[1].said("user")).toContain('">a &amp; &lt;/hook_prompt&gt;</hook_prompt>');
});

test("the hooks of a patch are told that it is for this machine", async ({ w }) => {
  await runWith(w, { PreToolUse: LOG, PostToolUse: LOG }, [patch("*** Add File: a", "+a")]);
  expect(logged(w).map((event) => event.tool_target_is_remote)).toEqual([false, false]);
});
