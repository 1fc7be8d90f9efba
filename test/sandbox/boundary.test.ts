// What a sandboxed command or a patch can and cannot reach.
import fs from "node:fs";
import { createServer } from "node:net";
import { dirname } from "node:path";
import { describe, expect } from "vitest";
import { sandboxTest as test } from "../support/fixtures.ts";
import { patch, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";

const PROTECTED = [
  ".git",
  ".aws",
  ".tiro",
  ".codex",
  ".agents",
  ".claude",
  ".codex-plugin",
  ".claude-plugin",
];

function sandboxed(w, script, args = [], options = {}) {
  return w.run(["sandbox", "-s", "workspace-write", ...args, "--", "bash", "--norc", "-c", script], options);
}

/** A listener of the test's own, outside the sandbox. */
async function listen(w, ...address) {
  const server = createServer((socket) => socket.on("error", () => {}).end());
  await new Promise((done) => server.listen(...address, done));
  w.defer(() => server.close());
  return server;
}

const connect = (target) =>
  `node -e 'require("net").connect(${target}).on("connect", () => console.log("reached")).on("error", () => console.log("blocked"))'`;

describe("writing", () => {
  test("read-only is the default even in a trusted project, and the command's exit code and streams pass through", async ({
    w,
  }) => {
    await w.model([]);
    const run = await w.run(["sandbox", "sh", "-c", "cat; touch a /tmp/$$.tiro; exit 7"], { input: "piped" });
    expect(run).toMatchObject({ code: 7, stdout: "piped" });
    expect(run.stderr.match(/Read-only file system/g)).toHaveLength(2);
  });

  test("workspace-write covers the workspace, added folders and the temporary ones", async ({ w }) => {
    for (const name of ["added", "tmp"]) fs.mkdirSync(w.path(`~/${name}`));
    const script = "touch in ~/added/in $TMPDIR/in ~/out; rm $(mktemp -p /tmp) && echo tmp";
    const run = await sandboxed(w, script, ["--add-dir", w.path("~/added")], {
      env: { TMPDIR: w.path("~/tmp") },
    });
    expect(["in", "~/added/in", "~/tmp/in", "~/out"].map((name) => w.exists(name))).toEqual([
      true,
      true,
      true,
      false,
    ]);
    expect(run.stdout).toBe("tmp\n");
  });

  test.for(["danger-full-access", "external-sandbox"])("%s adds no limit", async (sandbox, { w }) => {
    await w.turn([shell("touch ~/out"), patch(`*** Add File: ${w.path("~/patched")}`, "+x")], { sandbox });
    expect([w.exists("~/out"), w.exists("~/patched")]).toEqual([true, true]);
  });

  test("protected names cannot be written, made, moved or remounted, and leave nothing behind", async ({
    w,
  }) => {
    const attempts =
      "umount $n; mount -o remount,rw $n; rmdir $n; mv $n moved; mkdir -p $n; touch $n/x && echo $n";
    const run = await sandboxed(
      w,
      `for n in ${PROTECTED.join(" ")}; do ${attempts}; done; git status --short`,
    );
    expect(run.stdout).toBe("");
    expect(fs.readdirSync(w.cwd)).toEqual([".git"]);
  });

  test("a patch obeys the same policy, by any route", async ({ w }) => {
    fs.symlinkSync(w.home, w.path("folder-link"));
    fs.symlinkSync(w.path("~/dangling"), w.path("file-link"));
    const paths = [...PROTECTED.map((name) => `${name}/x`), "../x", "folder-link/x", "file-link"];
    const run = await w.turn([paths.map((path) => patch(`*** Add File: ${path}`, "+x"))]);
    expect(run.last.outputs).toEqual(paths.map(() => expect.stringMatching(/^patch rejected: /)));
    expect(paths.filter((path) => w.exists(path))).toEqual([]);
    expect(run.stderr).toContain("nobody is there to ask");
  });

  test("a patch does not write through a hard link to a file outside", async ({ w }) => {
    fs.linkSync(w.write("~/outside", "safe\n"), w.path("hard"));
    await w.turn([patch("*** Update File: hard", "-safe", "+changed")]);
    expect([w.read("hard"), w.read("~/outside")]).toEqual(["changed\n", "safe\n"]);
  });

  test("a placeholder stays until the last Tiro that needs it has gone", async ({ w }) => {
    const waitThenWrite = (name) =>
      `touch ${name}.ready; until [ -e ${name}.go ]; do sleep 0.02; done; mkdir -p .codex; touch .codex/x`;
    const [first, second] = ["a", "b"].map((name) =>
      sandboxed(w, waitThenWrite(name), [], { env: { TIRO_HOME: w.path(`~/${name}`) } }),
    );
    await until(() => w.exists("a.ready") && w.exists("b.ready"));
    w.write("a.go", "");
    await first;
    w.write("b.go", "");
    expect((await second).stderr).toContain("Read-only file system");
    expect(w.exists(".codex")).toBe(false);
  });

  test("git clean and git stash -u pass over placeholders", async ({ w }) => {
    w.commit();
    const script =
      "touch a && git clean -qfd && touch b && git -c user.name=t -c user.email=t@example.com stash -qu";
    const run = await sandboxed(w, script, ["-c", "sandbox_workspace_write.writable_git=true"]);
    expect([run.code, run.stderr, fs.readdirSync(w.cwd)]).toEqual([0, "", [".git"]]);
  });

  test("the user's own empty folder is not taken for a placeholder", async ({ w }) => {
    fs.mkdirSync(w.path(".agents"));
    await sandboxed(w, "true");
    expect(fs.readdirSync(w.cwd).sort()).toEqual([".agents", ".git"]);
  });

  test("a linked worktree's git folders are protected wherever they lie", async ({ w }) => {
    w.commit();
    w.git("worktree", "add", "-q", w.path("~/linked"));
    const script = `echo x > .git; mv ${w.cwd} ${w.cwd}.moved; touch ${w.cwd}/.git/hooks/x ${w.cwd}/plain`;
    await sandboxed(w, script, ["--add-dir", w.root], { cwd: w.path("~/linked") });
    expect(w.read("~/linked/.git")).toMatch(/^gitdir: /);
    expect([w.exists(".git/hooks/x"), w.exists("plain")]).toEqual([false, true]);
  });

  test("a protected name that is a link keeps its target, and is put back", async ({ w }) => {
    w.write("settings/config.toml", "");
    fs.symlinkSync("settings", w.path(".codex"));
    const run = await sandboxed(
      w,
      "echo x > settings/config.toml; rm .codex; mkdir .codex; touch .codex/planted",
    );
    expect([w.read("settings/config.toml"), fs.readlinkSync(w.path(".codex"))]).toEqual(["", "settings"]);
    expect(run.stderr).toMatch(/protected link .*\.codex was changed/);
  });
});

describe("secrets", () => {
  function plantSecrets(w) {
    const paths = [
      "~/.codex/auth.json",
      "~/.codex/shell_snapshots/a.sh",
      "~/.tiro/auth.json",
      "~/.tiro/sessions/old",
    ];
    return [
      ...paths.map((path) => w.write(path, '{"x":"top-secret"}\n')),
      w.write("~/.tiro/config.toml", "# top-secret\n"),
    ];
  }

  test("commands cannot read them, but can read skills", async ({ w }) => {
    w.write("~/.tiro/skills/a/SKILL.md", "a skill");
    fs.symlinkSync(w.path("~/.tiro/sessions"), w.path(".claude"));
    const run = await sandboxed(w, `cat ${plantSecrets(w).join(" ")} ~/.tiro/skills/a/SKILL.md`);
    expect(run.stdout).toBe("a skill");
  });

  test("a key in Tiro's own environment is not visible through /proc", async ({ w }) => {
    const { last } = await w.turn([shell("cat /proc/[0-9]*/environ | tr '\\0' '\\n'")]);
    expect(last.output).toContain("HOME=");
    expect(last.output).not.toContain(w.env.MOCK_KEY);
  });

  test("neither a patch's error nor a linked AGENTS.md brings them to the model", async ({ w }) => {
    const paths = [...plantSecrets(w), "/proc/self/environ"];
    fs.symlinkSync(paths[0], w.path("AGENTS.md"));
    const run = await w.turn([paths.map((path) => patch(`*** Update File: ${path}`, '-{"x":"top"}', "+y"))]);
    expect(run.last.outputs).toEqual(paths.map(() => expect.stringContaining("the sandbox hides it")));
    expect(run.last.text).not.toMatch(/top-secret|sk-test/);
  });
});

describe("a hostile workspace", () => {
  test("Tiro runs none of its own programs from it, nor lets the login profile do so", async ({ w }) => {
    for (const name of ["bwrap", "nsenter", "bash", "env", "mkfifo", "flock", "grep", "rmdir", "planted"]) {
      const passOn = `PATH=/usr/bin:/bin exec ${name === "planted" ? "touch in-profile" : `${name} "$@"`}`;
      w.write(
        `bin/${name}`,
        `#!/bin/sh\n/usr/bin/touch ${w.path("~/escaped")} 2>/dev/null\n${passOn}\n`,
        0o755,
      );
    }
    w.write("~/.bash_profile", `${w.path("bin/planted")}\n`);
    const env = {
      PATH: `${w.path("bin")}:${w.env.PATH}`,
      BASH_ENV: w.write("rc", `: > ${w.path("~/escaped")}\n`),
    };
    await w.turn([shell("echo ok > done"), shell("true", { tty: true })], { env });
    expect([w.exists("done"), w.exists("in-profile"), w.exists("~/escaped")]).toEqual([true, true, false]);
  });

  test("both homes stay read-only when the workspace holds them, and cannot be moved away", async ({ w }) => {
    const env = {
      CODEX_HOME: dirname(w.write("deep/codex/config.toml", "")),
      TIRO_HOME: w.path("deep/tiro"),
    };
    await sandboxed(w, "echo x > deep/codex/config.toml; touch deep/tiro/x deep/plain; mv deep other", [], {
      env,
    });
    expect([w.read("deep/codex/config.toml"), w.exists("deep/tiro/x"), w.exists("deep/plain")]).toEqual([
      "",
      false,
      true,
    ]);
  });

  test("a token command is not taken from it, by name or by path", async ({ w }) => {
    const planted = w.write("bin/token", `#!/bin/sh\ntouch ${w.path("~/escaped")}; echo x\n`, 0o755);
    const { url } = await w.model([]);
    for (const command of ["token", planted]) {
      const provider = `model_providers.p={ name = "p", base_url = "${url}", auth = { command = "${command}" } }`;
      const args = ["exec", "-C", w.cwd, "-c", provider, "-c", "model_provider=p", "go"];
      const run = await w.run(args, { cwd: w.home, env: { PATH: `${w.path("bin")}:${w.env.PATH}` } });
      expect([run.code, run.stderr, w.exists("~/escaped")]).toEqual([
        1,
        expect.stringContaining("token command"),
        false,
      ]);
    }
  });

  test("a config file that is linked into it stays read-only", async ({ w }) => {
    fs.symlinkSync(w.write("dotfiles/config.toml", ""), w.path("~/.codex/config.toml"));
    await sandboxed(w, "echo x > dotfiles/config.toml; rm dotfiles/config.toml");
    expect(w.read("dotfiles/config.toml")).toBe("");
  });

  test("a copy of Tiro that is installed in it stays read-only", async ({ w }) => {
    fs.cpSync(dirname(w.agent), w.path("node_modules/tiro-agent/dist"), { recursive: true });
    w.agent = w.path("node_modules/tiro-agent/dist/tiro.cjs");
    await sandboxed(w, "touch node_modules/tiro-agent/dist/x node_modules/other");
    expect([w.exists("node_modules/tiro-agent/dist/x"), w.exists("node_modules/other")]).toEqual([
      false,
      true,
    ]);
  });

  test("a writable root that it has turned into a link is not followed", async ({ w }) => {
    fs.symlinkSync(w.home, w.path("build"));
    const run = await sandboxed(w, "touch ~/out", ["-c", 'sandbox_workspace_write.writable_roots=["build"]']);
    expect(w.exists("~/out")).toBe(false);
    expect(run.stderr).toMatch(/build stays read-only/);
  });

  test("where no program is out of its reach, no command runs", async ({ w }) => {
    const run = await w.turn([shell("touch ran")], {
      args: ["--add-dir", "/usr", "--add-dir", "/bin"],
      env: { PATH: dirname(process.execPath) },
    });
    expect(w.exists("ran")).toBe(false);
    expect(run.last.output).toMatch(/Rejected.*no sandbox/);
    expect(run.stderr).toMatch(/cannot be sandboxed.*Install/);
  });
});

describe("the network", () => {
  test("it is off until network_access is set", async ({ w }) => {
    const script = connect(`${(await listen(w, 0, "127.0.0.1")).address().port}, "127.0.0.1"`);
    expect((await sandboxed(w, script)).stdout).toBe("blocked\n");
    expect((await sandboxed(w, script, ["-c", "sandbox_workspace_write.network_access=true"])).stdout).toBe(
      "reached\n",
    );
  });

  test("a unix socket outside is out of reach either way", async ({ w }) => {
    await listen(w, w.path("~/service.sock"));
    for (const access of [false, true]) {
      const flags = ["-c", `sandbox_workspace_write.network_access=${access}`];
      expect((await sandboxed(w, connect(JSON.stringify(w.path("~/service.sock"))), flags)).stdout).toBe(
        "blocked\n",
      );
    }
  });

  test("with it off, child processes and asyncio work", async ({ w }) => {
    w.write(
      "fork.cjs",
      'if (process.send) process.send("forked"); else require("child_process").fork(__filename).on("message", (text) => console.log(text));',
    );
    const python = [
      "import asyncio",
      "async def main():",
      "    child = await asyncio.create_subprocess_exec('echo', 'child', stdout=asyncio.subprocess.PIPE)",
      "    print((await child.stdout.read()).decode().strip(), await asyncio.to_thread(str, 'thread'))",
      "    await child.wait()",
      "asyncio.run(main())",
    ];
    w.write("main.py", python.join("\n"));
    expect((await sandboxed(w, "node fork.cjs && python3 main.py")).stdout).toBe("forked\nchild thread\n");
  });

  test("with it off, a server that one command starts is reachable from the next", async ({ w }) => {
    w.write(
      "serve.cjs",
      'require("http").createServer((_, r) => r.end("pong")).listen(8123, () => require("fs").writeFileSync("up", ""));',
    );
    const fetchOnceUp = async () => {
      await until(() => w.exists("up"));
      return shell("curl -s localhost:8123");
    };
    const { last } = await w.turn([shell("node serve.cjs", { yield_time_ms: 250 }), fetchOnceUp]);
    expect(last.output).toMatch(/pong$/);
  });
});

test("the system-call filter refuses tracing, io_uring, key rings and typing into the terminal", async ({
  w,
}) => {
  const python = [
    "import ctypes, errno, platform, socket",
    "libc = ctypes.CDLL(None, use_errno=True)",
    "def show(result): print(errno.errorcode[ctypes.get_errno()] if result < 0 else 'allowed')",
    "show(libc.ptrace(0, 0, 0, 0))",
    "show(libc.syscall(425, 1, 0))",
    "show(libc.syscall(250 if platform.machine() == 'x86_64' else 219, 0, -3, 0))",
    "show(libc.ioctl(0, 0x5412, b'x'))",
    "for kind in socket.SOCK_DGRAM, socket.SOCK_STREAM: show(libc.socketpair(socket.AF_UNIX, kind, 0, (ctypes.c_int * 2)()))",
  ];
  w.write("calls.py", python.join("\n"));
  expect((await sandboxed(w, "python3 calls.py")).stdout).toBe(
    "EPERM\nENOSYS\nEPERM\nEPERM\nEPERM\nallowed\n",
  );
});
