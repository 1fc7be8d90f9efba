import { expect } from "vitest";
import { patch, shell } from "../support/scripted-model.mjs";
import { box, test } from "./support.ts";

test("tiro undo restores a turn from the checkpoints on its machine", async ({ w, far }) => {
  far.write("a.txt", "old\n");
  const script = [
    patch("*** Update File: a.txt", "@@", "-old", "+new"),
    shell("touch made", { yield_time_ms: 30000 }),
  ];
  await w.turn(script, { args: ["--environment", "box"], tables: box(far) });
  expect([far.exists("~/.tiro/checkpoints"), w.exists("~/.tiro/checkpoints")]).toEqual([true, false]);

  expect((await w.run(["diff"])).stdout).toContain("--- a/a.txt");
  expect(await w.run(["undo"])).toMatchObject({ code: 0 });
  expect([far.read("a.txt"), far.exists("made")]).toEqual(["old\n", false]);
  expect(await w.run(["redo"])).toMatchObject({ code: 0 });
  expect([far.read("a.txt"), far.exists("made")]).toEqual(["new\n", true]);
});
