import fc from "fast-check";
import { expect, test } from "vitest";
import { flatToolName } from "../../src/model/portable.ts";
import { foundTools, toolSearchOutput } from "../../src/model/tool-search.ts";
import { outputFor, textMessage } from "../../src/protocol/history.ts";
import { parseHistoryEntry } from "../../src/protocol/history-schema.ts";
import { call, chat } from "../support/scripted-model.mjs";
import { ANTHROPIC, message } from "./messages-server.ts";
import { ask, attempt, CHAT, PLAIN, SHELL_TOOL, scripted } from "./support.ts";
import { overWebSocket } from "./websocket-server.ts";

const parameters = { type: "object", properties: {} };
const SEARCH = { kind: "toolSearch", name: "tool_search", description: "Finds tools.", parameters };
const namespace = { name: "mcp__demo", description: "A demo." };
const ECHO = { kind: "function", name: "echo", description: "Echoes.", parameters, namespace };
const SEARCH_CALL = {
  type: "tool_search_call",
  id: "tsc_1",
  call_id: "c1",
  execution: "client",
  arguments: { query: "echo" },
};
const FOUND = {
  type: "tool_search_output",
  call_id: "c1",
  status: "completed",
  execution: "client",
  tools: [
    {
      type: "namespace",
      ...namespace,
      tools: [
        {
          type: "function",
          name: "echo",
          description: "Echoes.",
          parameters,
          strict: false,
          defer_loading: true,
        },
      ],
    },
  ],
};
const searched = (entry) => [entry, outputFor(entry, toolSearchOutput("Found echo.", [ECHO]))];

test("a native search is a call and a result in the history, and its own items on the wire", async () => {
  const { model, frames } = await overWebSocket([SEARCH_CALL]);
  const history = [textMessage("user", "hi")];
  const { entries } = await ask(model, { history, tools: [SEARCH] });
  expect(model.info.nativeToolSearch).toBe(true);
  expect(frames[0].tools).toEqual([
    { type: "tool_search", execution: "client", description: "Finds tools.", parameters },
  ]);
  expect(entries).toMatchObject([
    { type: "function_call", name: "tool_search", arguments: '{"query":"echo"}' },
  ]);

  history.push(...searched(entries[0]));
  await ask(model, { history, tools: [SEARCH] });
  expect(frames[1].input).toEqual([FOUND]);

  const resumed = JSON.parse(JSON.stringify(history)).map(parseHistoryEntry);
  await ask(model, { history: resumed, tools: [SEARCH] });
  expect(frames[2].input.slice(-2)).toEqual([SEARCH_CALL, FOUND]);
  expect(foundTools(resumed)).toEqual([{ name: "echo", namespace: "mcp__demo" }]);
  expect(foundTools([parseHistoryEntry(FOUND)])).toEqual(foundTools(resumed));
});

test("elsewhere a search is a function, and its result is text", async () => {
  const history = [textMessage("user", "hi"), ...searched(parseHistoryEntry(SEARCH_CALL))];
  const { body } = (await attempt(chat([{ content: "ok" }]), CHAT, { history, tools: [SEARCH] })).request;
  expect(body.tools[0].function.name).toBe("tool_search");
  expect(body.messages.at(-1)).toEqual({ role: "tool", tool_call_id: "c1", content: "Found echo." });
});

test.each([
  ["gpt-5.5", (body) => body.tools, "exec_command"],
  ["gpt-6.3-astra", (body) => body.input[0].tools, "functions"],
])("%s gets namespaces", async (slug, toolsOf, first) => {
  const tools = [SHELL_TOOL, ECHO, { ...ECHO, name: "add" }];
  const { request } = await attempt(call("echo", {}), { slug }, { tools });
  expect(toolsOf(request.body)).toMatchObject([
    { name: first },
    { type: "namespace", ...namespace, tools: [{ name: "echo" }, { name: "add" }] },
  ]);
});

const FLAT = "mcp__demo__echo";
test.each([
  ["plain responses", PLAIN, call(FLAT, {})],
  ["chat", CHAT, chat([{ tool_calls: [{ index: 0, id: "c", function: { name: FLAT, arguments: "{}" } }] }])],
  ["anthropic", ANTHROPIC, message([{ type: "tool_use", id: "c", name: FLAT, input: {} }], "tool_use")],
])("%s gets flat names, and its calls get their namespace back", async (_wire, options, step) => {
  const { model, requests } = await scripted(() => step, options);
  const { entries } = await ask(model, { tools: [ECHO] });
  expect(entries).toMatchObject([{ name: "echo", namespace: "mcp__demo" }]);
  await ask(model, {
    tools: [ECHO],
    history: [textMessage("user", "hi"), ...entries, outputFor(entries[0], "ok")],
  });
  expect(requests[1].text.split(`"name":"${FLAT}"`)).toHaveLength(3);
});

test("flat names are legal, and differ when the names do", () => {
  const name = fc.string({ minLength: 1, maxLength: 80, size: "max" });
  const property = fc.property(name, name, name, (group, one, other) => {
    const [first, second] = [one, other].map((own) =>
      flatToolName({ namespace: `mcp__${group}`, name: own }),
    );
    expect(first).toMatch(/^[\w-]{1,64}$/);
    expect(first === second).toBe(one === other);
  });
  fc.assert(property, { seed: 1 });
});
