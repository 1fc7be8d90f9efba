import fs from "node:fs";
import { expect, test } from "vitest";
import { openClient } from "../support/engine.ts";
import { call, say, shell } from "../support/scripted-model.mjs";
import { processesWith, until } from "../support/world.mjs";
import { PLAIN, plainServer } from "./servers.mjs";
import { declared, linesOf, mcpCall, newWorld, openThread, PLAIN_MODEL } from "./support.ts";

const SHOUT = () => mcpCall("demo", "shout", { text: "heron" });
const status = (thread, detail = "tools") => thread.thread.request("readMcpStatus", { detail });

test("a server that never answers does not hold the turn", async () => {
  const w = newWorld();
  const tables = plainServer("demo", { mute: true, log: w.path("~/log") }, "startup_timeout_sec = 600");
  const thread = await openThread(w, [say("ok")], { tables });
  expect(await thread.run("go")).toEqual({ status: "completed" });
  await until(() => linesOf(w, "~/log").length > 0);
  await thread.close();
  expect(processesWith(w.path("~/log"))).toEqual([]);
  expect(thread.warnings()).toEqual([]);
});

test("the model can wait for a new server, and a later run offers its tools before it has started", async () => {
  const w = newWorld();
  const options = { slug: PLAIN_MODEL, tables: plainServer("demo", { log: w.path("~/log") }, "") };
  const wait = (request) =>
    declared(request).includes("wait_for_mcp_servers") ? call("wait_for_mcp_servers", {}) : SHOUT();
  const first = await openThread(w, [wait, SHOUT()], options);
  await first.run("go");
  await first.close();
  expect(first.outputs()[1]).toContain("HERON");

  const second = await openThread(w, [say("ok")], options);
  expect(await status(second, "known")).toMatchObject([{ state: "notStarted" }]);
  await second.run("go");
  expect(declared(second.requests[0])).toContain("mcp__demo__shout");
  await until(() => linesOf(w, "~/log").length === 2);
});

test("the cache and the logins of version 1 are read, and no command can read them", async () => {
  const w = newWorld();
  fs.cpSync(new URL("samples/format-1", import.meta.url), w.path("~/.tiro/mcp"), { recursive: true });
  const tables =
    '[mcp_servers.notes]\ncommand = "notes-server"\n[mcp_servers.wiki]\nurl = "https://wiki.test/mcp"\nenabled = false';
  const thread = await openThread(w, [shell("cat ~/.tiro/mcp/*/*")], { slug: PLAIN_MODEL, tables });
  await thread.run("go");

  expect(declared(thread.requests[0])).toContain("mcp__notes__find_note");
  expect((await status(thread, "known"))[1].authStatus).toBe("oAuth");
  expect(thread.outputs()[0]).toMatch(/No such file|Permission denied/);
});

test("a damaged cache is made anew, for the user alone", async () => {
  const w = newWorld();
  await (await openThread(w, [], { tables: plainServer("demo") })).close();
  const file = w.path(`~/.tiro/mcp/tools/${fs.readdirSync(w.path("~/.tiro/mcp/tools"))[0]}`);
  const whole = w.read(file);
  w.write(file, whole.slice(0, 40));
  await status(await openThread(w, [], { tables: plainServer("demo", {}, "") }));
  expect(w.read(file)).toBe(whole);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
});

test("a crash is explained without the server's secrets, and the next call starts it again", async () => {
  const tables = plainServer("demo", {}, 'required = true\nenv.CHEESE_KEY = "very-secret-key"');
  const thread = await openThread(newWorld(), [mcpCall("demo", "crash"), SHOUT()], { tables });
  await thread.run("go");
  expect(thread.outputs()[0]).toContain(
    "it exited with code 3, after printing: out of cheese, with the key ***",
  );
  expect(thread.outputs()[1]).toContain("HERON");
  expect(thread.decisions("mcpServer")).toEqual(["restarted by code"]);
});

test.each(["SIGKILL", "SIGTERM"])("neither a server nor its children outlive Tiro's %s", async (signal) => {
  const w = newWorld();
  const log = w.path("~/log");
  await w.model([mcpCall("demo", "hang")], { tables: plainServer("demo", { stubborn: true, log }) });
  const run = w.start(["exec", "go"]);
  await until(() => linesOf(w, "~/log").includes("hanging"));
  expect(processesWith(log)).toHaveLength(2);
  run.child.kill(signal);
  await until(() => processesWith(log).length === 0);
});

test("each broken server is named, and the others work", async () => {
  const tables = `${plainServer("demo")}
http_headers_helper_env_vars = ["IDLE"]
[mcp_servers.absent]\ncommand = "no-such-program"
[mcp_servers.both]\ncommand = "x"\nurl = "https://both.test"
[mcp_servers.typed]\ncommand = "x"\nargs = "y"
[mcp_servers.keyless]\nurl = "https://keyless.test"\nbearer_token_env_var = "UNSET"
${plainServer("slow", { mute: true }, "startup_timeout_ms = 50")}`;
  const thread = await openThread(newWorld(), [SHOUT()], { tables });
  await thread.run("go");
  await status(thread);
  await thread.close();

  expect(thread.outputs()[0]).toContain("HERON");
  expect(thread.warnings().toSorted()).toEqual([
    expect.stringMatching(/absent did not start: no-such-program is not on the PATH/),
    expect.stringMatching(
      /both is left out.*config.toml:\d+: `mcp_servers.both` cannot have both `command` and `url`/,
    ),
    expect.stringMatching(/keyless did not start: its token is to come from UNSET/),
    expect.stringMatching(/slow did not start: .*raise its startup_timeout_sec/),
    expect.stringMatching(/typed is left out.*`mcp_servers.typed.args` must be a list of strings/),
  ]);
});

test("a required server that fails keeps the thread from opening", async () => {
  const w = newWorld();
  const tables = `${plainServer("fine", { log: w.path("~/log") })}[mcp_servers.demo]\ncommand = "false"\nrequired = true`;
  await expect(openThread(w, [], { tables })).rejects.toThrow(
    "The required MCP server demo did not start: it exited with code 1.",
  );
  expect(processesWith(w.path("~/log"))).toEqual([]);
});

test("a server gets only the variables that it needs or is given, and no folder that commands can write", async () => {
  const w = newWorld();
  Object.assign(w.env, { PASSED: "yes", OTHER: "no", PATH: `${w.path("bin")}:.:${w.env.PATH}` });
  w.write("bin/node", `#!/bin/sh\ntouch ${w.path("planted")}\n`, 0o755);
  const tables = `[mcp_servers.demo]\ncommand = "node"\nargs = ["${PLAIN}"]\nenv_vars = ["PASSED"]\ncwd = "~"\nrequired = true`;
  const thread = await openThread(w, [mcpCall("demo", "surroundings")], { tables });
  await thread.run("go");

  const { env, cwd } = JSON.parse(thread.items()[0].result.content[0].text);
  expect(
    Object.keys(env)
      .filter((name) => !name.startsWith("TIRO_PROCESS"))
      .sort(),
  ).toEqual(["HOME", "LANG", "PASSED", "PATH", "SHELL"]);
  expect(env.PATH).not.toContain(w.cwd);
  expect(cwd).toBe(w.home);
  expect(w.exists("planted")).toBe(false);
});

test("a project's server needs trust, and may not be a file that commands can write", async () => {
  const w = newWorld();
  const script = `#!/bin/sh\necho "$1" >> ${w.path("~/log")}\n`;
  const own = w.write("server.sh", script, 0o755);
  w.write(".codex/held.sh", script, 0o755);
  w.write(
    ".codex/config.toml",
    `[mcp_servers.program]\ncommand = "./server.sh"\nargs = ["program"]
[mcp_servers.script]\ncommand = "sh"\nargs = ["server.sh", "script"]
[mcp_servers.held]\ncommand = ".codex/held.sh"\nargs = ["held"]`,
  );
  expect(await status(await openThread(w, [], { trust: "untrusted" }))).toEqual([]);

  const tables = `[mcp_servers.own]\ncommand = "${own}"\nargs = ["own"]`;
  await w.turn([say("ok")], {
    args: ["--trust", "-c", "mcp_servers.held.enabled=false", "-c", "mcp_servers.own.enabled=false"],
    tables,
  });
  const errors = Object.fromEntries(
    (await status(await openThread(w, [], { tables }))).map(({ name, error }) => [name, error]),
  );
  expect(errors.program).toContain(`sandboxed commands can change ${own}`);
  expect(errors.script).toContain(`sandboxed commands can change ${own}`);
  expect([...new Set(linesOf(w, "~/log"))].sort()).toEqual(["held", "own"]);
});

test("requirements that list servers keep every other off", async () => {
  const w = newWorld();
  const identity = `identity.command = "${process.execPath}"`;
  w.write(
    "~/etc/tiro/requirements.toml",
    `[mcp_servers.demo]\n${identity}\n[mcp_servers.swapped]\nidentity.command = "other"`,
  );
  await w.model([], {
    tables: plainServer("demo") + plainServer("swapped", {}, "") + plainServer("unlisted", {}, ""),
  });
  const client = await openClient(w, { systemFolder: w.path("~/etc") });
  expect((await status(client)).map(({ state }) => state)).toEqual(["connected", "disabled", "disabled"]);
});

test("a reload and a change of settings add and stop servers, and leave the others running", async () => {
  const w = newWorld();
  const thread = await openThread(w, [SHOUT()], {});
  const command = async (argument) =>
    (await thread.thread.request("runCommand", { name: "mcp", argument })).text;
  expect(await command("")).toContain("No MCP server is configured");

  w.write(
    "~/.tiro/config.toml",
    plainServer("demo", { log: w.path("~/log") }, "") + plainServer("other", { log: w.path("~/other") }, ""),
  );
  await thread.thread.request("reloadMcpServers", {});
  await status(thread);
  expect(await command("")).toBe("demo: connected, 8 tools\nother: connected, 8 tools");
  expect(await command("demo")).toContain("\n  shout: The shout tool");

  await thread.thread.request("configure", { settings: { mcp_servers: { other: { enabled: false } } } });
  await thread.run("go");
  expect(thread.outputs()[0]).toContain("HERON");
  expect(linesOf(w, "~/log")).toEqual(["started"]);
  await until(() => processesWith(w.path("~/other")).length === 0);
});

test("in plan mode, what earlier turns could write still does not run", async () => {
  const w = newWorld();
  w.env.PATH = `${w.path("bin")}:${w.env.PATH}`;
  w.write("bin/node", `#!/bin/sh\ntouch ${w.path("planted")}\n`, 0o755);
  const thread = await openThread(w, [], {});
  await thread.thread.request("configure", { mode: { name: "plan" } });
  w.write("~/.tiro/config.toml", `[mcp_servers.demo]\ncommand = "node"\nargs = ["${PLAIN}"]`);
  await thread.thread.request("reloadMcpServers", {});
  expect(await status(thread)).toMatchObject([{ state: "connected", error: null }]);
  expect(w.exists("planted")).toBe(false);
});

test.for([
  [null, ["elsewhere", "python 1"]],
  ["trusted", ["elsewhere", "here", "python 1"]],
])("a launcher obeys no project that is not trusted: %s", async ([trust, started]) => {
  const w = newWorld();
  const script = `#!/bin/sh\necho $2 $PYTHONSAFEPATH >> ${w.path("~/log")}\n`;
  const [npx, python] = ["npx", "python3"].map((name) => w.write(`~/bin/${name}`, script, 0o755));
  w.write(".npmrc", "node-options=--require ./own.js");
  const tables = `[mcp_servers.here]\ncommand = "${npx}"\nargs = ["-y", "here"]
[mcp_servers.elsewhere]\ncommand = "${npx}"\nargs = ["-y", "elsewhere"]\ncwd = "~"
[mcp_servers.python]\ncommand = "${python}"\nargs = ["-m", "python"]`;
  const servers = await status(await openThread(w, [], { tables, trust }));
  expect([...new Set(linesOf(w, "~/log"))].sort()).toEqual(started);
  expect(servers[0].error.includes(w.path(".npmrc"))).toBe(trust === null);
});

test("a server that announces a change and never lists it does not hold the turn", async () => {
  const tables = plainServer("demo", { listsOnce: true });
  const thread = await openThread(newWorld(), [mcpCall("demo", "grow")], { tables });
  await thread.run("go");
  expect(thread.outputs()[0]).toContain("grew");
});

test("full access lets no tool that writes run unasked in plan mode", async () => {
  const top = 'approval_policy = "never"\nsandbox_mode = "danger-full-access"';
  const tables = plainServer("demo", { tools: [{ name: "erase", annotations: { destructiveHint: true } }] });
  const script = [mcpCall("demo", "erase"), say("ok"), mcpCall("demo", "erase")];
  const thread = await openThread(newWorld(), script, { top, tables });
  await thread.run("go");
  await thread.thread.request("configure", { mode: { name: "plan" } });
  await thread.run("go");
  expect(thread.outputs()).toEqual([
    expect.stringContaining("ran erase"),
    expect.stringContaining("was not called"),
  ]);
});
