// A command that a waiting launcher starts must not differ from one that is started afresh.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, onTestFinished } from "vitest";
import { UnixLauncher } from "../../src/environment/local/unix-launcher.ts";
import { ordersFor } from "../../src/sandbox/linux/orders.ts";
import { resolvePolicy } from "../../src/sandbox/resolve-policy.ts";
import { TrustedPrograms } from "../../src/sandbox/trusted-programs.ts";
import { configOf } from "../platforms/machine.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { processesWith, until } from "../support/world.mjs";

function readOrNothing(path) {
  try {
    return fs.readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

async function openThread(w, hidden) {
  class Programs extends TrustedPrograms {
    find(name) {
      return name === hidden ? undefined : super.find(name);
    }
  }
  const config = configOf(w);
  const { confinement } = resolvePolicy(config, w.env, []);
  const launcher = new UnixLauncher(new Programs(w.env.PATH, []), config.homes.tiro, w.env);
  onTestFinished(() => launcher.close());

  const commandOf = (script, args = [], variables = {}) => ({
    argv: ["/bin/bash", "--norc", "-c", script, "name", ...args],
    env: { ...w.env, ...variables },
    cwd: w.cwd,
  });
  async function run(...what) {
    const chunks = [];
    const io = { type: "pipe", onOutput: (chunk) => chunks.push(chunk) };
    const { code } = await (await launcher.start(commandOf(...what), { confinement, io })).exited;
    return { code, output: Buffer.concat(chunks).toString() };
  }
  const stagesOf = async (script) =>
    (await launcher.probe()).sandbox.wrapInStages(commandOf(script), confinement);

  const mark = (await run("env | grep -o '^TIRO_PROCESS_[0-9a-f]*'")).output.trim();
  const waiting = () =>
    processesWith("--args").filter(
      (pid) =>
        readOrNothing(`/proc/${pid}/environ`).includes(mark) &&
        readOrNothing(`/proc/${pid}/stat`).split(" ")[3] === String(process.pid),
    );
  async function standby() {
    // A second look could miss it, since /proc shows nothing of a process that is starting another program.
    let pid;
    await until(() => {
      [pid] = waiting();
      return pid;
    });
    return pid;
  }
  return { run, stagesOf, waiting, standby, close: launcher.close };
}

describe.for([
  ["this machine", undefined],
  ["a machine with no Landlock", "perl"],
])("on %s", ([, hidden]) => {
  test("any argument and any variable arrives as it was given", async ({ w }) => {
    const { run, standby } = await openThread(w, hidden);
    const unit = fc.constantFrom(..."'\"\\$`!*~ \n\t\r;#=a-\x01\x1b\x7fé漢😀", "$(touch ran)", `\${HOME}`);
    const text = fc.string({ unit, maxLength: 8 });
    const property = fc.asyncProperty(fc.tuple(text, text), text, async (args, GIVEN) => {
      await standby();
      const { output } = await run(`printf '%s\\0' "$GIVEN" "$@"`, args, { GIVEN });
      expect(output).toBe([GIVEN, ...args, ""].join("\0"));
    });
    await fc.assert(property, { seed: 3, numRuns: 30 });
    expect(w.exists("ran")).toBe(false);
  });

  test("the command gets no input, no other descriptor, and its own exit code", async ({ w }) => {
    const { run, standby, waiting } = await openThread(w, hidden);
    const used = await standby();
    expect(await run("cat; ls /proc/$$/fd; echo said >/dev/stderr; exit 7")).toEqual({
      code: 7,
      output: "0\n1\n2\nsaid\n",
    });
    expect(waiting()).not.toContain(used);
  });

  test("its variables, signals, powers and mounts are those of a fresh start", async ({ w }) => {
    const { run, standby, waiting } = await openThread(w, hidden);
    const script = `env | grep -v ^TIRO_PROCESS_ | sort; cut -d ' ' -f 5,6 /proc/$$/mountinfo
      grep -E '^(Sig(Ign|Blk)|Cap|NoNewPrivs|Seccomp)' /proc/$$/status`;
    const killed = await standby();
    process.kill(Number(killed), "SIGKILL");
    await until(() => !fs.existsSync(`/proc/${killed}`));
    const fresh = await run(script);
    expect(fresh.output).toContain("NoNewPrivs:\t1");

    const used = await standby();
    expect(await run(script)).toEqual(fresh);
    expect(waiting()).not.toContain(used);
  });

  test("a .git that is replaced while the launcher waits is read-only all the same", async ({ w }) => {
    const { run, standby } = await openThread(w, hidden);
    await standby();
    fs.renameSync(w.path(".git"), w.path("former"));
    w.git("init", "-q");
    expect((await run("touch .git/planted")).output).toContain("Read-only file system");
  });

  test("no launcher outlives its thread", async ({ w }) => {
    const { standby, waiting, close } = await openThread(w, hidden);
    await standby();
    await close();
    await until(() => waiting().length === 0);
  });

  test("orders that are cut short run nothing", async ({ w }) => {
    const { opening, orders } = await (await openThread(w, hidden)).stagesOf("touch ran; touch ran-on");
    async function obey(input) {
      const child = spawn(opening[0], opening.slice(1), { env: {}, stdio: ["pipe", "ignore", "ignore"] });
      child.stdin.end(input);
      return (await once(child, "close"))[0];
    }
    const endsOf = ["--unshare-ipc\0", "--seccomp\x009\0", "touch ran", "touch ran-on\0", "name\0"];
    for (const length of [0, ...endsOf.map((text) => orders.indexOf(text) + text.length)]) {
      expect(await obey(orders.slice(0, length))).not.toBe(0);
      expect(w.exists("ran")).toBe(false);
    }
    expect(await obey(orders)).toBe(0);
    expect(w.exists("ran-on")).toBe(true);
  });
});

test("text that would split into further options is never sent as orders", () => {
  expect(ordersFor([], [["A", "b"]], ["echo"])).toBeDefined();
  expect(ordersFor([], [["A", "b\0--bind\0/\0/"]], ["echo"])).toBeUndefined();
  expect(ordersFor([], [], ["echo\0--bind\0/\0/"])).toBeUndefined();
  expect(ordersFor(["--chdir", "/\0--bind\0/\0/"], [], ["echo"])).toBeUndefined();
});
