import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { expect, onTestFinished } from "vitest";
import { serveAgent } from "../../src/frontends/mcp-server/serve.ts";
import { engineThatAsks } from "../acp/questions.ts";
import { engineOf, serveInProcess } from "../acp/support.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { call, patch, refuse, say, shell } from "../support/scripted-model.mjs";
import { processesWith, TIRO, until } from "../support/world.mjs";

const ASKS = { prompt: "go", sandbox: "read-only", "approval-policy": "on-request" };
const MODERN = { versionNegotiation: { mode: { pin: "2026-07-28" } } };
const add = (name) => patch(`*** Add File: ${name}`, "+x");

/** The official client. With `elicit`, it declares that it can. */
async function connect(w, { elicit, transport, options, engine = engineOf(w) } = {}) {
  const capabilities = elicit ? { elicitation: {} } : {};
  const client = new Client({ name: "test", version: "1" }, { capabilities, ...options });
  if (elicit) client.setRequestHandler("elicitation/create", ({ params }) => elicit(params));
  const server = transport ? undefined : serveInProcess(serveAgent, engine, { cwd: w.cwd });
  await client.connect(transport ?? new StdioServerTransport(server.stdout, server.stdin));
  onTestFinished(() => client.close());
  return { client, server, use: (name, args, more) => client.callTool({ name, arguments: args }, more) };
}

/** A client without an SDK, as those written for Codex are. */
function connectRaw(w, answer) {
  const { stdin, stdout } = serveInProcess(serveAgent, engineOf(w), { cwd: w.cwd });
  const seen = [];
  const send = (message) => stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  createInterface({ input: stdout }).on("line", (line) => {
    const message = JSON.parse(line);
    seen.push(message);
    if (message.method === "elicitation/create") send({ id: message.id, ...answer });
  });
  const clientInfo = { name: "raw", version: "1" };
  send({
    id: "init",
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: { elicitation: {} }, clientInfo },
  });
  async function request(id, method, params) {
    send({ id, method, params });
    await until(() => seen.some((message) => message.id === id));
    return seen.find((message) => message.id === id);
  }
  return { stdin, seen, request };
}

sandboxTest(
  "the official client completes a turn with an approval against tiro mcp-server",
  async ({ w }) => {
    const escalated = shell("echo x > made.txt", {
      sandbox_permissions: "require_escalated",
      justification: "to write",
    });
    await w.model([escalated, say("Made it.")]);
    const asked = [];
    const progress = [];
    const transport = new StdioClientTransport({
      command: TIRO,
      args: ["mcp-server"],
      env: w.env,
      cwd: w.cwd,
    });
    const elicit = (params) => asked.push(params) && { action: "accept", content: {} };
    const { client, use } = await connect(w, { transport, elicit });
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["codex", "codex-reply"]);

    const result = await use("codex", ASKS, { onprogress: ({ message }) => progress.push(message) });
    expect(result.content).toEqual([{ type: "text", text: "Made it." }]);
    expect(result.structuredContent).toEqual({ threadId: expect.any(String), content: "Made it." });
    expect(asked).toMatchObject([{ message: expect.stringContaining("echo x > made.txt") }]);
    expect(progress).toContain("$ echo x > made.txt");
    expect(w.read("made.txt")).toBe("x\n");
  },
);

test.for([
  ["2025", {}],
  ["2026", MODERN],
])("each of several approvals gets its own answer in MCP %s", async ([, options], { w }) => {
  await w.model([add("a"), add("b"), add("c")]);
  const answers = [
    { action: "accept" },
    { action: "decline" },
    { action: "accept", content: { decision: "allow-once" } },
  ];
  const { use } = await connect(w, { options, elicit: () => answers.shift() });
  expect((await use("codex", ASKS)).structuredContent.content).toBe("done");
  expect(["a", "b", "c"].map((name) => w.exists(name))).toEqual([true, false, true]);
});

test.for([
  ["2025", {}],
  ["2026", MODERN],
])("a client of MCP %s that cannot elicit approves nothing", async ([, options], { w }) => {
  const { requests } = await w.model([add("a")]);
  const { use } = await connect(w, { options });
  expect((await use("codex", ASKS)).structuredContent.content).toBe("done");
  expect(requests[1].output).toMatch(/approval|rejected/);
  expect(w.exists("a")).toBe(false);
});

test.for([
  [{ result: { decision: "approved" } }, true],
  [{ result: { decision: "approved_for_session" } }, true],
  [{ result: { decision: "denied" } }, false],
  [{ result: { decision: "abort" } }, false],
  [{ result: { action: "accept", decision: "denied" } }, false],
  [{ result: { action: "decline", decision: "approved" } }, false],
  [{ result: { action: "accept", content: { decision: "maybe" } } }, false],
  [{ result: {} }, false],
  [{ error: { code: -32601, message: "no" } }, false],
])("the answer %j approves: %s", async ([answer, isApproved], { w }) => {
  await w.model([add("a")]);
  const { seen, request } = connectRaw(w, answer);
  await request("call", "tools/call", { name: "codex", arguments: ASKS });
  expect(seen.find(({ method }) => method === "elicitation/create").params).toMatchObject({
    codex_elicitation: "patch-approval",
    codex_changes: { [w.path("a")]: { type: "add", content: "x\n" } },
  });
  expect(w.exists("a")).toBe(isApproved);
});

test("sends Codex's events, and outlives bad lines", async ({ w }) => {
  await w.model([]);
  const { stdin, seen, request } = connectRaw(w);
  stdin.write('{oops\n{"id":"bare","method":"ping"}\n');
  expect((await request("a", "no/such", {})).error.code).toBe(-32601);
  expect((await request("b", "tools/call", { name: "other" })).error.code).toBe(-32602);
  const { result } = await request("c", "tools/call", { name: "codex", arguments: { prompt: "go" } });

  expect(seen.filter(({ id }) => id === null || id === "bare").map(({ error }) => error.code)).toEqual([
    -32700, -32600,
  ]);
  const events = seen.filter(({ method }) => method === "codex/event").map(({ params }) => params);
  expect(events.map(({ msg }) => msg.type)).toEqual([
    "session_configured",
    "task_started",
    "agent_message",
    "task_complete",
  ]);
  expect(events[0]._meta).toEqual({ requestId: "c", threadId: result.structuredContent.threadId });
});

test("takes Codex's parameters, and a reply goes on with the thread, after a restart too", async ({ w }) => {
  const { requests } = await w.model([say("one"), say("two"), add("late")]);
  w.write("sub/keep", "");
  const { use, server } = await connect(w);
  const first = await use("codex", {
    prompt: "first",
    cwd: "sub",
    model: "gpt-5.4",
    config: { model_reasoning_effort: "low", "model_providers.mock.http_headers": { "x-team": "a" } },
    "base-instructions": "Be base.",
    "developer-instructions": "Be brief.",
  });
  const { threadId } = first.structuredContent;
  expect(requests[0].body).toMatchObject({
    model: "gpt-5.4",
    reasoning: { effort: "low" },
  });
  expect(requests[0].text).toContain("Be base.");
  expect(requests[0].headers["x-team"]).toBe("a");
  expect(requests[0].said("developer")).toContain("Be brief.");
  const second = await use("codex-reply", { conversationId: threadId, prompt: "second" });
  expect(second.structuredContent).toEqual({ threadId, content: "two" });

  await server.stop();
  await (await connect(w)).use("codex-reply", { threadId, prompt: "third" });
  expect(requests[2].said("assistant")).toBe("one\ntwo");
  expect(w.exists("sub/late")).toBe(true);
});

test("a thread that was closed to make room goes on with its own settings", async ({ w }) => {
  const { requests } = await w.model([]);
  const { use } = await connect(w);
  const { threadId } = (await use("codex", { prompt: "first", model: "gpt-5.4" })).structuredContent;
  await Promise.all(Array.from({ length: 16 }, () => use("codex", { prompt: "other" })));
  await use("codex-reply", { threadId, prompt: "second" });
  expect(requests.at(-1).body.model).toBe("gpt-5.4");
  expect(requests.at(-1).said("user")).toMatch(/first\nsecond$/);
});

test("each failure is a result that names its cause", async ({ w }) => {
  await w.model([refuse(400, { message: "the model is retired" })]);
  const { use } = await connect(w);
  for (const [name, args, cause] of [
    ["codex", {}, '"prompt" is missing'],
    ["codex", { prompt: " " }, '"prompt" is empty'],
    ["codex", { prompt: "go", sandbox_mode: "read-only" }, '"sandbox_mode" is unknown'],
    ["codex", { prompt: "go", sandbox: "none" }, '"read-only"'],
    ["codex", { prompt: "go" }, "the model is retired"],
    ["codex-reply", { prompt: "go" }, '"threadId" is missing'],
    ["codex-reply", { prompt: "go", threadId: "lost" }, '"lost"'],
  ])
    expect(await use(name, args)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining(cause) }],
    });
});

sandboxTest("a busy thread refuses a second call, and cancelling stops its command", async ({ w }) => {
  const marker = `sleep 8${process.pid}`;
  await w.model([say("one"), shell(`touch started; ${marker}`, { yield_time_ms: 30_000 })]);
  const { use } = await connect(w);
  const { threadId } = (await use("codex", { prompt: "go" })).structuredContent;
  const cancellation = new AbortController();
  const running = use("codex-reply", { threadId, prompt: "wait" }, { signal: cancellation.signal });
  await until(() => w.exists("started"));
  expect((await use("codex-reply", { threadId, prompt: "more" })).content[0].text).toContain("still working");
  cancellation.abort();
  await expect(running).rejects.toThrow();
  expect((await use("codex-reply", { threadId, prompt: "again" })).structuredContent.content).toBe("done");
  await until(() => processesWith(marker).length === 0);
});

test("a question for the user is a form", async ({ w }) => {
  const { requests } = await w.model([call("ask", {})]);
  const elicit = () => ({ action: "accept", content: { db: "Postgres" } });
  await (await connect(w, { engine: engineThatAsks(w), elicit })).use("codex", { prompt: "go" });
  expect(requests[1].output).toContain('"answers":{"db":["Postgres"]}');
});
