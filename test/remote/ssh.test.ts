// Through the real ssh, to a real sshd on loopback that admits only the test's own key.
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import { afterAll, beforeAll, describe, expect } from "vitest";
import { call, patch, sessionIn, shell } from "../support/scripted-model.mjs";
import { until, World } from "../support/world.mjs";
import { environmentTable, isAlive, promptOf, SERVER, serverPid, sleeper, test } from "./support.ts";

const SSHD = "/usr/sbin/sshd";
const LONG = { yield_time_ms: 30000 };

async function freePort() {
  const server = createServer();
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  const { port } = server.address();
  await new Promise((done) => server.close(done));
  return port;
}

/** Gives the port, or nothing if another process has taken it meanwhile. */
async function startSshd(host) {
  const port = await freePort();
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${host.path("host")}`,
    `AuthorizedKeysFile ${host.path("user.pub")}`,
    `Banner ${host.write("banner", "Authorised use only.\n")}`,
    // The login must not read the real user's files.
    `SetEnv HOME=${host.home}`,
    "PermitUserRC no\nPidFile none\nStrictModes no\nUsePAM no\nAuthenticationMethods publickey\nAcceptEnv MOCK_*",
  ];
  const sshd = spawn(SSHD, ["-D", "-e", "-f", host.write("sshd_config", `${settings.join("\n")}\n`)]);
  host.defer(() => sshd.kill());
  let log = "";
  return new Promise((done, fail) => {
    sshd.stderr.on("data", (text) => {
      log += text;
      if (log.includes("Server listening")) done(port);
    });
    sshd.on("error", fail);
    sshd.on("close", () => (log.includes("already in use") ? done(undefined) : fail(new Error(log))));
  });
}

describe.skipIf(!existsSync(SSHD) && !process.env.CI)("over ssh", () => {
  let host;
  let port;

  beforeAll(async () => {
    host = new World();
    for (const key of ["host", "user", "stranger"])
      execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", host.path(key)]);
    // Started by root, sshd insists on this folder, which otherwise the service's own start makes.
    if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true, mode: 0o755 });
    while (!port) port = await startSshd(host);
    host.write("known_hosts", `[127.0.0.1]:${port} ${host.read("host.pub")}`);
  });
  afterAll(() => host.close());

  function overSsh(far, key = "user") {
    const options = [
      `UserKnownHostsFile=${host.path("known_hosts")}`,
      `IdentityFile=${host.path(key)}`,
      "IdentitiesOnly=yes",
      "SendEnv=MOCK_*",
    ].flatMap((option) => ["-o", option]);
    const login = `printf 'Welcome!\\n{"id":1}\\nno newline'; export HOME='${far.home}'; echo $$ > "$HOME/pid"`;
    const target = ["-p", String(port), `${userInfo().username}@127.0.0.1`];
    return environmentTable(
      ["ssh", "-F", "none", ...options, ...target, `${login}; exec ${SERVER}`],
      far.cwd,
    );
  }

  test("a turn works on the other machine, in its sandbox, and the key stays here", async ({ w, far }) => {
    far.write("AGENTS.md", "Far rules.");
    far.write("a.txt", "old\n");
    const script = [
      shell('echo "via $SSH_CONNECTION in $PWD with [$MOCK_KEY] [$MOCK_OTHER]"', LONG),
      patch("*** Update File: a.txt", "@@", "-old", "+new"),
      shell(`touch ${far.path("~/outside")}`, LONG),
      shell("read line; echo got-$line", { tty: true, yield_time_ms: 250 }),
      (request) => call("write_stdin", { session_id: sessionIn(request), chars: "this\n", ...LONG }),
    ];
    const options = { args: ["--environment", "box"], tables: overSsh(far), env: { MOCK_OTHER: "sent" } };
    const { last } = await w.turn(script, options);

    const [where, patched, denied, , typed] = last.outputs;
    expect(where).toMatch(new RegExp(`via 127.0.0.1 .* ${port} in ${far.cwd} with \\[\\] \\[sent\\]`));
    expect(patched).toContain("Success");
    expect(denied).toContain(`Sandbox: writing ${far.path("~/outside")} was denied`);
    expect(typed).toContain("got-this");
    expect([far.read("a.txt"), w.exists("a.txt"), far.exists("~/outside")]).toEqual(["new\n", false, false]);
    expect(promptOf(last)).toContain("Far rules.");
    expect(isAlive(serverPid(far))).toBe(false);
  });

  test("killing Tiro leaves nothing running there", async ({ w, far }) => {
    const { cmd, isRunning } = sleeper();
    await w.model([shell(`setsid ${cmd} & wait`, LONG)], { tables: overSsh(far) });
    const run = w.start(["exec", "--environment", "box", "-s", "danger-full-access", "go"]);
    await until(isRunning);
    run.child.kill("SIGKILL");
    await until(() => !isRunning() && !isAlive(serverPid(far)));
    expect((await run.done).code).toBe(null);
  });

  test("a refused login is reported in ssh's own words", async ({ w, far }) => {
    const model = await w.model([], { tables: overSsh(far, "stranger") });
    const { code, stderr } = await w.run(["exec", "--environment", "box", "go"]);
    expect(stderr).toMatch(/Cannot reach the environment "box" .*code 255.*Permission denied/);
    expect([code, model.requests.length, w.rollouts()]).toEqual([1, 0, []]);
  });
});
