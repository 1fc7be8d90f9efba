// A home that stops taking writes at a turn's very end.
import fs from "node:fs";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";
import { TIRO } from "../support/world.mjs";

test("a turn whose last line cannot be stored has failed", async ({ w }) => {
  await w.turn([say("done")]);
  const [rollout] = w.rollouts();
  const lastLine = w.read(rollout).trimEnd().split("\n").at(-1);
  expect(lastLine).toContain("task_complete");
  const limit = fs.statSync(rollout).size - Math.floor(lastLine.length / 2);

  await w.model([say("done")]);
  w.agent = w.write(
    "~/limited",
    `#!/bin/sh\ntrap "" XFSZ; exec prlimit --fsize=${limit} '${TIRO}' "$@"`,
    0o755,
  );
  const run = await w.run(["exec", "--json", "-s", "workspace-write", "go"]);
  expect(run.items).toMatchObject([{ text: "done" }]);
  expect(run.events.at(-1).error.message).toMatch(/^Cannot write .* Free some space/);
  expect(run.code).toBe(1);
});

test("a lock that cannot be removed does not fail the run", async ({ w }) => {
  function jamLock() {
    const lock = w.path(`~/.tiro/locks/${fs.readdirSync(w.path("~/.tiro/locks"))[0]}`);
    fs.rmSync(lock);
    fs.mkdirSync(lock);
    return say("done");
  }
  const { stderr } = await w.turn([jamLock]);
  expect(stderr).not.toMatch(/^\s+at /m);
});
