import { expect } from "vitest";
import { parseDiff } from "../../src/frontends/tui/transcript/parse-diff.ts";
import { test } from "../support/fixtures.ts";
import { sendData } from "../support/scripted-model.mjs";
import { openUi } from "./support.ts";

test.for([false, true])("raw reasoning is in view while it streams: %s", async (showsRaw, { w }) => {
  const think = (_request, response) => {
    sendData(response, { type: "response.reasoning_text.delta", delta: "Unpolished. " });
    sendData(response, { type: "response.reasoning_summary_text.delta", delta: "Weighing it" });
  };
  await w.model([think], { top: `show_raw_agent_reasoning = ${showsRaw}` });
  const ui = await openUi(w, ["go"]);
  await ui.sees("Weighing it");
  expect(ui.screen.includes("Unpolished")).toBe(showsRaw);
});

test("a diff gives each file the name that it has", ({ w }) => {
  const names = ["a b/c.txt", "back\\351", 'say "é"\t.txt'];
  for (const name of names) w.write(name, "x\n");
  w.git("add", "-A");
  expect(parseDiff(w.git("diff", "--cached")).map(({ path }) => path)).toEqual(names);
});
