import { expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { plainServer } from "./servers.mjs";
import { mcpCall, PLAIN_MODEL } from "./support.ts";

/** Each clean-up shell marks its processes with a variable of its own. */
const marksIn = (outputs) => outputs.map((output) => output.match(/TIRO_PROCESS_[0-9a-f]+/)[0]);

test("the servers and commands of two threads share one clean-up shell, and outlast each other", async ({
  w,
}) => {
  const look = () => [[mcpCall("demo", "surroundings"), shell("env", { yield_time_ms: 30_000 })], say("ok")];
  const { requests } = await w.model([...look(), ...look()], {
    slug: PLAIN_MODEL,
    top: 'sandbox_mode = "danger-full-access"',
    tables: plainServer("demo"),
  });
  const first = await openClient(w);
  const second = await openClient(w, {}, {}, first.engine);
  await first.run("go");
  await first.close();
  await second.run("go");

  const marks = marksIn([...requests[1].outputs, ...requests[3].outputs]);
  expect(marks).toEqual(Array(4).fill(marks[0]));
  expect(second.decisions("mcpServer")).toEqual([]);
});
