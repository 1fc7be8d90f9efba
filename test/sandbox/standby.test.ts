// A command that a waiting launcher starts must not differ from one that is started afresh.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import fc from "fast-check";
import { expect, onTestFinished } from "vitest";
import { openLocalEnvironment } from "../../src/environment/local/local-environment.ts";
import awaitOrders from "../../src/sandbox/linux/await-orders.bash";
import { ordersFor } from "../../src/sandbox/linux/orders.ts";
import { load } from "../config/load.ts";
import { installation } from "../platforms/machine.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { processesWith, until } from "../support/world.mjs";

function readOrNothing(path) {
  try {
    return fs.readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

async function openThread(w) {
  const config = load(w, { flags: { sandbox_mode: "workspace-write" } });
  const { environment, confinement } = openLocalEnvironment(config, w.env, installation);
  onTestFinished(() => environment.close());

  async function run(script, args = [], variables = {}) {
    const chunks = [];
    const io = { type: "pipe", onOutput: (chunk) => chunks.push(chunk) };
    const command = { argv: ["/bin/bash", "--norc", "-c", script, "name", ...args] };
    const request = { command, cwd: w.cwd, variables, confinement, io };
    const { code } = await (await environment.spawn(request, new AbortController().signal)).exited;
    return { code, output: Buffer.concat(chunks).toString() };
  }

  const mark = (await run("env | grep -o '^TIRO_PROCESS_[0-9a-f]*'")).output.trim();
  const waiting = () =>
    processesWith("read -r length").filter(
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
  return { run, waiting, standby, close: environment.close };
}

test("any argument and any variable arrives as it was given", async ({ w }) => {
  const { run, standby } = await openThread(w);
  const unit = fc.constantFrom(..."'\"\\$`!*~ \n\t\r;#=a\x01\x1b\x7fé漢😀", "$(touch ran)");
  const text = fc.string({ unit, maxLength: 8 });
  const property = fc.asyncProperty(fc.array(text, { maxLength: 3 }), text, async (args, GIVEN) => {
    await standby();
    const { output } = await run(`printf '%s\\0' "$GIVEN" "$@"`, args, { GIVEN });
    expect(output).toBe([GIVEN, ...args, ""].join("\0"));
  });
  await fc.assert(property, { seed: 3, numRuns: 40 });
  expect(w.exists("ran")).toBe(false);
});

test("the command gets no input, no other descriptor, and its own exit code", async ({ w }) => {
  const { run, standby, waiting } = await openThread(w);
  const used = await standby();
  expect(await run("cat; ls /proc/$$/fd; echo said >/dev/stderr; exit 7")).toEqual({
    code: 7,
    output: "0\n1\n2\nsaid\n",
  });
  expect(waiting()).not.toContain(used);
});

test("a .git that is replaced while the launcher waits is read-only all the same", async ({ w }) => {
  const { run, standby } = await openThread(w);
  await standby();
  fs.renameSync(w.path(".git"), w.path("former"));
  w.git("init", "-q");
  expect((await run("touch .git/planted")).output).toContain("Read-only file system");
});

test("a launcher that was killed is replaced, and none outlives its thread", async ({ w }) => {
  const { run, standby, waiting, close } = await openThread(w);
  const killed = await standby();
  process.kill(Number(killed), "SIGKILL");
  await until(() => !fs.existsSync(`/proc/${killed}`));
  expect(await run("echo ran")).toEqual({ code: 0, output: "ran\n" });

  await standby();
  await close();
  await until(() => waiting().length === 0);
});

function obey(input, variables) {
  const args = ["--norc", "-c", `${awaitOrders}\nexec "$@"`, "tiro", "filter"];
  return spawnSync("bash", args, { input, env: { PATH: process.env.PATH, ...variables } }).stdout.toString();
}

test("orders are measured in bytes also where the default locale is UTF-8, as with musl", () => {
  expect(obey(ordersFor(["echo", "é漢"], { A: "b" }), { LANG: "C.UTF-8" })).toBe("é漢\n");
});

test("orders that are cut short anywhere run nothing", () => {
  const orders = ordersFor(["echo", "the whole", "line"], { A: "b" });
  expect(obey(orders)).toBe("the whole line\n");
  for (let length = 0; length < orders.length; length++) expect(obey(orders.slice(0, length))).toBe("");
});
