import fs from "node:fs";
import { describe, expect, vi } from "vitest";
import { forgetCheckpoints } from "../../src/features/checkpoints/forget.ts";
import { engineOf, openClient } from "../support/engine.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { patch, say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";

const UNCONFINED = { flags: { sandbox_mode: "danger-full-access" } };

/** Opens a thread, and runs a turn for each step. */
async function afterTurns(w, steps, request = {}) {
  const model = await w.model(steps.flatMap((step) => [step, say("ok")].flat()));
  const client = await openClient(w, UNCONFINED, request);
  for (const _step of steps) await client.turn();
  const ofType = (type) => client.seen.filter((event) => event.type === type);
  const command = (name, argument = "") => client.thread.request("runCommand", { name, argument });
  return { ...client, model, ofType, command };
}

const latest = (w) => ({ config: { cwd: w.cwd }, query: { type: "latest", cwd: w.cwd } });

describe("in an open thread", () => {
  test("a turn with no effect stores nothing", async ({ w }) => {
    await afterTurns(w, [[]]);
    expect(w.exists("~/.tiro/checkpoints")).toBe(false);
  });

  test("the diff event, /diff and /undo cover commands and patches", async ({ w }) => {
    const { ofType, command } = await afterTurns(w, [
      [shell("echo one > a"), patch("*** Add File: b", "+two")],
      shell("true"),
    ]);
    const { diff } = ofType("turnDiff").at(-1);
    expect(diff).toMatch(/\+one\n.*\+two\n/s);
    expect(await command("diff")).toEqual({ type: "diff", text: diff });
    await expect(command("undo", "x")).rejects.toThrow("/undo [TURN]");
    await expect(command("undo", "3")).rejects.toThrow("no turn 3. It has 2");
    expect((await command("undo")).text).toBe("Undid turn 1:\n  remove   a\n  remove   b");
    await expect(command("undo")).rejects.toThrow("nothing to undo");
  });

  test("the model hears once of an undo from outside, and of the redo", async ({ w }) => {
    const { turn, model } = await afterTurns(w, [shell("echo one > a")]);
    const count = (text) => model.requests.at(-1).text.split(text).length - 1;
    await engineOf(w).request("undoTurns", latest(w));
    await turn();
    await turn();
    expect(count("has undone changes")).toBe(1);
    for (const name of ["redoTurns", "undoTurns", "redoTurns"]) await engineOf(w).request(name, latest(w));
    await turn();
    expect([count("has undone changes"), count("taken back an undo")]).toEqual([1, 1]);
  });

  test("a rewind takes back files and conversation, or neither", async ({ w }) => {
    const { thread, ofType } = await afterTurns(
      w,
      ["one", "two", "three"].map((word) => shell(`printf ${word} > a`)),
    );
    const rewind = { beforeTurnId: ofType("turnStarted")[1].turnId, files: true, conversation: true };
    w.write("a", "mine");
    await expect(thread.request("rewind", rewind)).rejects.toThrow(/changed since:\n {2}a\n/);
    w.write("a", "three");
    expect(await thread.request("rewind", rewind)).toMatchObject({ restored: ["a"], notes: [] });
    expect(w.read("a")).toBe("one");
    await engineOf(w).request("redoTurns", latest(w));
    expect(w.read("a")).toBe("three");
  });

  test("/redo brings back the files of rewound turns", async ({ w }) => {
    const { thread, ofType, command } = await afterTurns(w, [shell("printf one > a")]);
    await thread.request("rewind", {
      beforeTurnId: ofType("turnStarted")[0].turnId,
      files: true,
      conversation: true,
    });
    await command("redo");
    expect(w.read("a")).toBe("one");
  });

  test("a failed snapshot warns, and no older tree is restored in its place", async ({ w }) => {
    await afterTurns(w, [shell("printf one > a")]);
    const mirrors = w.path("~/.tiro/checkpoints/v1/mirrors");
    fs.rmSync(mirrors, { recursive: true });
    w.write(mirrors, "in the way");
    const fork = await openClient(w, UNCONFINED, { start: { type: "fork", query: latest(w).query } });
    fork.thread.submit({ type: "shell", command: "printf two > b" });
    expect((await fork.next("warning")).message).toContain("This turn cannot be undone");
    await fork.next("turnCompleted");
    await expect(engineOf(w).request("undoTurns", latest(w))).rejects.toThrow("Turn 2 cannot be undone");
    expect([w.read("a"), w.read("b")]).toEqual(["one", "two"]);
    await engineOf(w).request("undoTurns", { ...latest(w), toTurn: 1, force: true });
    expect([w.exists("a"), w.read("b")]).toEqual([false, "two"]);
  });

  test("an interrupt stops the first copy, and the turn leaves no checkpoint", async ({ w }) => {
    const { thread, next, ofType } = await afterTurns(w, []);
    for (let index = 0; index < 50; index++) w.write(`file${index}`, "one");
    // On this clock the copy is slow, and pauses after each file.
    let now = Date.now();
    const clock = vi.spyOn(Date, "now").mockImplementation(() => {
      now += 20;
      return now;
    });
    w.defer(() => clock.mockRestore());
    const mirrors = w.path("~/.tiro/checkpoints/v1/mirrors");
    const watch = () => (fs.existsSync(mirrors) ? thread.submit({ type: "interrupt" }) : setImmediate(watch));
    thread.submit({ type: "shell", command: "touch ran" });
    watch();
    await next("turnCompleted");
    const heads = fs.readdirSync(mirrors, { recursive: true }).filter((name) => name.endsWith("head"));
    expect([heads, ofType("warning"), w.exists("ran")]).toEqual([[], [], false]);
    await expect(engineOf(w).request("undoTurns", latest(w))).rejects.toThrow("nothing to undo");
  });

  test("an ephemeral thread can undo, and leaves nothing", async ({ w }) => {
    const { command, close } = await afterTurns(w, [shell("echo one > a")], { ephemeral: true });
    await command("undo");
    await close();
    expect(w.exists("a")).toBe(false);
    expect(fs.readdirSync(w.path("~/.tiro/checkpoints"), { recursive: true })).toEqual(["scratch"]);
  });

  test("a deleted thread's checkpoints go with the last fork that has its turns", async ({ w }) => {
    const { close, ofType } = await afterTurns(w, [shell("echo one > a")]);
    await close();
    await (await openClient(w, UNCONFINED, { start: { type: "fork", query: latest(w).query } })).close();
    const counts = [];
    for (const rollout of w.rollouts()) {
      fs.rmSync(rollout);
      await forgetCheckpoints(w.path("~/.tiro"), [ofType("turnStarted")[0].turnId]);
      counts.push(fs.readdirSync(w.path("~/.tiro/checkpoints/v1/records")).length);
    }
    expect(counts).toEqual([2, 0]);
  });

  test("a compaction keeps the files that commands changed", async ({ w }) => {
    const { thread, next, turn, model } = await afterTurns(w, [shell("echo one > by-$((1+1))")]);
    thread.submit({ type: "compact" });
    await next("turnCompleted");
    await turn();
    expect(model.requests.at(-1).text).toContain(w.path("by-2"));
  });
});

describe("on the command line", () => {
  sandboxTest("diff, undo and redo work on every root", async ({ w }) => {
    w.write("key", "one\n", 0o600);
    const other = w.path("../other");
    fs.mkdirSync(other);
    await w.turn([shell("rm key; echo x > ../other/new")], { args: ["--add-dir", other] });
    const stat = await w.run(["diff", "--stat"]);
    expect([stat.stdout, stat.stderr]).toEqual([
      expect.stringMatching(/new +\+1 -0\nkey +\+0 -1\n2 files changed/),
      "",
    ]);
    expect((await w.run(["undo", "--dry-run"])).stdout).toContain("Would undo turn 1:");
    expect(w.exists("key")).toBe(false);
    await w.run(["undo"]);
    expect([fs.statSync(w.path("key")).mode & 0o777, fs.readdirSync(other)]).toEqual([0o600, []]);

    w.write("key", "mine");
    expect(await w.run(["redo"])).toMatchObject({ code: 1, stderr: expect.stringContaining("  key\n") });
    const { stderr } = await w.run(["redo", "--force"]);
    expect(w.read(/saved in (.*)\.\n/.exec(stderr)[1] + w.path("key"))).toBe("mine");
  });

  test("a turn on another machine is undone there", async ({ w }) => {
    const [farHome, farProject] = [w.path("../far-home"), w.path("../far")];
    fs.mkdirSync(farHome);
    w.write(`${farProject}/a`, "one");
    const command = JSON.stringify(["env", `HOME=${farHome}`, w.agent, "exec-server"]);
    const tables = `[environments.far]\ncommand = ${command}\ncwd = "${farProject}"`;
    const args = ["--environment", "far", "--skip-git-repo-check"];
    const { threadId } = await w.turn([shell("printf two > a")], {
      args,
      tables,
      sandbox: "danger-full-access",
    });
    expect(w.read(`${farProject}/a`)).toBe("two");
    expect(await w.run(["undo", threadId])).toMatchObject({ code: 0, stderr: "" });
    expect([w.read(`${farProject}/a`), w.exists("~/.tiro/checkpoints")]).toEqual(["one", false]);
  });

  test("a turn is undone once it was killed, and not while it runs", async ({ w }) => {
    w.write("a", "one");
    const { requests } = await w.model([shell("printf two > a"), () => {}]);
    const run = w.start(["exec", "-s", "danger-full-access", "go"]);
    await until(() => requests.length === 2);
    await expect(engineOf(w).request("undoTurns", latest(w))).rejects.toThrow("still running");
    run.child.kill("SIGKILL");
    await run.done;
    await engineOf(w).request("undoTurns", latest(w));
    expect(w.read("a")).toBe("one");
  });
});
