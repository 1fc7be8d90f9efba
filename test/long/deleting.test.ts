import fs from "node:fs";
import { expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { shell } from "../support/scripted-model.mjs";
import { OPEN } from "./support.ts";

test("a deleted thread takes its checkpoints with it", async ({ w }) => {
  await w.model([shell("echo private > made")], { top: OPEN });
  const client = await openClient(w);
  await client.run("go");
  await client.close();
  const records = () => fs.readdirSync(w.path("~/.tiro/checkpoints/v1/records"));
  expect(records()).not.toEqual([]);
  await client.engine.request("deleteThread", { query: { type: "named", idOrName: client.thread.info.id } });
  expect(records()).toEqual([]);
});
