// The settings that move the window's limits, and what is kept past them.
import { expect } from "vitest";
import { keptMessages } from "../../src/context/compaction/kept-requests.ts";
import { permissionsSection } from "../../src/context/permissions-section.ts";
import { tokensOfEntry } from "../../src/context/tokens.ts";
import { textMessage } from "../../src/protocol/history.ts";
import { plainServer } from "../mcp/servers.mjs";
import { mcpCall } from "../mcp/support.ts";
import { engineOf, openClient, resuming } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { call, finish, streamItems } from "../support/scripted-model.mjs";
import { asksForSummary, costing, summarising } from "./support.ts";

const step = (name = "x") => call("update_plan", { plan: [{ step: name, status: "pending" }] });

test.for([
  ["a buffer", "model_auto_compact_token_limit = 20000", [21_000, 24_000, 26_000]],
  ["95% of the window", "model_context_window = 90000", [82_000, 85_000, 85_600]],
])("a last call is told once, and the compaction waits for %s", async ([, top, sizes], { w }) => {
  const tables = `[features.token_budget]
    enabled = true
    reminder_threshold_tokens = 100
    guidance_message = "GUIDANCE"
    reminder_message_template = "LEFT-{n_remaining}"
    auto_compact_fallback_prompt = "LAST-CALL"
    auto_compact_fallback_buffer_tokens = 5000`;
  const steps = sizes.map((tokens) => costing(tokens, step(`at ${tokens}`)));
  const { requests } = await w.model(summarising(steps), { top, tables });
  await (await openClient(w)).run("go");
  expect(requests.map(asksForSummary)).toEqual([false, false, false, true, false]);
  expect(requests[2].text.match(/GUIDANCE|LEFT-\w+|LAST-CALL/g)).toEqual(["GUIDANCE", "LEFT-0", "LAST-CALL"]);
});

test("beside a provider's summary, older directions are kept too, each in its place", () => {
  const hook = (text) => textMessage("user", `<hook_prompt>${text}</hook_prompt>`);
  const history = [textMessage("user", "a"), hook("old"), textMessage("user", "b"), hook("x".repeat(9000))];
  expect(keptMessages(history, 64_000, { keepsAllDirections: true })).toEqual(history);
  expect(keptMessages(history, 2000, { keepsAllDirections: true })).toEqual([history[0], history[2]]);
  expect(keptMessages(history, 64_000)).toEqual([history[0], history[2]]);
});

test.for([true, false])(
  "a client's developer message outlasts a summary and a fresh window: %s",
  async (isOn, { w }) => {
    const tables = `[features]\ntoken_budget = true\nretain_client_developer_messages = ${isOn}`;
    const { requests } = await w.model(summarising([step(), [], call("new_context", {})]), { tables });
    const first = await openClient(w);
    first.thread.submit({ type: "mail", mail: { role: "developer", text: "HOUSE-RULE" } });
    await first.run("one");
    await first.close();
    const second = await openClient(w, {}, resuming(first.thread.info.id));
    await second.run({ type: "compact" });
    await second.run("two");
    const told = requests.slice(-2).map((request) => request.said("developer").includes("HOUSE-RULE"));
    expect(requests.at(-1).text).toContain("You asked for a fresh context window");
    expect(told).toEqual([isOn, isOn]);
  },
);

test.for([
  ["gpt-5.5", { type: "function_call_output", name: "open_tab", namespace: "agent" }],
  ["plain", { type: "message", role: "user" }],
])(
  "untrusted context can go to %s as a result, where its server takes that",
  async ([slug, shape], { w }) => {
    const { requests } = await w.model([], { slug, top: "features.untrusted_as_tool_output = true" });
    const context = { "open tab": { kind: "untrusted", value: "THE-PAGE" } };
    const first = await openClient(w);
    await first.run({ type: "input", input: [{ type: "text", text: "go" }], context });
    await first.close();
    const second = await openClient(w, {}, resuming(first.thread.info.id));
    await second.run({ type: "input", input: [{ type: "text", text: "more" }], context });
    expect(requests[1].body.input.filter((item) => JSON.stringify(item).includes("THE-PAGE"))).toMatchObject([
      shape,
    ]);
  },
);

test.for([
  [7000, "failed"],
  [0, "completed"],
])("a response that its server counts as %i leaves the turn %s", async ([units, status], { w }) => {
  const usage = { input_tokens: units ? 100 : 9000, output_tokens: 10, codex_rollout_budget_units: units };
  const answer = (_request, response) => {
    streamItems(response, [step()]);
    finish(response, { usage });
  };
  await w.model([answer], { top: "budget.max_tokens = 5000" });
  expect(await (await openClient(w)).run("go")).toMatchObject({ status });
});

test.for([500, 30_000])(
  "a tool's own limit of %i tokens holds, also after a resume",
  async (limit, { w }) => {
    const tables = plainServer("demo", {}, `required = true\ntools.flood.output_token_limit = ${limit}`);
    const { requests } = await w.model([mcpCall("demo", "flood")], { tables });
    const first = await openClient(w);
    await first.run("go");
    await first.close();
    await (await openClient(w, {}, resuming(first.thread.info.id))).run("more");
    expect(requests[1].output.length / 4 / limit).toBeCloseTo(1, 0);
    expect(requests[2].output).toBe(requests[1].output);
  },
);

test.for([
  [0, 32],
  [2000, 16],
])("beside %i denied paths, the writable ones get %i KiB", async ([count, kib], { w }) => {
  await w.model([]);
  const paths = (name, length) => Array.from({ length }, (_, index) => `/some/long/${name}/${index}`);
  const read = engineOf(w).readConfig({ cwd: w.cwd });
  const config = { ...read, permissions: { ...read.permissions, deniedPaths: paths("denied", count) } };
  const rules = paths("open", 2000).map((path) => ({ path, access: "write" }));
  const standing = { config, confinement: { rules, network: "off" }, allowedPrefixes: [] };
  const { text } = permissionsSection(config, [standing]);
  expect(Math.round(text.match(/write only in: .*/)[0].length / 1024)).toBe(kib);
  expect(Math.round(text.length / 1024)).toBeOneOf([32, 33]);
});

test("a tool's encrypted content counts toward the window", () => {
  const output = [{ type: "input_text", text: "", encrypted: "Z".repeat(8000) }];
  expect(tokensOfEntry({ type: "function_call_output", call_id: "a", output })).toBe(1004);
});

test("a wrong value for a key that used to have no effect stops nothing", async ({ w }) => {
  const top = `include_collaboration_mode_instructions = 1
    include_apps_instructions = 1
    agents.interrupt_message = "no"
    memories = { min_rate_limit_remaining_percent = "half", generate_memories = false }
    features.memories = true
    features.code_mode = { excluded_tool_namespaces = "x", direct_only_tool_namespaces = 1 }
    features.token_budget = { enabled = true, guidance_message = 1, auto_compact_fallback_buffer_tokens = 0 }`;
  const server = 'required = true\ntools.shout.output_token_limit = 0\ntool_input_schema_max_bytes = "x"';
  await w.model([], { top, tables: plainServer("demo", {}, server) });
  const client = await openClient(w);
  await client.thread.request("configure", { mode: { name: "default", instructions: "Be brief." } });
  expect(await client.run("go")).toEqual({ status: "completed" });
});
