import { expect, test } from "vitest";
import { openServer } from "../app-server/support.ts";
import { DEMO, writeMarketplace } from "./support.ts";

test("a client installs a plugin, turns its skill off, and removes it", async () => {
  const { w, client } = await openServer();
  const hooks = { hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] } };
  const source = writeMarketplace(w, undefined, {
    ...DEMO,
    "hooks/hooks.json": hooks,
    ".mcp.json": { db: { command: "db" } },
  });
  await client.call("marketplace/add", { source, refName: null });
  const [{ path: marketplacePath, plugins }] = (await client.call("plugin/list")).marketplaces;
  expect(plugins).toMatchObject([{ id: "demo@mk", installed: false, localVersion: "1.2.0" }]);

  const about = { marketplacePath, pluginName: "demo" };
  expect(await client.call("plugin/install", about)).toEqual({
    authPolicy: "ON_INSTALL",
    appsNeedingAuth: [],
  });
  expect(await client.call("skills/config/write", { name: "demo:greet", enabled: false })).toEqual({
    effectiveEnabled: false,
  });
  const skills = [
    { name: "demo:greet", enabled: false, pluginId: "demo@mk" },
    { name: "demo:review", enabled: true },
  ];
  expect((await client.call("plugin/read", about)).plugin).toMatchObject({
    skills,
    hooks: [{ key: "demo@mk:hooks/hooks.json:stop:0:0", eventName: "stop" }],
    mcpServers: ["db"],
  });
  const { data } = await client.call("skills/list", { cwds: [w.cwd, w.path("absent")] });
  expect(data).toMatchObject([
    { skills, errors: [] },
    { skills: [], errors: [{ path: w.path("absent") }] },
  ]);

  await client.call("plugin/uninstall", { pluginId: "demo@mk" });
  expect((await client.call("plugin/installed")).marketplaces).toEqual([]);
  expect(client.heard("skills/changed")).toHaveLength(3);
});
