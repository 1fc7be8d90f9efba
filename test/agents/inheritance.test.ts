import { expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { DEEP, family, spawn, V2 } from "./support.ts";

test("a grandchild has its parent's instructions, unless its own role gives others", async ({ w }) => {
  for (const role of ["lead", "scout"])
    w.write(`~/.codex/agents/${role}.toml`, `description = "A role"\ndeveloper_instructions = "AS-${role}"`);
  const { script, asked } = family({
    root: [spawn("a", { agent_type: "lead" })],
    a: [[spawn("plain"), spawn("special", { agent_type: "scout" })]],
  });
  await w.model(script, { top: 'developer_instructions = "AS-root"', tables: `${V2.tables}\n${DEEP}` });
  await (await openClient(w, {}, { isAttended: false })).run("go");
  const told = ["root", "plain", "special"].map((name) => asked[name][0].said("developer").match(/AS-\w+/g));
  expect(told).toEqual([["AS-root"], ["AS-lead"], ["AS-scout"]]);
});

test("what a role sets for its model passes on only to a grandchild with that model", async ({ w }) => {
  w.write(
    "~/.codex/agents/lead.toml",
    'description = "A role"\nmodel_verbosity = "high"\nservice_tier = "flex"',
  );
  const { script, asked } = family({
    root: [spawn("a", { agent_type: "lead" })],
    a: [[spawn("same"), spawn("other", { model: "gpt-5.5-mini" })]],
  });
  await w.model(script, { tables: `${V2.tables}\n${DEEP}` });
  await (await openClient(w, {}, { isAttended: false })).run("go");
  const sent = ["same", "other"].map((name) => asked[name][0].body);
  expect(sent.map(({ text, service_tier }) => [text.verbosity, service_tier])).toEqual([
    ["high", "flex"],
    ["low", undefined],
  ]);
});
