import { expect } from "vitest";
import { openEditor } from "../acp/support.ts";
import { openServer } from "../app-server/support.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { count, openUi, READY } from "../tui/support.ts";
import { KEYS } from "../tui/terminal.mjs";

const PROPOSAL = say("Ready.\n<proposed_plan>\nAdd a cache.\n</proposed_plan>");
const script = () => [shell("touch early"), PROPOSAL, shell("touch later"), say("Built.")];
const written = (w) => ["early", "later"].filter((name) => w.exists(name));
const SHIFT_TAB = "\x1b[Z";

test("exec --plan prints the plan, and a resume carries it out", async ({ w }) => {
  await w.model(script());
  expect(await w.run(["exec", "--plan", "speed it up"])).toMatchObject({ code: 0, stdout: "Add a cache.\n" });
  await w.run(["exec", "resume", "--last", "Implement the plan."]);
  expect(written(w)).toEqual(["later"]);
});

test("the app server streams the plan", async () => {
  const { client } = await openServer([PROPOSAL]);
  await client.turn(await client.startThread(), "go", { collaborationMode: { mode: "plan" } });
  expect(client.heard("item/plan/delta").map(({ delta }) => delta)).toEqual(["Add a cache."]);
  expect(client.heard("item/completed").at(-1).item).toMatchObject({ type: "plan", text: "Add a cache." });
});

test("an editor has it as a mode", async ({ w }) => {
  await w.model(script());
  const editor = await openEditor(w);
  const { sessionId, modes } = await editor.open();
  for (const modeId of ["plan", modes.currentModeId]) {
    await editor.agent.request("session/set_mode", { sessionId, modeId });
    await editor.prompt(sessionId, "go");
  }
  expect(editor.textOf("agent_message_chunk")).toContain("Add a cache.");
  expect(editor.ofKind("current_mode_update").map((update) => update.currentModeId)).toEqual([
    "plan",
    modes.currentModeId,
  ]);
  expect(written(w)).toEqual(["later"]);
});

test.for([
  ["here", [], true],
  ["in a fresh thread", [KEYS.down], false],
])("the terminal UI implements the plan %s", async ([_place, keys, remembers], { w }) => {
  const { requests } = await w.model(script());
  const ui = await openUi(w);
  ui.type(SHIFT_TAB);
  await ui.sees("plan mode ·");
  await ui.enter("speed it up");
  await ui.sees("Proposed plan", "Add a cache.", "Go ahead with this plan?", READY);
  expect(count(ui.text, "Ready.")).toBe(1);
  ui.type(...keys, KEYS.enter);
  await ui.sees("Built.");
  expect(written(w)).toEqual(["later"]);
  expect(requests[2].text).toContain("Add a cache.");
  expect(requests[2].text.includes("speed it up")).toBe(remembers);
});
