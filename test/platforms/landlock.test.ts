// Linux with no bubblewrap, or with one that cannot start.
import fs from "node:fs";
import { describe, expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { until } from "../support/world.mjs";
import { connect, folderInTmp, landlockVersion, listen, loopbackPolicy, openMachine } from "./machine.ts";

const withoutBubblewrap = (w) => openMachine(w, { bwrap: undefined });

describe.skipIf(landlockVersion < 3)("Landlock alone", () => {
  test("says that it is weaker, how, and what to install", async ({ w }) => {
    expect(await withoutBubblewrap(w).shortfall()).toEqual({
      level: "weaker",
      detail: expect.stringMatching(/\.git.* stay writable.*bwrap was not found.*Install.*bubblewrap/),
    });
  });

  test("stands in for a bubblewrap that cannot make namespaces", async ({ w }) => {
    const bwrap = w.write(
      "~/bwrap",
      "#!/bin/sh\necho 'bwrap: setting up uid map: denied' >&2; exit 1\n",
      0o755,
    );
    const { sandbox, obstacle } = await openMachine(w, { bwrap }).probe();
    expect([sandbox.name, obstacle.cause]).toEqual(["Landlock", expect.stringContaining("uid map")]);
  });

  test("lets a command write in the workspace and /tmp, and nowhere else", async ({ w }) => {
    const shared = folderInTmp(w);
    w.write("~/kept", "safe");
    const attempts = `touch ~/out; mv ~/kept .; ln ~/kept hard; echo x >> hard; perl -e 'truncate "$ENV{HOME}/kept", 0'`;
    const output = await withoutBubblewrap(w).run(
      `touch in ${shared}/in; cat ~/kept; { ${attempts}; } 2>/dev/null`,
    );
    expect(output).toBe("safe");
    expect([w.exists("in"), w.exists(`${shared}/in`), w.exists("~/out"), w.read("~/kept")]).toEqual([
      true,
      true,
      false,
      "safe",
    ]);
  });

  test("keeps Tiro's home and stored credentials unreadable and unwritable", async ({ w }) => {
    const secrets = ["~/.codex/auth.json", "~/.tiro/auth.json", "~/.tiro/sessions/old"].map((name) =>
      w.write(name, "secret"),
    );
    fs.symlinkSync(secrets[0], w.path("~/link"));
    w.write("~/.tiro/skills/a/SKILL.md", "a skill, ");
    w.write("~/.codex/AGENTS.md", "instructions");
    const writes = `tee ${secrets.join(" ")} ~/.tiro/config.toml ~/.tiro/skills/a/SKILL.md </dev/null`;
    const reads = `cat ${secrets.join(" ")} ~/link /proc/${process.pid}/environ ~/.tiro/skills/a/SKILL.md ~/.codex/AGENTS.md`;
    expect(await withoutBubblewrap(w).run(`exec 2>/dev/null; ${writes}; ${reads}`)).toBe(
      "a skill, instructions",
    );
    expect([...secrets.map((path) => w.read(path)), w.exists("~/.tiro/config.toml")]).toEqual([
      "secret",
      "secret",
      "secret",
      false,
    ]);
  });

  test("runs nothing when the user denies reads, or a secret lies in a writable folder", async ({ w }) => {
    const machine = withoutBubblewrap(w);
    await expect(machine.run("touch ran", { hasDeniedReads: true })).rejects.toThrow(/denied reads/);
    w.env.TIRO_HOME = w.path("tiro-home");
    expect((await withoutBubblewrap(w).shortfall()).level).toBe("none");
    await expect(withoutBubblewrap(w).run("touch ran")).rejects.toThrow(/cannot hide .*tiro-home/);
    expect(w.exists("ran")).toBe(false);
  });

  test("does not follow a writable root that has become a link", async ({ w }) => {
    const machine = withoutBubblewrap(w);
    fs.symlinkSync(w.home, w.path("build"));
    await machine.run("touch ~/out", {
      rules: [...machine.usual.rules, { path: w.path("build"), access: "write" }],
    });
    expect(w.exists("~/out")).toBe(false);
  });

  test("lets no connection out unless the network is open", async ({ w }) => {
    const host = "127.0.0.1";
    const script = connect({ host, port: (await listen(w, { host, port: 0 })).address().port });
    const { run } = withoutBubblewrap(w);
    const outputs = ["off", "proxy", "open"].map((network) =>
      run(script, { network, proxy: loopbackPolicy() }),
    );
    expect(await Promise.all(outputs)).toEqual(["blocked\n", "blocked\n", "reached\n"]);
  });

  test("leaves a command its streams and devices, the filter, and no capabilities", async ({ w }) => {
    const script =
      "echo a >/dev/stderr; head -c1 /dev/urandom >/dev/null; grep -E '^(CapPrm|Seccomp):' /proc/self/status";
    expect(await withoutBubblewrap(w).run(script)).toMatch(/^a\nCapPrm:\t0+\nSeccomp:\t2\n$/);
  });

  test.skipIf(landlockVersion < 6)("keeps signals in", async ({ w }) => {
    expect(await withoutBubblewrap(w).run(`kill -0 ${process.pid}`)).toMatch(/not permitted/);
  });

  test("gives a command a terminal in which Ctrl-C reaches it", async ({ w }) => {
    const script =
      "trap 'echo caught >/dev/tty; exit 3' INT; echo ready >/dev/stdout; while :; do sleep 0.05; done";
    const running = await withoutBubblewrap(w).start(script, { type: "terminal" });
    await until(() => running.output.includes("ready"));
    running.write("\x03");
    expect([(await running.exited).code, running.output]).toEqual([3, expect.stringContaining("caught")]);
  });
});

test("with neither bubblewrap nor Perl, no command runs", async ({ w }) => {
  const machine = openMachine(w, { bwrap: undefined, perl: undefined });
  expect((await machine.shortfall()).level).toBe("none");
  await expect(machine.run("true")).rejects.toThrow(/not run, because bwrap was not found.*Install/);
});
