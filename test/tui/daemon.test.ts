import { expect, test } from "vitest";
import { ESCALATED, heldStep, newWorld } from "../app-server/support.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { openUi, READY, seesAtRest } from "./support.ts";
import { ctrl, KEYS, TerminalRun } from "./terminal.mjs";

/** Returns a way to run the daemon's commands. A test that fails must not leave it running. */
function daemonIn(w) {
  let pid;
  w.defer(() => pid && process.kill(pid, "SIGKILL"));
  return async (word) => {
    const report = JSON.parse((await w.run(["app-server", "daemon", word])).stdout);
    pid = report.pid;
    return report;
  };
}

test.for([
  ["closing the terminal", (ui) => ui.child.kill("SIGHUP")],
  ["quitting", (ui) => ui.type(ctrl("d"))],
])("a turn in the daemon outlives %s, and tiro agents leads back to it", async ([, leave]) => {
  const w = newWorld();
  const daemon = daemonIn(w);
  const held = heldStep(shell("echo from-afar", ESCALATED));
  await w.model([held.step, say("All done.")]);
  await daemon("start");

  const first = new TerminalRun(w, ["agents"], { columns: 120 });
  await first.sees("A new thread", READY);
  first.type(KEYS.enter);
  await first.sees(/\? for keys|context left/);
  await first.enter("tidy up");
  await held.reached;
  await first.sees("esc to interrupt");
  leave(first);
  await first.exited;
  expect(await daemon("status")).toMatchObject({ runningTurns: 1 });
  expect(first.screen).toMatch(/left to the server.*tiro resume \S+ --remote '?unix:\/\//s);

  held.release();
  await until(() => w.read(w.rollouts()[0]).includes('"asked"'));
  const second = new TerminalRun(w, ["agents"]);
  await second.sees(/› tidy up +needs you/, READY);
  second.type(KEYS.enter);
  await second.sees("Run this command?", READY);
  second.type("y");
  await seesAtRest(second, "│ from-afar", "All done.");
  second.type(ctrl("d"));
  expect(await second.exited).toBe(0);
  expect(await daemon("status")).toMatchObject({ loadedThreads: 0 });
});

test("with no daemon, tiro agents starts none and offers the stored threads", async () => {
  const w = newWorld();
  await w.turn([say("An old answer.")], { prompt: "an old question" });
  const ui = new TerminalRun(w, ["agents"]);
  await ui.sees("No daemon is in use", READY);
  ui.type(KEYS.down, KEYS.enter);
  await ui.sees("Show every thread");
  ui.type(KEYS.enter);
  await ui.sees("an old question");
  ui.type(KEYS.enter);
  await seesAtRest(ui, "An old answer.");
  expect(await daemonIn(w)("status")).toMatchObject({ status: "notRunning" });
  expect(await w.run(["agents"])).toMatchObject({ code: 1, stderr: expect.stringContaining("tiro threads") });
});

test("/daemon starts, restarts and stops it, and it outlives the UI that started it", async () => {
  const w = newWorld();
  const daemon = daemonIn(w);
  await w.model([]);
  const pick = async (state, key, outcome) => {
    const ui = await openUi(w);
    await ui.enter("/daemon");
    await ui.sees(state, READY);
    ui.type(key);
    await ui.sees(outcome);
    ui.type(ctrl("d"));
    expect(await ui.exited).toBe(0);
    return (await daemon("status")).pid;
  };
  const started = await pick("No daemon is running", "2", "Started the daemon");
  const restarted = await pick(`process ${started}`, "2", "Started the daemon");
  expect(restarted).not.toBe(started);
  expect(await pick(`process ${restarted}`, "3", "Stopped the daemon")).toBeUndefined();
});
