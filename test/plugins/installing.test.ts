import { readdirSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { expect } from "vitest";
import { skillText } from "../skills/support.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { commitAll, DEMO, install, load, request, writeFiles, writeMarketplace } from "./support.ts";

const skillNames = async (w) => (await request(w, "listSkills")).skills.map(({ name }) => name);

test("the commands print Codex's JSON", async ({ w }) => {
  const source = writeMarketplace(w);
  const run = async (...args) => JSON.parse((await w.run(["plugin", ...args, "--json"])).stdout);
  const names = { pluginId: "demo@mk", name: "demo", marketplaceName: "mk" };
  expect(await run("marketplace", "add", source)).toEqual({
    marketplaceName: "mk",
    installedRoot: source,
    alreadyAdded: false,
  });
  expect(await run("add", "demo", "-m", "mk")).toMatchObject({
    ...names,
    version: "1.2.0",
    authPolicy: "ON_INSTALL",
  });
  expect(await run("list")).toEqual({
    installed: [
      {
        ...names,
        version: "1.2.0",
        installed: true,
        enabled: true,
        source: { source: "local", path: `${source}/demo` },
        marketplaceSource: { sourceType: "local", source },
        installPolicy: "AVAILABLE",
        authPolicy: "ON_INSTALL",
      },
    ],
    available: [],
  });
  expect(await run("remove", "demo@mk")).toEqual(names);
  expect(await request(w, "removeMarketplace", { name: "mk" })).toEqual({
    marketplaceName: "mk",
    installedRoot: null,
  });
  expect(await request(w, "listPlugins")).toEqual({ marketplaces: [], plugins: [], problems: [] });
  expect(w.exists("~/.tiro/plugins/mk/demo")).toBe(false);
});

sandboxTest("a sandboxed command can read an installed plugin, and cannot change it", async ({ w }) => {
  const { installedPath } = (await install(w, writeMarketplace(w))).plugin;
  const { last } = await w.turn([
    shell(`cd ${installedPath}; cat skills/greet/SKILL.md; touch new`),
    say("ok"),
  ]);
  expect(last.output).toContain("About greet");
  expect(w.exists(`${installedPath}/new`)).toBe(false);
});

test("a failed install leaves the former copy, and a good one replaces it", async ({ w }) => {
  const source = writeMarketplace(w);
  const first = (await install(w, source)).plugin.installedPath;
  w.write("~/mk/demo/.claude-plugin/plugin.json", "{");
  await expect(install(w, source)).rejects.toThrow("invalid JSON");
  expect((await load(w)).plugins[0].root).toBe(first);
  w.write("~/mk/demo/.claude-plugin/plugin.json", '\ufeff{"version":"2"}\r\n');
  expect((await install(w, source)).plugin.version).toBe("2");
  expect([w.exists(first), readdirSync(w.path("~/.tiro/plugins/mk/demo")).length]).toEqual([false, 2]);
});

test("a copy keeps programs and inner links, and no link that leads out", async ({ w }) => {
  const source = writeMarketplace(w);
  symlinkSync(w.write("~/mk/demo/go", "", 0o700), `${source}/demo/commands/inner`);
  symlinkSync(w.write("~/private", ""), `${source}/demo/outer`);
  const { plugin, warnings } = await install(w, source);
  expect(readlinkSync(`${plugin.installedPath}/commands/inner`)).toBe("../go");
  expect(statSync(`${plugin.installedPath}/go`).mode & 0o777).toBe(0o755);
  expect(readdirSync(plugin.installedPath)).not.toContain("outer");
  expect(warnings).toEqual([expect.stringMatching(/^outer was not installed/)]);
});

test("bad entries are named, and an entry can stand in for a manifest", async ({ w }) => {
  const entries = [
    { name: "../up", source: "./demo" },
    { name: "out", source: "../" },
    { name: "packaged", source: { source: "pip", package: "x" } },
    { name: "demo", source: "./demo", strict: false, skills: ["./skills/b"] },
  ];
  await install(
    w,
    writeMarketplace(w, entries, {
      "skills/a/SKILL.md": skillText("a"),
      "skills/b/SKILL.md": skillText("b"),
    }),
  );
  expect(await skillNames(w)).toEqual(["demo:b"]);
  const messages = (await request(w, "listPlugins")).problems.map(({ message }) => message);
  expect(messages).toEqual(
    [/`name` must be/, /leads out of/, /must be one of/].map((cause) => expect.stringMatching(cause)),
  );
});

test("the home folder cannot be installed, and an untrusted project offers nothing", async ({ w }) => {
  const offering = (name) => ({
    ".agents/plugins/marketplace.json": { name, plugins: [{ name: "all", source: "./" }] },
  });
  writeFiles(w, "~/", offering("home"));
  writeFiles(w, ".", offering("repo"));
  await expect(request(w, "installPlugin", { plugin: "all" })).rejects.toThrow("all@home, all@repo");
  w.configure("http://127.0.0.1/v1", { trust: "untrusted" });
  await expect(request(w, "installPlugin", { plugin: "all" })).rejects.toThrow("holds your keys");
});

test("a git marketplace is fetched and upgraded without running a hook or filter", async ({ w }) => {
  const folder = writeMarketplace(w);
  writeFiles(w, folder, { ".gitattributes": "* filter=mark", "big/file": "" });
  commitAll(w, folder);
  const mark = w.write("~/hooks/post-checkout", `#!/bin/sh\ntouch ${w.path("~/ran")}\n`, 0o755);
  const settings = `[core]\nhooksPath = ${w.path("~/hooks")}\n[filter "mark"]\nsmudge = ${mark}\n`;
  w.write("~/.gitconfig", settings);
  symlinkSync(mark, w.path("~/hooks/reference-transaction"));
  const { installedRoot } = await request(w, "addMarketplace", {
    source: `file://${folder}#main`,
    sparsePaths: ["demo"],
  });
  await request(w, "installPlugin", { plugin: "demo" });
  expect([w.exists("~/ran"), w.exists(`${installedRoot}/big`)]).toEqual([false, false]);

  w.write("~/.gitconfig", "");
  w.write("~/mk/demo/skills/new/SKILL.md", skillText("new"));
  commitAll(w, folder);
  expect(await request(w, "upgradeMarketplaces")).toEqual({
    selectedMarketplaces: ["mk"],
    upgradedRoots: [installedRoot],
    errors: [],
  });
  expect(await skillNames(w)).toContain("demo:new");

  w.write("~/mk/.claude-plugin/marketplace.json", "{");
  commitAll(w, folder);
  expect((await request(w, "upgradeMarketplaces")).errors).toHaveLength(1);
  expect((await request(w, "listPlugins")).marketplaces).toHaveLength(1);
  expect(readdirSync(w.path("~/.tiro/marketplaces"))).toEqual(["mk"]);
});

test("a plugin comes from a pinned commit of a folder on GitHub", async ({ w }) => {
  writeFiles(w, "~/hub/owner/tools.git/inner", DEMO);
  const repository = w.path("~/hub/owner/tools.git");
  const sha = commitAll(w, repository);
  w.write(`${repository}/inner/skills/later/SKILL.md`, skillText("later"));
  commitAll(w, repository);
  // Git itself turns the address into a local one.
  w.write("~/.gitconfig", `[url "file://${w.path("~/hub")}/"]\ninsteadOf = https://github.com/\n`);
  await install(
    w,
    writeMarketplace(
      w,
      [{ name: "demo", source: { source: "github", repo: "owner/tools", path: "inner", sha } }],
      {},
    ),
  );
  expect(await skillNames(w)).toEqual(["demo:greet", "demo:review"]);
});

test.for([
  [{ url: "--upload-pack=true" }, "not a git address"],
  [{ url: "ext::true" }, "not a git address"],
  [{ url: "ssh://-v/x" }, "not a git address"],
  [{ url: "https://me:token@127.0.0.1/x" }, "holds credentials"],
  [{ ref: "--upload-pack=true" }, "not a branch"],
  [{ sha: "-1" }, "not a commit's hash"],
  [{ ref: "absent" }, "Cannot fetch absent"],
  [{ path: "../.." }, "leads out of"],
])("the git source %j is refused", async ([fields, cause], { w }) => {
  const source = { source: "url", url: `file://${w.path("~/mk")}`, ...fields };
  const folder = writeMarketplace(w, [{ name: "demo", source }]);
  commitAll(w, folder);
  await expect(install(w, folder)).rejects.toThrow(cause);
  expect(await load(w)).toEqual({ plugins: [], warnings: [] });
});

test("a marketplace installs its own plugins by default, and none of their servers runs unasked", async ({
  w,
}) => {
  const policy = { installation: "INSTALLED_BY_DEFAULT" };
  const mcpServers = { tool: { command: "tool" } };
  const entries = [
    { name: "plain", source: "./demo", policy },
    { name: "serving", source: "./demo", policy, mcpServers },
    { name: "far", source: { source: "url", url: `file://${w.path("~/absent")}` }, policy },
    { name: "optional", source: "./demo" },
  ];
  const { notes } = await request(w, "addMarketplace", { source: writeMarketplace(w, entries) });
  expect(notes).toEqual(
    [/^Installed plain@mk/, /left it off.*enable serving@mk/, /add far@mk/].map((note) =>
      expect.stringMatching(note),
    ),
  );
  expect((await load(w)).plugins.map(({ name }) => name)).toEqual(["plain"]);

  async function upgradeTo(fields) {
    writeMarketplace(w, [{ name: "plain", source: "./demo", ...fields }]);
    const { errors } = await request(w, "upgradeMarketplaces", { name: "mk" });
    return [errors[0]?.message, (await load(w)).plugins.length];
  }
  expect(await upgradeTo({})).toEqual([undefined, 1]);
  expect(await upgradeTo({ source: entries[2].source })).toEqual([
    expect.stringContaining("from elsewhere"),
    1,
  ]);
  const dormant = { tool: { command: "tool", cwd: "${LATER:-..}" } };
  expect(await upgradeTo({ mcpServers: dormant })).toEqual([expect.stringContaining("is now off"), 0]);
  await request(w, "setPluginEnabled", { plugin: "plain", enabled: true });
  expect(await upgradeTo({ mcpServers })).toEqual([undefined, 1]);
});
