import { expect, test } from "vitest";
import { openServer } from "../app-server/support.ts";
import { engineOf } from "../support/engine.ts";
import { startGuardedServer } from "./guarded-server.ts";
import { plainServer } from "./servers.mjs";
import { mcpCall, newWorld } from "./support.ts";

const COMMENTED = `# My settings
model = "gpt-5.5" # the usual one

# For the notes
[mcp_servers.notes]
command = "notes" # from Homebrew

[tui]
notifications = true
`;

test("add, replace and remove change only that server's table", async () => {
  const w = newWorld();
  w.write("~/.tiro/config.toml", COMMENTED);
  const added = await w.run(["mcp", "add", "d", "--env", "K=a=b", "--", "node", "a.js", "--json"]);
  expect(added.stdout).toBe("Added global MCP server 'd'.\n");
  expect(w.read("~/.tiro/config.toml").startsWith(COMMENTED)).toBe(true);
  expect((await w.run(["mcp", "list"])).stdout).toBe(
    `Name   Command  Args         Env      Cwd  Status   Auth
d      node     a.js --json  K=*****  -    enabled  Unsupported
notes  notes    -            -        -    enabled  Unsupported\n`,
  );

  await w.run(["mcp", "add", "d", "--url", "https://d.test/mcp", "--bearer-token-env-var", "T"]);
  const { transport } = JSON.parse((await w.run(["mcp", "get", "d", "--json"])).stdout);
  expect(transport).toMatchObject({
    type: "streamable_http",
    url: "https://d.test/mcp",
    bearer_token_env_var: "T",
  });
  expect((await w.run(["mcp", "remove", "d"])).stdout).toBe("Removed global MCP server 'd'.\n");
  expect(w.read("~/.tiro/config.toml").trimEnd()).toBe(COMMENTED.trimEnd());
});

test("a server in Codex's home is replaced whole or turned off, and that file stays as it is", async () => {
  const w = newWorld();
  const codex = '[mcp_servers.d]\nurl = "https://old.test"\nhttp_headers.X-Key = "secret"\n';
  w.write("~/.codex/config.toml", codex);
  const engine = engineOf(w);
  const config = { cwd: w.cwd };
  const list = async () => (await engine.request("listMcpServers", { config })).servers;

  await engine.request("addMcpServer", { name: "d", table: { url: "https://new.test" } });
  expect(await list()).toMatchObject([{ transport: { url: "https://new.test", headers: null } }]);
  const removal = await engine.request("removeMcpServer", { config, name: "d" });
  expect(removal.definedIn).toBe(w.path("~/.codex/config.toml"));
  expect(await list()).toMatchObject([{ isEnabled: false }]);
  expect(w.read("~/.codex/config.toml")).toBe(codex);
});

test.each([
  [["add", "d"], 2, "needs either --url URL or -- COMMAND"],
  [["add", "a b", "--", "x"], 1, "A server's name has letters"],
  [["add", "d", "--url", "ftp://d.test"], 1, "must be an http or https URL"],
  [["get", "d"], 1, "No MCP server named 'd' found"],
])("tiro mcp %j exits with %i and writes nothing", async (args, code, message) => {
  const w = newWorld();
  expect(await w.run(["mcp", ...args])).toMatchObject({
    code,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
  expect(w.exists("~/.tiro/config.toml")).toBe(false);
});

test("exec prints Codex's events for a call, and for one that it could not ask about", async () => {
  const tables = plainServer("demo", {}, 'required = true\ntools.chart.approval_mode = "prompt"');
  const { events, items } = await newWorld().turn(
    [mcpCall("demo", "shout", { text: "x" }), mcpCall("demo", "chart")],
    { tables },
  );
  const shout = {
    id: "item_0",
    type: "mcp_tool_call",
    server: "demo",
    tool: "shout",
    arguments: { text: "x" },
    error: null,
  };
  expect(events[2]).toEqual({
    type: "item.started",
    item: { ...shout, result: null, status: "in_progress" },
  });
  const result = { content: [{ type: "text", text: "X" }], structured_content: null };
  expect(items[0]).toEqual({ ...shout, result, status: "completed" });
  expect(items[1]).toMatchObject({
    status: "failed",
    result: null,
    error: { message: expect.stringContaining("approval") },
  });
});

test("the app server lists, calls, reloads and logs in, and tells how servers start", async () => {
  const { w, client } = await openServer([], { tables: plainServer("demo", {}, "") });
  const reaches = (name, status) =>
    client.next(
      "mcpServer/startupStatus/updated",
      (update) => update.name === name && update.status === status,
    );
  const threadId = await client.startThread();
  await reaches("demo", "ready");
  const call = { threadId, server: "demo", tool: "shout", arguments: { text: "x" } };
  expect(await client.call("mcpServer/tool/call", call)).toEqual({
    content: [{ type: "text", text: "X" }],
  });

  w.write("~/.tiro/config.toml", `[mcp_servers.wiki]\nurl = "${(await startGuardedServer(w)).url}"`);
  await client.call("config/mcpServer/reload", null);
  await reaches("wiki", "failed");
  expect((await client.call("mcpServerStatus/list", {})).data).toMatchObject([
    {
      name: "demo",
      tools: { shout: { name: "shout" } },
      authStatus: "unsupported",
      serverInfo: { name: "plain" },
    },
    { name: "wiki", authStatus: "notLoggedIn" },
  ]);

  await fetch((await client.call("mcpServer/oauth/login", { name: "wiki" })).authorizationUrl);
  await reaches("wiki", "ready");
  expect((await client.next("mcpServer/oauthLogin/completed")).params).toMatchObject({
    name: "wiki",
    success: true,
  });
});

test("a result's _meta is in exec's item, and the model does not see it", async () => {
  const w = newWorld();
  const { items, last } = await w.turn([mcpCall("demo", "chart", {})], { tables: plainServer("demo") });
  expect(items[0].result._meta).toEqual({ widget: "for-the-client" });
  expect(last.text).not.toContain("for-the-client");
});
