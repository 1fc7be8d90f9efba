// The proxy's way into the sandbox, and the parts of bubblewrap's command line that a machine may lack.
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { describe, expect } from "vitest";
import { realPath } from "../../src/base/paths.ts";
import { settleRules } from "../../src/sandbox/confinement.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { until } from "../support/world.mjs";
import { connect, landlockVersion, loopbackPolicy, openMachine } from "./machine.ts";

async function serveHello(w) {
  const server = createServer((_, response) => response.end("hello\n")).listen(0, "127.0.0.1");
  await once(server, "listening");
  w.defer(() => server.close());
  return server.address().port;
}

describe("the proxy", () => {
  test("is the only way out, and each command's rulings are its own", async ({ w }) => {
    const port = await serveHello(w);
    const { run } = openMachine(w);
    const [fetching, dialling] = [[], []];
    const outputs = await Promise.all([
      run(`curl -sS 127.0.0.1:${port}`, { network: "proxy", proxy: loopbackPolicy(fetching) }),
      run(connect({ host: "127.0.0.1", port }), { network: "proxy", proxy: loopbackPolicy(dialling) }),
    ]);
    expect(outputs).toEqual(["hello\n", "blocked\n"]);
    expect([fetching, dialling]).toMatchObject([[{ port, isAllowed: true }], []]);
  });

  test("stops serving when its command ends", async ({ w }) => {
    const port = await serveHello(w);
    const { run } = openMachine(w);
    const url = await run("printf $http_proxy", { network: "proxy", proxy: loopbackPolicy() });
    expect(url).toMatch(/^http:/);
    expect(await run(`curl -s -x ${url} 127.0.0.1:${port} || echo refused`, { network: "proxy" })).toBe(
      "refused\n",
    );
  });

  test("is closed when its command fails to start", async ({ w }) => {
    const port = await serveHello(w);
    const { run } = openMachine(w);
    await expect(
      run(`: ${"x".repeat(200_000)}`, { network: "proxy", proxy: loopbackPolicy() }),
    ).rejects.toThrow(/longer/);
    const everyPort = "for hex in $(awk '$4 == \"0A\" { print substr($2, 10) }' /proc/net/tcp)";
    const script = `${everyPort}; do curl -s -x 127.0.0.1:$((16#$hex)) 127.0.0.1:${port} || echo refused; done | sort -u`;
    expect(await run(script, { network: "proxy" })).toBe("refused\n");
  });
});

test.for([
  ["is missing", undefined],
  ["fails", "/bin/false"],
])("when nsenter %s, an allow list leaves the network off, and Tiro says so", async ([, nsenter], { w }) => {
  const port = await serveHello(w);
  const machine = openMachine(w, { nsenter });
  expect(await machine.shortfall()).toBeUndefined();
  expect(await machine.shortfall({ network: "proxy" })).toMatchObject({
    level: "weaker",
    detail: expect.stringContaining("nsenter"),
  });
  const script = `echo "[$http_proxy]"; ${connect({ host: "127.0.0.1", port })}`;
  expect(await machine.run(script, { network: "proxy", proxy: loopbackPolicy() })).toBe("[]\nblocked\n");
});

test.for([
  ["Perl", {}],
  ["env", { perl: undefined }],
])("through %s, Ctrl-C reaches the command and not the sandbox", async ([, programs], { w }) => {
  const script = "trap 'exit 3' INT; echo ready; while :; do sleep 0.05; done";
  const running = await openMachine(w, programs).start(script, { type: "terminal" });
  await until(() => running.output.includes("ready"));
  running.write("\x03");
  expect((await running.exited).code).toBe(3);
});

test("a denied glob hides what matches when the command starts", async ({ w }) => {
  const { run } = openMachine(w);
  w.write("deep/a.env", "secret");
  w.write("deep/a.txt", "plain");
  expect(await run("cat deep/* 2>/dev/null", { deniedGlobs: [`${w.cwd}/**/*.env`] })).toBe("plain");
});

test.for([
  ["shown", "read"],
  ["hidden", "deny"],
])(
  "with the root denied and Perl %s, a command runs and sees only what is granted",
  async ([, access], { w }) => {
    const system = ["/usr", "/bin", "/lib", "/lib64"].map((path) => ({
      path: realPath(path),
      access: "read",
    }));
    const rules = settleRules([
      ...system,
      { path: "/", access: "deny" },
      { path: "/usr/bin/perl", access },
      { path: w.cwd, access: "write" },
    ]);
    const script = `touch in; cat in ${w.write("~/outside", "secret")} 2>/dev/null; ls in`;
    expect(await openMachine(w).run(script, { rules })).toBe("in\n");
  },
);

const hasUnshare = spawnSync("unshare", ["-rm", "true"]).status === 0;

describe.skipIf(!hasUnshare)("in a namespace of the test's own", () => {
  function sandboxedAfter(w, preparation, script) {
    const tiro = [w.agent, "sandbox", "-s", "workspace-write", "--", "bash", "--norc", "-c", script];
    const args = ["-rm", "sh", "-c", `${preparation} && exec "$@"`, "sh", ...tiro];
    return execFileSync("unshare", args, { cwd: w.cwd, env: w.env, encoding: "utf8", stdio: "pipe" });
  }

  test("where /proc is partly masked, the sandbox holds and Tiro's own variables stay hidden", ({ w }) => {
    const peek = `for pid in $(pgrep -f '^node .*${w.root.slice(-6)}'); do cat /proc/$pid/environ || echo hidden; done`;
    const output = sandboxedAfter(w, "mount --bind /dev/null /proc/uptime", `touch in .git/x ~/out; ${peek}`);
    expect(output).toBe("hidden\n");
    expect(["in", ".git/x", "~/out"].map((name) => w.exists(name))).toEqual([true, false, false]);
  });

  test.skipIf(landlockVersion < 3)("where user namespaces are off, Landlock takes over", ({ w }) => {
    sandboxedAfter(w, "echo 0 > /proc/sys/user/max_user_namespaces", "touch in .git/x ~/out; true");
    expect(["in", ".git/x", "~/out"].map((name) => w.exists(name))).toEqual([true, true, false]);
  });
});

describe.skipIf(process.getuid() !== 0)("root in another user's workspace", () => {
  test.for([
    ["bubblewrap", {}],
    ["Landlock alone", { bwrap: undefined }],
  ])("writes there and nowhere else, under %s", async ([, programs], { w, skip }) => {
    if ("bwrap" in programs && landlockVersion < 3) skip();
    fs.chownSync(w.cwd, 12_345, 12_345);
    await openMachine(w, programs).run("touch in ~/out");
    expect([w.exists("in"), w.exists("~/out")]).toEqual([true, false]);
  });

  test("reaches the proxy", async ({ w }) => {
    fs.chownSync(w.cwd, 12_345, 12_345);
    const script = `curl -sS 127.0.0.1:${await serveHello(w)}`;
    expect(await openMachine(w).run(script, { network: "proxy", proxy: loopbackPolicy() })).toBe("hello\n");
  });
});
