import { expect } from "vitest";
import { readServers } from "../../src/features/mcp/settings.ts";
import { install, load, writeMarketplace } from "../plugins/support.ts";
import { engineOf } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";

const PLUGIN = {
  ".mcp.json": { lint: { command: "lint", args: ["--stdio", "v2"] } },
  ".app.json": { apps: { mail: { id: "connector_1", url: "https://mail.test/mcp" } } },
};
const OWN = `[mcp_servers.own]\nurl = "https://own.test/mcp"\n[mcp_servers.mail.tools.send]\napproval_mode = "approve"`;
const LINT = '[plugins."demo@mk".mcp_servers.lint.identity]\ncommand';
const withArguments = (...matchers) => `${LINT} = { executable = "lint", args = [${matchers}] }`;
const [EXACT, REGEX] = [
  '{ match = "exact", value = "--stdio" }',
  '{ match = "regex", expression = "v[0-9]" }',
];

async function serversUnder(w, requirements, own = OWN) {
  await install(w, writeMarketplace(w, undefined, PLUGIN));
  w.write("~/.codex/config.toml", own);
  w.write("~/etc/codex/requirements.toml", requirements);
  const options = { systemFolder: w.path("~/etc") };
  const config = engineOf(w).readConfig({ cwd: w.cwd, ...options });
  expect(config.warnings).toEqual([]);
  return readServers(config, (await load(w, options)).plugins).servers;
}

test.for([
  ['[plugins."other@mk"]', "lint mail own"],
  ['[plugins."other@mk".mcp_servers]', "own"],
  [`${LINT} = "lint"`, "lint own"],
  [`${LINT} = "lint"\n[mcp_servers]`, "lint"],
  [withArguments(EXACT, REGEX), "lint own"],
  [withArguments(EXACT), "own"],
  [withArguments(EXACT, REGEX.replace("v[0-9]", "v")), "own"],
  [withArguments(EXACT, REGEX.replace("v[0-9]", "v)|(x")), "own"],
  ['mcp_servers.own.identity.url = { match = "prefix", value = "https://own.test/" }', "own"],
  ["apps.connector_1.enabled = false", "lint own"],
  ["apps.mail.enabled = false\napps.own.enabled = false", "lint own"],
  ["features.apps = false", "lint own"],
])("under %j these run: %s", async ([requirements, names], { w }) => {
  const enabled = (await serversUnder(w, requirements)).filter(({ isEnabled }) => isEnabled);
  expect(enabled.map(({ name }) => name).sort()).toEqual(names.split(" "));
});

test("an app's required approval mode lies over the user's", async ({ w }) => {
  const servers = await serversUnder(w, 'apps.connector_1.tools.send.approval_mode = "prompt"');
  expect(servers.find(({ name }) => name === "mail").values.tools.send).toEqual({ approval_mode: "prompt" });
});

test("a server that is listed by its url cannot start a helper", async ({ w }) => {
  const url = 'url = "https://own.test/mcp"';
  const own = `[mcp_servers.own]\n${url}\nhttp_headers_helper = "true"`;
  const servers = await serversUnder(w, `mcp_servers.own.identity.${url}`, own);
  expect(servers.find(({ name }) => name === "own").disabledReason).toContain(
    "cannot have an http_headers_helper",
  );
});
