// What an agent patches between the root's turns counts as part of the turn before.
import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { engineOf, openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { patch, say } from "../support/scripted-model.mjs";
import { family, gated, reaches, spawn, V2 } from "./support.ts";

const change = (name, from, to) => patch(`*** Update File: ${name}`, "@@", `-${from}`, `+${to}`);
const add = (name) => patch(`*** Add File: ${name}`, "+new");

/** The root's first turn changes `shared`, and ends. Then its agents work, and the user edits `mine`. */
async function afterAgents(w, agents, request = {}) {
  w.write("shared", "0\n");
  w.write("mine", "old\n");
  const names = Object.keys(agents);
  const starts = names.map((name) => gated(agents[name][0]));
  const { script, asked } = family({
    root: [change("shared", 0, 1), names.map((name) => spawn(name)), say("ok"), add("second")],
    ...Object.fromEntries(names.map((name, index) => [name, [starts[index], ...agents[name].slice(1)]])),
  });
  await w.model(script, { ...V2, top: 'sandbox_mode = "danger-full-access"' });
  const client = await openClient(w, {}, request);
  await client.run("go");
  w.write("mine", "edited\n");
  for (const start of starts) start.open();
  for (const name of names) await reaches(client, `/root/${name}`, "completed");
  const command = async (name, argument = "") =>
    (await client.thread.request("runCommand", { name, argument })).text;
  return { client, asked, command };
}

const TWO_PATCHES = { a: [change("shared", 1, 2), add("deep/file")] };

test.for([false, true])(
  "it is shown, undone and redone with it, and the user's edit stays (ephemeral: %s)",
  async (ephemeral, { w }) => {
    const { client, asked, command } = await afterAgents(w, TWO_PATCHES, { ephemeral });
    expect((await command("diff")).match(/^[-+]\w+$/gm)).toEqual(["-0", "+1", "-1", "+2", "+new"]);
    const state = () => [w.read("shared"), w.exists("deep"), w.read("mine")];
    expect(await command("undo")).toContain("turn 1");
    expect(state()).toEqual(["0\n", false, "edited\n"]);
    await command("redo");
    expect(state()).toEqual(["2\n", true, "edited\n"]);
    await command("undo");
    await client.run("again");
    expect(asked.root.at(-1).said("developer")).toMatch(/has undone.*deep\/file/s);
    expect(client.decisions("checkpoint")).toEqual([]);
  },
);

test("an undo of the next turn leaves it, and a rewind takes it back", async ({ w }) => {
  const { client, command } = await afterAgents(w, {
    a: [change("shared", 1, 2)],
    b: [add("b")],
    c: [add("c")],
  });
  await client.run("again");
  const state = () => [w.read("shared"), ...["b", "c", "second"].map((name) => w.exists(name))];
  await command("undo");
  expect(state()).toEqual(["2\n", true, true, false]);
  const { turnId: beforeTurnId } = client.seen.find(({ type }) => type === "turnStarted");
  await client.thread.request("rewind", { beforeTurnId, files: true, conversation: true });
  expect(state()).toEqual(["0\n", false, false, false]);
});

test("a file that the user has edited since is not overwritten", async ({ w }) => {
  const { command } = await afterAgents(w, TWO_PATCHES);
  await command("diff");
  w.write("deep/file", "mine\n");
  await expect(command("undo")).rejects.toThrow(/changed since.*deep\/file/s);
  expect(w.read("shared")).toBe("2\n");
});

test("a file that the user edited before the agent's patch is not overwritten either", async ({ w }) => {
  const first = () => {
    w.write("shared", "mine\n");
    return change("shared", "mine", 2);
  };
  const { command } = await afterAgents(w, { a: [first] });
  await expect(command("undo")).rejects.toThrow(/changed since.*shared/s);
});

test("it can be undone once the thread is closed, and goes when the thread is deleted", async ({ w }) => {
  const { client } = await afterAgents(w, TWO_PATCHES);
  await client.close();
  const query = { type: "named", idOrName: client.thread.info.id };
  const undone = await engineOf(w).request("undoTurns", { config: { cwd: w.cwd }, query });
  expect([undone.turns, w.read("shared"), w.exists("deep")]).toEqual([[1], "0\n", false]);
  await engineOf(w).request("deleteThread", { query });
  expect(readdirSync(w.path("~/.tiro/checkpoints/v1/records"))).toEqual([]);
});
