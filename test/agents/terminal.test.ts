import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { patch, say } from "../support/scripted-model.mjs";
import { openUi, READY } from "../tui/support.ts";
import { KEYS } from "../tui/terminal.mjs";
import { family, gated, hang, spawn, V2 } from "./support.ts";

test("the terminal shows the tree, asks for a child, opens its transcript and stops it", async ({ w }) => {
  const write = gated([say("I will write it."), patch(`*** Add File: ${w.path("~/outside")}`, "+text")]);
  await w.model(family({ root: [spawn("scout"), say("It has begun.")], scout: [write, hang] }).script, V2);
  const ui = await openUi(w, ["go"], { rows: 40 });
  await ui.sees("Start /root/scout", "It has begun.", "esc to stop them", "scout: running");

  write.open();
  await ui.sees("Agent /root/scout asks", READY);
  ui.type(KEYS.enter);
  await ui.sees("scout: running, working");
  await ui.enter("/agents");
  await ui.sees("Open a sub-agent");
  ui.type(KEYS.enter);
  await ui.sees("I will write it.", "Still at work");
  ui.type("q");
  await ui.sees("esc to stop them");
  ui.type("\x1b[1;3C");
  await ui.sees("◆ /root/scout", "alt+→ next agent");
  ui.type("\x1b[1;3C");
  await ui.sees("esc to stop them");
  ui.type(KEYS.esc);
  await ui.sees("/root/scout: interrupted");
  expect(w.exists("~/outside")).toBe(true);
});
