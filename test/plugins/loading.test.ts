import { symlinkSync, truncateSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { openThread, skillText } from "../skills/support.ts";
import { test } from "../support/fixtures.ts";
import { call, say } from "../support/scripted-model.mjs";
import { DEMO, install, load, request, writeFiles, writeMarketplace } from "./support.ts";

const ENABLED = '[plugins."demo@mk"]\nenabled = true\n';

function installAsCodex(w, files, config = ENABLED) {
  w.write("~/.codex/config.toml", config);
  return writeFiles(w, "~/.codex/plugins/cache/mk/demo/1.10.0", files);
}

test("the newest copy that Codex installed brings its skills and commands", async ({ w }) => {
  writeFiles(w, "~/.codex/plugins/cache/mk/demo/1.9.0", { "skills/old/SKILL.md": skillText("old") });
  const root = installAsCodex(w, DEMO);
  const { ask, thread } = await openThread(w, { tables: ENABLED });
  const sent = await ask("$demo:greet, then $demo:review");
  expect(sent.said("developer")).toContain("- demo:review (review.md): Review a change");
  expect(sent.said("developer")).toContain(`- demo (${root})`);
  expect(sent.said("user")).toContain(`Run ${root}/go`);
  expect(sent.said("user")).toContain("Look at $ARGUMENTS");
  expect(sent.text).not.toContain("demo:old");
  expect((await thread.request("runCommand", { name: "plugins", argument: "" })).text).toBe(
    "demo@mk  1.2.0  (on)  Shows off",
  );
});

test("servers get their variables and the user's settings, and hooks keep their file", async ({ w }) => {
  const events = { Stop: [{ hooks: [{ type: "command", command: "${CLAUDE_PLUGIN_ROOT}/stop" }] }] };
  const mcpServers = {
    own: {
      type: "stdio",
      command: "./serve",
      args: ["${CLAUDE_PLUGIN_ROOT}/x", "${LANG}", "${UNSET:-9}"],
      cwd: ".",
    },
    web: { type: "http", url: "http://127.0.0.1/mcp", headers: { Authorization: "Bearer ${TOKEN}", A: "b" } },
  };
  const files = { ".mcp.json": { mcpServers }, "hooks/hooks.json": { description: "d", hooks: events } };
  const root = installAsCodex(w, files, `${ENABLED}mcp_servers.web.enabled = false`);
  const { plugins, warnings } = await load(w);
  expect(warnings).toEqual([]);
  expect(plugins[0].hooks).toEqual([{ file: "hooks/hooks.json", events }]);
  expect(plugins[0].mcpServers).toEqual({
    own: {
      command: `${root}/serve`,
      args: [`${root}/x`, "C.UTF-8", "9"],
      cwd: root,
      env: expect.objectContaining({ CLAUDE_PLUGIN_ROOT: root }),
    },
    web: { url: mcpServers.web.url, bearer_token_env_var: "TOKEN", http_headers: { A: "b" }, enabled: false },
  });
  expect((await load(w, { disableFeatures: ["plugins"] })).plugins).toEqual([]);
});

test("an installed plugin's server answers a call, and its trusted hook runs", async ({ w }) => {
  const server = new URL(
    "../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js",
    import.meta.url,
  );
  const files = {
    command: process.execPath,
    args: [fileURLToPath(server), "${CLAUDE_PLUGIN_ROOT}"],
    required: true,
  };
  const hooks = {
    SessionStart: [
      {
        hooks: [{ type: "command", command: `test -d "$CLAUDE_PLUGIN_ROOT" && cat '\${PLUGIN_ROOT}/note'` }],
      },
    ],
  };
  await install(
    w,
    writeMarketplace(w, undefined, { ".mcp.json": { files }, "hooks/hooks.json": { hooks }, note: "heron" }),
  );
  const [{ key }] = (await request(w, "listHooks")).hooks;
  await request(w, "trustHooks", { keys: [key] });
  const { last } = await w.turn([
    { ...call("list_allowed_directories", {}), namespace: "mcp__files" },
    say("ok"),
  ]);
  expect(last.said("developer")).toContain("heron");
  expect(last.output).toContain(w.path("~/.tiro/plugins/mk/demo/copy-"));
});

test("a helper's variables are left to its shell", async ({ w }) => {
  w.env.TEAM = "$(false)";
  const headersHelper = '"${CLAUDE_PLUGIN_ROOT}/headers" "${TEAM}"';
  const root = installAsCodex(w, { ".mcp.json": { wiki: { url: "https://wiki.test", headersHelper } } });
  expect((await load(w)).plugins[0].mcpServers.wiki).toEqual({
    url: "https://wiki.test",
    http_headers_helper: `export CLAUDE_PLUGIN_ROOT=${root}; ${headersHelper}`,
    http_headers_helper_env_vars: ["TEAM"],
  });
});

test("the fingerprint follows the files", async ({ w }) => {
  const root = installAsCodex(w, DEMO);
  const fingerprint = async () => (await load(w)).plugins[0].fingerprint();
  const before = await fingerprint();
  expect(await fingerprint()).toBe(before);
  w.write(`${root}/commands/review.md`, "Another");
  expect(await fingerprint()).not.toBe(before);
});

test("the fingerprint of the same files is the one that stored trust has", async ({ w }) => {
  const root = installAsCodex(w, {
    B: "",
    "a/large": "x".repeat(200_000),
    "a.txt": "é",
    "__pycache__/c": "",
  });
  symlinkSync("B", `${root}/link`);
  expect(await (await load(w)).plugins[0].fingerprint()).toBe(
    "sha256:11c330f466aa808a8c76b8df12b65a1493d626c904bc6f4c6a959df3ce107048",
  );
});

test("a plugin over the limit is not hashed", async ({ w }) => {
  truncateSync(w.write(`${installAsCodex(w, DEMO)}/model.bin`, ""), 2 ** 30 + 1);
  await expect((await load(w)).plugins[0].fingerprint()).rejects.toThrow(
    "model.bin, the plugin is over 1 GiB",
  );
});

test("requirements judge the folder that a marketplace's path stands for, and name a bad pattern", async ({
  w,
}) => {
  const source = writeMarketplace(w);
  installAsCodex(w, DEMO, `${ENABLED}[marketplaces.mk]\nsource = "../mk"`);
  const loadUnder = (rule) => {
    w.write(
      "~/etc/codex/requirements.toml",
      `[marketplaces]\nrestrict_to_allowed_sources = true\n[marketplaces.allowed_sources.a]\n${rule}`,
    );
    return load(w, { systemFolder: w.path("~/etc") });
  };
  expect((await loadUnder(`source = "local"\npath = "${source}"`)).plugins).toHaveLength(1);
  expect((await loadUnder(`source = "local"\npath = "${process.cwd()}/../mk"`)).plugins).toEqual([]);
  expect((await loadUnder('source = "host_pattern"\nhost_pattern = "*.example.com"')).warnings).toEqual([
    expect.stringMatching(/requirements.toml:5: .* must be a regular expression/),
  ]);
});

test("neither a path nor a link leads out of a plugin", async ({ w }) => {
  const outside = writeFiles(w, "~/outside", {
    "SKILL.md": skillText("outside"),
    "hooks.json": { hooks: {} },
  });
  const mcpServers = {
    a: { command: "../x" },
    b: { command: "x", cwd: "/" },
    c: { command: "sh", args: ["${PLUGIN_ROOT}/../x"] },
  };
  const manifest = { skills: ["../../..", outside, "./skills"], hooks: "./link/hooks.json", mcpServers };
  const root = installAsCodex(w, { ...DEMO, ".codex-plugin/plugin.json": manifest });
  symlinkSync(outside, `${root}/link`);
  symlinkSync(outside, `${root}/skills/link`);
  const { plugins, warnings } = await load(w);
  expect(plugins).toMatchObject([{ skillFolders: [`${root}/skills`], hooks: [] }]);
  expect(warnings.filter((warning) => warning.includes("leads out of"))).toHaveLength(6);
  const { skills, problems } = await request(w, "listSkills");
  expect(skills.map(({ name }) => name)).toEqual(["demo:greet", "demo:review"]);
  expect(problems[0].message).toContain("leads out of its plugin's folder");
});

test("a broken plugin or part is named, and the rest loads", async ({ w }) => {
  const others =
    '[plugins."bad@mk"]\n[plugins."gone@mk"]\n[plugins."../x@mk"]\n[plugins."odd@mk"]\nenabled = 1';
  installAsCodex(w, { ...DEMO, ".mcp.json": '{\n"a": 1,\n}' }, ENABLED + others);
  writeFiles(w, "~/.codex/plugins/cache/mk/bad/local", { ".codex-plugin/plugin.json": { skills: 3 } });
  const { plugins, warnings } = await load(w);
  expect(plugins.map(({ id, skillFolders }) => [id, skillFolders.length])).toEqual([["demo@mk", 1]]);
  const causes = [
    /\.mcp\.json:3: invalid JSON/,
    /`skills` must be a path/,
    /tiro plugin add gone@mk/,
    /not a plugin's id/,
    /true or false/,
  ];
  expect(warnings).toEqual(causes.map((cause) => expect.stringMatching(cause)));
});

test("a record of version 1 is read", async ({ w }) => {
  const record = '{"version":1,"folder":"copy-1","entry":{"name":"demo","skills":["./extra"]}}';
  const store = writeFiles(w, "~/.tiro/plugins/mk/demo", {
    "installed.json": record,
    "copy-1/extra/SKILL.md": "",
  });
  installAsCodex(w, DEMO);
  expect((await load(w)).plugins[0].skillFolders).toEqual([`${store}/copy-1/extra`]);
});

test("removing Codex's plugin turns it off, and leaves its home alone", async ({ w }) => {
  const root = installAsCodex(w, DEMO);
  expect((await request(w, "removePlugin", { plugin: "demo" })).keptPath).toBe(root);
  expect(await load(w)).toEqual({ plugins: [], warnings: [] });
  expect([w.read("~/.codex/config.toml"), w.exists(root)]).toEqual([ENABLED, true]);
});

test("requirements limit the marketplaces whose plugins load", async ({ w }) => {
  const source = writeMarketplace(w);
  await install(w, source);
  const rule = (path) =>
    `[marketplaces]\nrestrict_to_allowed_sources = true\nallowed_sources.a = { source = "local", path = "${path}" }`;
  const config = { systemFolder: w.path("~/etc") };
  w.write("~/etc/codex/requirements.toml", rule(source));
  expect((await load(w, config)).plugins).toHaveLength(1);
  w.write("~/etc/codex/requirements.toml", rule(w.cwd));
  expect(await load(w, config)).toEqual({
    plugins: [],
    warnings: [expect.stringContaining("does not allow")],
  });
});

test("the plugins of added marketplaces are recommended on request", async ({ w }) => {
  await install(
    w,
    writeMarketplace(
      w,
      ["demo", "other"].map((name) => ({ name, source: "./demo" })),
    ),
  );
  const { ask } = await openThread(w, { top: "features.recommended_plugins = true" });
  expect((await ask("go")).said("developer")).toContain("ID`: other@mk\n");
});
