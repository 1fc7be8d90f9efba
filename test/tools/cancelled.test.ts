import { expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { patch, shell } from "../support/scripted-model.mjs";

test.for([
  ["patch", () => patch("*** Add File: a", "+a"), /^aborted by user after \d+\.\ds$/],
  ["command", () => shell("touch a"), /^Wall time: \d+\.\d seconds\naborted by user$/],
])("a %s that is cancelled while it waits says how long it took", async ([, step, answer], { w }) => {
  const { requests } = await w.model([step], { top: 'approval_policy = "untrusted"' });
  const client = await openClient(w);
  client.send("go");
  await client.next("approvalRequested");
  await client.run({ type: "interrupt" });
  await client.run("again");
  expect(requests[1].output).toMatch(answer);
});
