import { expect } from "vitest";
import { CURRENT, js } from "../code-mode/support.ts";
import { test } from "../support/fixtures.ts";
import { startGuardedServer } from "./guarded-server.ts";
import { plainServer } from "./servers.mjs";
import { declared, mcpCall, newWorld, openThread } from "./support.ts";

const TWO = plainServer("near") + plainServer("far");
const DIRECT = 'features.code_mode.direct_only_tool_namespaces = ["mcp__near"]';

test("a direct-only namespace waits for no search", async () => {
  const thread = await openThread(newWorld(), [], { top: DIRECT, tables: TWO });
  await thread.run("go");
  expect(declared(thread.requests[0]).filter((name) => name.endsWith("shout"))).toEqual(["mcp__near__shout"]);
});

test("a server that may not be declared directly still is not", async () => {
  const tables = plainServer("near", {}, 'required = true\nomit_tools_from = ["direct"]');
  const thread = await openThread(newWorld(), [], { top: DIRECT, tables });
  await thread.run("go");
  expect(declared(thread.requests[0]).filter((name) => /shout|search/.test(name))).toEqual(["tool_search"]);
});

test("a cell gets neither a direct-only namespace nor an excluded one", async () => {
  const top = `${DIRECT}\nfeatures.code_mode.excluded_tool_namespaces = ["mcp__far"]`;
  const script = [[js("text(Object.keys(tools).join())"), mcpCall("near", "shout", { text: "hi" })]];
  const thread = await openThread(newWorld(), script, { ...CURRENT, top, tables: TWO });
  await thread.run("go");
  const [inCell, shouted] = thread.outputs();
  expect(inCell).toContain("exec_command");
  expect(inCell).not.toContain("mcp__");
  expect(shouted).toContain("HI");
  const namespaces = thread.requests[0].body.input[0].tools.map(({ name }) => name);
  expect(namespaces.filter((name) => name.startsWith("mcp__"))).toEqual(["mcp__near"]);
});

test.for([
  ["gpt-5.5", "", ['- "wiki": mcp__wiki']],
  ["gpt-5.5", "include_apps_instructions = false", undefined],
  ["gpt-6-sol", "", undefined],
])("which apps %s is told of with %j", async ([slug, top, apps], { w }) => {
  const server = await startGuardedServer(w);
  server.tokens.add("token");
  const wiki = `[mcp_servers.wiki]\nurl = "${server.url}"\nbearer_token_env_var = "WIKI_TOKEN"\nrequired = true`;
  w.env.WIKI_TOKEN = "token";
  const thread = await openThread(w, [], { slug, top, tables: `${plainServer("near")}${wiki}` });
  await thread.run("go");
  const [, section] = thread.requests[0].said("developer").match(/<apps_instructions>(.*)<\/apps_/s) ?? [];
  expect(section?.match(/^- .*/gm)).toEqual(apps);
});
