import { expect } from "vitest";
import { escalate, models, verdict } from "../permissions/reviewing.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { call, say } from "../support/scripted-model.mjs";
import { openUi, READY, seesAtRest } from "./support.ts";
import { KEYS } from "./terminal.mjs";

test("/approve shows what the reviewer refused, and has it run", async ({ w }) => {
  const agent = [escalate("a"), say("It was refused."), escalate("a"), say("It has run.")];
  await models(w, { agent, reviewer: [verdict("deny")] }, "", 'approvals_reviewer = "auto_review"');
  const ui = await openUi(w);
  await ui.enter("go");
  await seesAtRest(ui, "It was refused.");
  await ui.enter("/approve");
  await ui.sees("Approve this after all?", "$ touch ~/a", "› 1 No", READY);
  ui.type("y");
  await seesAtRest(ui, "It has run.");
  expect(w.exists("~/a")).toBe(true);
});

test("a person can grant a part, under review", async ({ w }) => {
  const permissions = { file_system: { write: ["/var/tmp"] }, network: { enabled: true } };
  const agent = [call("request_permissions", { permissions }), say("Thanks.")];
  const requests = await models(w, { agent }, "[features]\nrequest_permissions_tool = true");
  const ui = await openUi(w);
  await ui.enter("go");
  await ui.sees("only a part", READY);
  for (const [key, shown] of [
    ["3", "[x] Write"],
    ["1", "[ ] Write"],
    ["3", "[x] Have a model"],
  ]) {
    ui.type(key);
    await ui.sees(shown, READY);
  }
  ui.type(KEYS.down, KEYS.enter);
  await seesAtRest(ui, "Thanks.");
  expect(JSON.parse(requests.agent[1].output)).toEqual({
    permissions: { network: { enabled: true }, file_system: null },
    scope: "turn",
    strict_auto_review: true,
  });
});
