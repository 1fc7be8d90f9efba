import fc from "fast-check";
import { expect, test } from "vitest";
import { namespacesOf, toolNamesOf } from "../../src/features/mcp/names.ts";
import { rank } from "../../src/features/tool-search/rank.ts";
import { resuming } from "../support/engine.ts";
import { call, customCall, say } from "../support/scripted-model.mjs";
import { plainServer } from "./servers.mjs";
import { declared, mcpCall, newWorld, openThread, PLAIN_MODEL } from "./support.ts";

const MANY = plainServer("demo", { count: 500 });
const nativeSearch = (query) => ({
  type: "tool_search_call",
  id: "ts_1",
  call_id: "search_1",
  execution: "client",
  arguments: { query },
});

async function bytesWithoutServers(slug) {
  const thread = await openThread(newWorld(), [], { slug });
  await thread.run("go");
  return thread.requests[0].raw.length;
}

test("a native search finds one of 500 tools, which cost under 1 KB, and the declared tools never change", async () => {
  const thread = await openThread(
    newWorld(),
    [nativeSearch("district d437x"), mcpCall("demo", "report_437")],
    { tables: MANY },
  );
  await thread.run("go");

  const [first, second, third] = thread.requests;
  expect(first.raw.length - (await bytesWithoutServers("gpt-5.5"))).toBeLessThan(1000);
  const [found] = second.body.input.find(({ type }) => type === "tool_search_output").tools;
  expect(found.name).toBe("mcp__demo");
  expect(found.tools).toHaveLength(8);
  expect(found.tools[0]).toMatchObject({ name: "report_437", defer_loading: true });
  expect(third.output).toContain("ran report_437");
  expect(third.body.tools).toEqual(first.body.tools);
});

test("on any other model, what a search finds is declared from then on, also after a resume", async () => {
  const w = newWorld();
  const options = { slug: PLAIN_MODEL, tables: MANY };
  const script = [
    call("tool_search", { query: "d437x", limit: 1 }),
    call("mcp__demo__report_437", {}),
    call("tool_search", { query: "zebra" }),
    call("tool_search", { query: " " }),
  ];
  const thread = await openThread(w, script, options);
  await thread.run("go");
  await thread.close();

  const ofDemo = (request) => declared(request).filter((name) => name.startsWith("mcp__"));
  expect(thread.requests[0].raw.length - (await bytesWithoutServers(PLAIN_MODEL))).toBeLessThan(1000);
  expect(ofDemo(thread.requests[1])).toEqual(["mcp__demo__report_437"]);
  expect(thread.outputs()).toEqual([
    expect.stringContaining("- mcp__demo__report_437: Makes"),
    expect.stringContaining("ran report_437"),
    expect.stringContaining("No tool matches"),
    "tool_search failed: the query is empty",
  ]);
  expect(declared(thread.requests.at(-1))).toEqual(declared(thread.requests[1]));

  const resumed = await openThread(w, [say("ok")], options, resuming(thread.thread.info.id));
  await resumed.run("more");
  expect(declared(resumed.requests[0])).toEqual(declared(thread.requests[1]));
});

test("in code mode, a cell finds deferred tools by search and in ALL_TOOLS", async () => {
  const cell = `const [found] = await tools.tool_search({ query: "d437x" });
text((await tools[found.name]({})).content[0].text);
text(ALL_TOOLS.filter(({ name }) => name.includes("report_")).length);`;
  const thread = await openThread(newWorld(), [customCall("exec", cell)], {
    slug: "gpt-6.3-astra",
    tables: MANY,
  });
  await thread.run("go");
  expect(thread.requests[0].raw.length - (await bytesWithoutServers("gpt-6.3-astra"))).toBeLessThan(1000);
  expect(thread.outputs()[0]).toMatch(/ran report_437\s+500/);
});

test.each([
  ["gpt-5.5", [], false, true],
  ["gpt-5.5", ["deferred"], true, false],
  [PLAIN_MODEL, [], true, false],
  [PLAIN_MODEL, ["direct"], false, true],
  [PLAIN_MODEL, ["direct", "deferred"], false, false],
  ["gpt-6.3-astra", ["code_mode"], false, false],
])(
  "on %s, a few tools omitted from %j: declared %s, searchable %s",
  async (slug, omitted, isDeclared, isSearchable) => {
    const tables = plainServer("demo", {}, `required = true\nomit_tools_from = ${JSON.stringify(omitted)}`);
    const thread = await openThread(newWorld(), [], { slug, tables });
    await thread.run("go");
    const { text } = thread.requests[0];
    expect([text.includes("shout"), text.includes("tool_search")]).toEqual([isDeclared, isSearchable]);
  },
);

test.each([
  ["open issues", "listIssues"],
  ["github", "listIssues"],
  ["repositories", "fork"],
  ["timezone", "now"],
  ["天気", "forecast"],
  ["mcp__x__issue", "issue"],
])("a search for %j puts %s first", (query, name) => {
  const spec = (own, description, properties = {}) => ({
    kind: "function",
    name: own,
    description,
    namespace: { name: "mcp__x" },
    parameters: { properties },
  });
  const specs = [
    spec("listIssues", "Lists what is open on GitHub"),
    spec("issue", "Hands out a certificate"),
    spec("fork", "Copies a repository"),
    spec("now", "Tells the time", { timezone: { type: "string" } }),
    spec("forecast", "明日の天気を調べる"),
  ];
  expect(rank(specs, query)[0].name).toBe(name);
});

test("whatever servers and tools are called, their joined names are legal and distinct", () => {
  const name = fc.oneof(
    fc.string({ unit: fc.constantFrom("a", "_", "-", ".", "é"), minLength: 1, maxLength: 4 }),
    fc.string({ minLength: 1, maxLength: 90, size: "max" }),
  );
  const names = fc.uniqueArray(name, { maxLength: 8 });
  const property = fc.property(names, names, (servers, tools) => {
    const joined = [...namespacesOf(servers).values()].flatMap((namespace) =>
      [...toolNamesOf(namespace, tools).values()].map((tool) => `${namespace}__${tool}`),
    );
    expect(new Set(joined).size).toBe(servers.length * tools.length);
    expect(joined.filter((one) => !/^\w{1,64}$/.test(one))).toEqual([]);
  });
  fc.assert(property, { seed: 9, numRuns: 300 });
});
