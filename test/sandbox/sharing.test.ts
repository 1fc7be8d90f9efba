// Threads of one engine share their helpers, and stay as far apart as threads of two.
import fs from "node:fs";
import { dirname } from "node:path";
import { expect, onTestFinished } from "vitest";
import { Commons } from "../../src/environment/local/commons.ts";
import { openLocalEnvironment } from "../../src/environment/local/local-environment.ts";
import { spawnServer } from "../app-server/client.mjs";
import { load } from "../config/load.ts";
import { connect, installation, openMachine } from "../platforms/machine.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { shell } from "../support/scripted-model.mjs";

const PATIENCE = { timeout: 20_000 };
const JANITOR_MARK = "env | grep -o '^TIRO_PROCESS_[0-9a-f]*'";
const ESCAPE = "setsid sleep 600 >/dev/null 2>&1 & echo $!; env -i sleep 600 >/dev/null 2>&1 & echo $!";

function openThread(w, commons, { cwd = w.cwd, sandbox_mode = "workspace-write", env = w.env } = {}) {
  const config = load(w, { cwd, flags: { sandbox_mode } });
  const { environment, confinement } = openLocalEnvironment(config, env, { ...installation, commons });
  onTestFinished(() => environment.close());

  async function start(script, { login = false, isConfined = true } = {}) {
    const run = { output: "" };
    const io = { type: "pipe", onOutput: (chunk) => (run.output += chunk) };
    const command = { shell: "/bin/bash", script, login };
    const request = { command, cwd, variables: {}, confinement: isConfined ? confinement : undefined, io };
    return Object.assign(run, await environment.spawn(request, new AbortController().signal));
  }
  async function run(script, options) {
    const started = await start(script, options);
    await started.exited;
    return started.output.trim();
  }
  return { start, run, close: environment.close };
}

function isAlive(pid) {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

function janitorsOf(mark) {
  const pids = fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.filter((pid) => {
    try {
      const isOwn = fs.readFileSync(`/proc/${pid}/status`, "utf8").includes(`PPid:\t${process.pid}\n`);
      return isOwn && fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(`tiro-janitor\0${mark}\0`);
    } catch {
      return false;
    }
  });
}

test("closing a thread ends its processes alone, and the last one ends the janitor", async ({ w }) => {
  const commons = new Commons();
  const [first, second] = [openThread(w, commons), openThread(w, commons)];
  const ofFirst = (await first.run(ESCAPE, { isConfined: false })).split("\n");
  const ofSecond = (await second.run(ESCAPE, { isConfined: false })).split("\n");
  const mark = await first.run(JANITOR_MARK);
  expect(await second.run(JANITOR_MARK)).toBe(mark);

  await first.close();
  await expect.poll(() => ofFirst.map(isAlive), PATIENCE).toEqual([false, false]);
  expect(ofSecond.map(isAlive)).toEqual([true, true]);
  expect(janitorsOf(mark)).toHaveLength(1);
  await expect(first.run("true")).rejects.toThrow("The thread has ended");

  await second.close();
  await expect.poll(() => ofSecond.map(isAlive), PATIENCE).toEqual([false, false]);
  expect(janitorsOf(mark)).toEqual([]);
});

test("placeholders go with the last thread in their folder, while other threads go on", async ({ w }) => {
  const commons = new Commons();
  const cwd = dirname(w.write("~/other/file", ""));
  const threads = [openThread(w, commons), openThread(w, commons), openThread(w, commons, { cwd })];
  await Promise.all(threads.map((thread) => thread.run("true")));

  await threads[0].close();
  expect(fs.readdirSync(w.cwd)).toContain(".agents");
  await threads[1].close();
  expect(fs.readdirSync(w.cwd)).toEqual([".git"]);
  expect(fs.readdirSync(cwd)).toContain(".agents");
  expect(await openThread(w, commons).run("touch .agents/x")).toContain("Read-only");
});

test("kill -9 of a server cleans up after each of its threads", async ({ w }) => {
  const { requests } = await w.model((request) => (request.output ? undefined : shell(ESCAPE)));
  const client = await spawnServer(w);
  const folders = ["one", "two"].map((name) => dirname(w.write(`${name}/file`, "")));
  const threads = [
    ...folders.map((cwd) => ({ cwd, sandbox: "workspace-write" })),
    ...folders.map((cwd) => ({ cwd, sandbox: "danger-full-access" })),
  ];
  for (const [index, thread] of threads.entries()) {
    await client.startTurn(await client.startThread({ ...thread, approvalPolicy: "never" }));
    await expect.poll(() => requests.length, PATIENCE).toBe(2 * (index + 1));
  }
  const pids = [requests[5], requests[7]].flatMap(({ output }) => output.match(/^\d+$/gm));
  expect(pids.map(isAlive)).toEqual([true, true, true, true]);
  for (const folder of folders) expect(fs.readdirSync(folder)).toContain(".agents");

  client.child.kill("SIGKILL");
  await expect.poll(() => pids.filter(isAlive), PATIENCE).toEqual([]);
  await expect
    .poll(() => folders.flatMap((folder) => fs.readdirSync(folder)), PATIENCE)
    .toEqual(["file", "file"]);
});

test("threads whose janitor was killed share a new one", async ({ w }) => {
  const commons = new Commons();
  const [first, second] = [openThread(w, commons), openThread(w, commons)];
  const mark = await first.run(JANITOR_MARK);
  await second.run("true");
  const [pid] = janitorsOf(mark);
  process.kill(Number(pid), "SIGKILL");
  await expect.poll(() => fs.existsSync(`/proc/${pid}`), PATIENCE).toBe(false);

  const next = await first.run(JANITOR_MARK);
  expect(next).not.toBe(mark);
  expect(await second.run(JANITOR_MARK)).toBe(next);
  await Promise.all([first.close(), second.close()]);
  expect(fs.readdirSync(w.cwd)).toEqual([".git"]);
});

test("a thread gets no janitor that looks for programs where it can write", async ({ w }) => {
  const commons = new Commons();
  const env = { ...w.env, PATH: `${dirname(w.write("bin/tool", ""))}:${w.env.PATH}` };
  const reader = openThread(w, commons, { env, sandbox_mode: "read-only" });
  const writer = openThread(w, commons, { env });
  expect(await reader.run(JANITOR_MARK)).not.toBe(await writer.run(JANITOR_MARK));
});

test("a probe's findings serve only threads that have the same programs", async ({ w }) => {
  const commons = new Commons();
  const log = w.path("~/bwrap.log");
  const bwrap = w.write("~/bwrap", `#!/bin/sh\necho >>${log}\nPATH=${w.env.PATH} exec bwrap "$@"\n`);
  fs.chmodSync(bwrap, 0o755);
  const probe = async (programs) => (await openMachine(w, programs, commons).probe()).sandbox?.name;

  expect(await Promise.all([1, 2, 3].map(() => probe({ bwrap })))).toEqual(Array(3).fill("bubblewrap"));
  // One trial, and a network for each.
  expect(fs.readFileSync(log, "utf8")).toHaveLength(4);
  expect(await probe({ bwrap: undefined })).not.toBe("bubblewrap");
});

test("each thread has a loopback of its own", async ({ w }) => {
  const commons = new Commons();
  const [first, second] = [openThread(w, commons), openThread(w, commons)];
  const listen =
    'require("net").createServer((s) => s.end()).listen(4000, "127.0.0.1", () => console.log("up"))';
  const server = await first.start(`node -e '${listen}'`);
  await expect.poll(() => server.output, PATIENCE).toBe("up\n");

  const reach = connect({ host: "127.0.0.1", port: 4000 });
  expect(await second.run(reach)).toBe("blocked");
  await second.close();
  expect(await first.run(reach)).toBe("reached");
});

test("a login profile's run is shared only while it lasts, in one folder and sandbox", async ({ w }) => {
  const commons = new Commons();
  const go = w.path("go");
  w.write("~/.bash_profile", `until [ -e ${go} ]; do sleep 0.05; done; export RUN=$RANDOM.$RANDOM.$RANDOM`);
  const cwd = dirname(w.write("sub/file", ""));
  const runOf = (thread) => thread.run("echo $RUN", { login: true });
  const threads = [{}, {}, { cwd }, { sandbox_mode: "read-only" }].map((how) => openThread(w, commons, how));
  await Promise.all(threads.map((thread) => thread.run("true")));

  const running = Promise.all(threads.map(runOf));
  await threads[0].run("touch go");
  const runs = [...(await running), await runOf(openThread(w, commons))];
  expect(runs.map((run) => runs.indexOf(run))).toEqual([0, 0, 2, 3, 4]);
});

test("every command of a burst gets a real pipe", async ({ w }) => {
  const commons = new Commons();
  const threads = Array.from({ length: 12 }, () => openThread(w, commons));
  const outputs = threads.map((thread, index) =>
    thread.run(`echo ${index} >/dev/stderr`, { isConfined: false }),
  );
  expect(await Promise.all(outputs)).toEqual(threads.map((_, index) => String(index)));
});
