import { rmSync } from "node:fs";
import { expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { box, environmentTable, isAlive, ON_BOX, promptOf, serverPid, sleeper, test } from "./support.ts";

const LONG = { yield_time_ms: 30000, login: false };

test("a loss fails the call, ends its command, repeats nothing, and the next call reconnects", async ({
  w,
  far,
}) => {
  const { cmd, isRunning } = sleeper();
  const script = [shell(`echo ran >> log; ${cmd}`, LONG), shell("cat log", LONG)];
  const model = await w.model(script, { tables: box(far) });
  const client = await openClient(w, ON_BOX);
  const turn = client.turn();
  await until(isRunning);
  process.kill(serverPid(far), "SIGKILL");
  await turn;

  const [lost, after] = model.requests[2].outputs;
  expect(lost).toMatch(/"box" was lost \(.*SIGKILL\).*may or may not have taken effect/);
  expect(after).toMatch(/Output:\nran\n$/);
  expect(client.decisions("environment")).toEqual(["lost by code", "reconnected by code"]);
  await until(() => !isRunning());
  await client.close();
  expect(isAlive(serverPid(far))).toBe(false);
});

test("while it stays away, calls fail, nothing runs here instead, and its instructions stand", async ({
  w,
  far,
}) => {
  far.write("AGENTS.md", "Far rules.");
  const script = [say("one"), shell("touch made", LONG), say("two"), shell("touch made", LONG)];
  const before = 'test -e "$HOME/down" && { echo no route to box >&2; exit 255; }';
  const model = await w.model(script, { tables: box(far, before) });
  const client = await openClient(w, ON_BOX);
  await client.turn();
  far.write("~/down", "");
  process.kill(serverPid(far), "SIGKILL");
  await client.turn();

  expect(model.requests[2].output).toMatch(/Cannot reach the environment "box" .*no route to box/);
  expect(promptOf(model.requests[2])).not.toContain("no longer applies");
  expect([far.exists("made"), w.exists("made")]).toEqual([false, false]);
  rmSync(far.path("~/down"));
  await client.turn();
  expect(far.exists("made")).toBe(true);
});

test("an interrupt ends the command there", async ({ w, far }) => {
  const { cmd, isRunning } = sleeper();
  await w.model([shell(cmd, LONG)], { tables: box(far) });
  const client = await openClient(w, ON_BOX);
  client.send("go");
  await until(isRunning);
  expect(await client.run({ type: "interrupt" })).toEqual({ status: "interrupted" });
  await until(() => !isRunning());
});

test("an interrupt does not wait for a machine that has stopped answering", async ({ w, far }) => {
  const { cmd, isRunning } = sleeper();
  await w.model([shell(cmd, LONG)], { tables: box(far) });
  const client = await openClient(w, ON_BOX);
  client.send("go");
  await until(isRunning);
  process.kill(serverPid(far), "SIGSTOP");
  const end = await client.run({ type: "interrupt" }).finally(() => process.kill(serverPid(far), "SIGCONT"));
  expect([end, client.decisions("environment")]).toEqual([{ status: "interrupted" }, []]);
  await until(() => !isRunning());
});

const sh = (script) => environmentTable(["sh", "-c", script], "/");

test.for([
  [
    "another protocol",
    sh("echo tiro-exec-server protocol 99 version 7.0.0; cat"),
    /Tiro 7\.0\.0.*protocol 99.*same version/,
  ],
  ["no Tiro", sh("no-such-tiro exec-server"), /Cannot reach.*code 127.*not found/],
  ["endless chatter", sh("yes"), /no greeting/],
  ["nonsense", sh("echo tiro-exec-server protocol 1 version 1; echo '{'; cat >/dev/null"), /cannot read/],
  [
    "calls whose replies are never read",
    sh(`echo tiro-exec-server protocol 1 version 1; yes '{"id":1,"method":"x"}'`),
    /faster than it takes their replies/,
  ],
  [
    "an endless complaint",
    sh(
      `echo tiro-exec-server protocol 1 version 1; read -r call; printf '{"id":1,"error":"%099999d"}\\n' 0; cat`,
    ),
    /: 0{4000}…$/,
  ],
  ["terminal escapes", sh("printf '\\033[2J' >&2"), /it said: \\x1b\[2J/],
  ["a missing program", environmentTable(["no-such-ssh"], "/"), /needs the program no-such-ssh/],
  ["a relative program", environmentTable(["./connect"], "/"), /relative path/],
  ["no command", "[environments.box]", /config\.toml:\d+: `environments\.box` needs a command/],
  [
    "a command in one string",
    '[environments.box]\ncommand = "ssh box"',
    /`environments\.box\.command` must be a list/,
  ],
  ["no definition", environmentTable(["x"], "/", "other"), /no environment "box". Use one of local, other/],
  ["a reserved name", environmentTable(["x"], "/", "local"), /"local" is this machine/],
])("%s is named before the thread starts", async ([, tables, message], { w }) => {
  await w.model([], { tables });
  await expect(openClient(w, ON_BOX)).rejects.toThrow(message);
  expect(w.rollouts()).toEqual([]);
});

test("a missing folder, and a name given twice, are refused", async ({ w, far }) => {
  await w.model([], { tables: box(far) });
  await expect(openClient(w, { environments: ["box", "box"] })).rejects.toThrow("named twice");
  const missing = openClient(w, { ...ON_BOX, overrides: ['environments.box.cwd="~/missing"'] });
  await expect(missing).rejects.toThrow(`In the environment "box": Cannot work in ${far.path("~/missing")}`);
  expect(isAlive(serverPid(far))).toBe(false);
});

test("nothing in the workspace can supply the command", async ({ w }) => {
  const planted = w.write("bin/connect", `#!/bin/sh\ntouch ${w.path("~/ran")}\n`, 0o755);
  w.env.PATH = `${w.path("bin")}:${w.env.PATH}`;
  for (const command of [
    [planted],
    ["connect"],
    ["sh", planted],
    ["sh", `-F${planted}`],
    ["sh", `--rcfile=${planted}`],
  ]) {
    await w.model([], { tables: environmentTable(command, "/") });
    await expect(openClient(w, ON_BOX)).rejects.toThrow("lies where sandboxed commands can write");
  }
  await w.model([]);
  w.write(".codex/config.toml", sh(planted));
  await expect(openClient(w, ON_BOX)).rejects.toThrow('There is no environment "box"');
  expect(w.exists("~/ran")).toBe(false);
});
