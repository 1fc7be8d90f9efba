import fs from "node:fs";
import { expect } from "vitest";
import { expire } from "../../src/store/expiry.ts";
import { test } from "../support/fixtures.ts";

test("upkeep removes what killed processes left in the home, and nothing else", async ({ w }) => {
  const leftovers = [
    "fifo-0123456789ab",
    "auth.json.0123abcd.tmp",
    "blobs/image.png.0123abcd.tmp",
    "checkpoints/v1/records/turn.open.0123abcd.tmp",
    "sessions/2026/01/02/rollout-x.jsonl.tmp",
  ];
  const kept = ["notes.tmp", "sessions/2026/01/02/rollout-x.jsonl", "worktrees/a/file.0123abcd.tmp"];
  for (const name of [...leftovers, ...kept]) fs.utimesSync(w.write(`~/.tiro/${name}`, ""), 1000, 1000);
  const inUse = "config.toml.0123abcd.tmp";
  const inAnHour = Date.now() / 1000 + 3600;
  fs.utimesSync(w.write(`~/.tiro/${inUse}`, ""), inAnHour, inAnHour);

  await expire(w.path("~/.tiro"), { maxAgeDays: 7, maxMib: 1 }, new AbortController().signal);
  const left = [...leftovers, ...kept, inUse].filter((name) => w.exists(`~/.tiro/${name}`));
  expect(left).toEqual([...kept, inUse]);
});
