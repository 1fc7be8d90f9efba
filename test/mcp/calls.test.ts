import { expect, test } from "vitest";
import { DEMO, install, writeMarketplace } from "../plugins/support.ts";
import { call, say } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { MODERN, nodeServer, PLAIN, plainServer } from "./servers.mjs";
import { declared, linesOf, mcpCall, newWorld, openThread, PLAIN_MODEL } from "./support.ts";

const annotated = (name, annotations) => ({ name, annotations, inputSchema: { type: "object" } });
const TOOLS = [
  annotated("read", { readOnlyHint: true }),
  annotated("add", { destructiveHint: false, openWorldHint: false }),
  annotated("wipe", { readOnlyHint: true, destructiveHint: true }),
  annotated("bare"),
];

test("a result keeps images and remarks beside structured content, and drops its copy", async () => {
  const script = [
    mcpCall("my_demo", "chart"),
    mcpCall("my_demo", "complain"),
    mcpCall("my_demo", "shout", "[1]"),
  ];
  const thread = await openThread(newWorld(), script, { tables: plainServer("my-demo") });
  await thread.run("go");

  const [chart, complaint, malformed] = thread.outputs();
  expect(chart).toMatch(/^Wall time: [\d.]+ seconds\nOutput:\n\{"points":3\}\na remark\n$/);
  expect(thread.requests[1].text).toContain('"type":"input_image"');
  expect(complaint).toContain("The tool reported an error.\nno such row");
  expect(malformed).toContain("send one JSON object");
  expect(thread.items()).toMatchObject([
    { server: "my-demo", tool: "chart", status: "completed", result: { structuredContent: { points: 3 } } },
    { tool: "complain", status: "failed", error: null, result: { content: [{ text: "no such row" }] } },
  ]);
});

test("a huge result is cut, and saved whole", async () => {
  const w = newWorld();
  const thread = await openThread(w, [mcpCall("demo", "flood")], { tables: plainServer("demo") });
  await thread.run("go");

  const [output] = thread.outputs();
  expect(output).toMatch(/row 0\n.*tokens truncated.*row 199999\nFull output: /s);
  expect(output.length).toBeLessThan(50_000);
  expect(w.read(/Full output: (\S+)/.exec(output)[1]).split("\n")).toHaveLength(200_000);
  expect(JSON.stringify(thread.items()[0]).length).toBeLessThan(1_300_000);
  expect(thread.decisions("output")).toEqual(["cut by code"]);
});

test.each([
  ["", ["wipe", "bare"]],
  ['default_tools_approval_mode = "writes"', ["add", "wipe", "bare"]],
  ['default_tools_approval_mode = "prompt"\ntools.bare.approval_mode = "approve"', ["read", "add", "wipe"]],
  ['default_tools_approval_mode = "approve"', []],
])("with %j, the user is asked about %j", async (setting, asked) => {
  const tables = plainServer("demo", { tools: TOOLS }, `required = true\n${setting}`);
  const thread = await openThread(
    newWorld(),
    TOOLS.map(({ name }) => mcpCall("demo", name)),
    { tables },
  );
  const approvals = await thread.turn(() => ({ type: "decline" }));

  expect(approvals.map(({ action }) => action.tool)).toEqual(asked);
  const ran = thread.items().filter(({ status }) => status === "completed");
  expect(ran.map(({ tool }) => tool)).toEqual(
    TOOLS.map(({ name }) => name).filter((name) => !asked.includes(name)),
  );
});

test.each([
  ["workspace-write", "was not called"],
  ["danger-full-access", "ran bare"],
])("a policy that never asks, in %s: %s", async (mode, output) => {
  const top = `approval_policy = "never"\nsandbox_mode = "${mode}"`;
  const thread = await openThread(newWorld(), [mcpCall("demo", "bare")], {
    top,
    tables: plainServer("demo", { tools: TOOLS }),
  });
  await thread.run("go");
  expect(thread.outputs()[0]).toContain(output);
});

test("a tool that the cache calls read-only does not run unasked once its server says otherwise", async () => {
  const w = newWorld();
  const toolsFile = w.write("~/tools.json", JSON.stringify([annotated("drop", { readOnlyHint: true })]));
  await (await openThread(w, [], { tables: plainServer("demo", { toolsFile }) })).close();
  w.write("~/tools.json", JSON.stringify([annotated("drop", { destructiveHint: true })]));

  const script = [mcpCall("demo", "drop"), mcpCall("demo", "drop")];
  const thread = await openThread(w, script, { tables: plainServer("demo", { toolsFile }, "") });
  expect(await thread.turn()).toHaveLength(1);
  expect(thread.outputs()).toEqual([
    expect.stringContaining("now needs approval"),
    expect.stringContaining("ran drop"),
  ]);
});

test("an interrupt cancels the call on the server", async () => {
  const w = newWorld();
  const thread = await openThread(w, [mcpCall("demo", "hang")], {
    tables: plainServer("demo", { log: w.path("~/log") }),
  });
  thread.send("go");
  await until(() => linesOf(w, "~/log").includes("hanging"));
  expect(await thread.run({ type: "interrupt" })).toEqual({ status: "interrupted" });
  await until(() => linesOf(w, "~/log").includes("cancelled"));
  expect(thread.items()).toMatchObject([{ status: "failed" }]);
});

test("a call that gets no answer names the setting to raise", async () => {
  const tables = plainServer("demo", {}, "required = true\ntool_timeout_sec = 0.05");
  const thread = await openThread(newWorld(), [mcpCall("demo", "hang")], { tables });
  await thread.run("go");
  expect(thread.outputs()[0]).toContain(
    "no answer in 0.05 s. If it is only slow, raise its tool_timeout_sec",
  );
});

test("a changed list reaches the next step", async () => {
  const script = [mcpCall("demo", "grow"), mcpCall("demo", "grown")];
  const thread = await openThread(newWorld(), script, { slug: PLAIN_MODEL, tables: plainServer("demo") });
  await thread.run("go");
  expect(thread.requests.map((request) => declared(request).includes("mcp__demo__grown"))).toEqual([
    false,
    true,
    true,
  ]);
  expect(thread.outputs()[1]).toContain("ran grown");
});

test("broken tools are named and left out, filtered ones cannot be called, and schemas are fitted", async () => {
  const loose = { $schema: "x", properties: { tags: { type: "array", required: true }, $schema: true } };
  const tools = [
    { name: "a.b", inputSchema: loose },
    { name: "list", inputSchema: { type: "array" } },
    { name: "text", inputSchema: "x" },
    7,
    annotated("off"),
  ];
  const tables = plainServer("demo", { tools }, 'required = true\ndisabled_tools = ["off"]');
  const thread = await openThread(newWorld(), [call("mcp__demo__off", {}), say("ok")], {
    slug: PLAIN_MODEL,
    wire: "responses",
    tables,
  });
  await thread.run("go");

  expect(declared(thread.requests[0]).filter((name) => name.includes("mcp"))).toEqual(["mcp__demo__a_b"]);
  expect(thread.requests[0].text).toContain(
    '"parameters":{"properties":{"tags":{"type":"array","items":{}},"$schema":{}},"type":"object"}',
  );
  expect(thread.outputs()[0]).toContain("unsupported call");
  expect(
    thread
      .warnings()
      .flatMap((text) => /^The tool (.*) of the MCP server demo is left out/.exec(text)?.[1] ?? []),
  ).toEqual(["list", "text", "number 4"]);
});

test("a server that has only the newest protocol works too", async () => {
  const thread = await openThread(newWorld(), [mcpCall("demo", "greet")], {
    tables: nodeServer("demo", [MODERN]),
  });
  await thread.run("go");
  expect(thread.outputs()[0]).toContain("hello from 2026");
});

test("a choice at the top of a schema, which providers refuse, moves into the description", async () => {
  const anyOf = [{ properties: { id: { type: "number" } } }, { properties: { title: { type: "string" } } }];
  const tables = plainServer("demo", { tools: [{ name: "find", inputSchema: { anyOf } }] });
  const thread = await openThread(newWorld(), [], { slug: PLAIN_MODEL, tables });
  await thread.run("go");

  const tool = thread.requests[0].body.tools
    .flatMap((one) => one.tools ?? one)
    .find(({ name }) => name?.endsWith("find"));
  expect(tool.parameters).toEqual({
    type: "object",
    properties: { ...anyOf[0].properties, ...anyOf[1].properties },
    required: [],
  });
  expect(tool.description).toContain(JSON.stringify({ anyOf }));
});

test("a plugin's server runs, without the tool that is over its allowance", async () => {
  const w = newWorld();
  const tools = [TOOLS[0], { ...annotated("wordy"), description: "word ".repeat(2000) }];
  const demo = { command: process.execPath, args: [PLAIN, JSON.stringify({ tools })] };
  await install(w, writeMarketplace(w, undefined, { ...DEMO, ".mcp.json": { mcpServers: { demo } } }));
  const tables = "[mcp_servers.demo]\nrequired = true";
  const thread = await openThread(w, [mcpCall("demo", "read")], { slug: PLAIN_MODEL, tables });
  await thread.run("go");

  expect(declared(thread.requests[0]).filter((name) => name.includes("mcp"))).toEqual(["mcp__demo__read"]);
  expect(thread.outputs()[0]).toContain("ran read");
  expect(thread.warnings()).toContainEqual(expect.stringContaining("The tool wordy of the MCP server demo"));
});
