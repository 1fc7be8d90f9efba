// A thread that is killed after a call has ended, and before the call's result is stored.
import { expect } from "vitest";
import { sandboxTest } from "../support/fixtures.ts";
import { patch, say, shell, streamItems } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";

/** The response stays open, so no result is stored. */
async function killOnceEnded(w, calls, endedCount) {
  await w.model([(_request, response) => streamItems(response, calls)]);
  const run = w.start(["exec", "--json", "-s", "workspace-write", "go"]);
  const count = (type) => run.stdout.split(`"${type}"`).length - 1;
  await until(() => count("item.started") === calls.length && count("item.completed") === endedCount);
  run.child.kill("SIGKILL");
  return (await run.done).threadId;
}

sandboxTest("the model is told which calls had ended, and is told the same at each resume", async ({ w }) => {
  const calls = [patch("*** Add File: a", "+a"), shell("echo withheld; exit 3"), shell("sleep 600")];
  const threadId = await killOnceEnded(w, calls, 2);

  const first = await w.turn([say("done")], { args: ["resume", threadId] });
  expect(first.last.outputs).toEqual([
    expect.stringContaining("This call ended (status: completed), but"),
    expect.stringContaining("This call ended (status: failed, exit code 3), but"),
    "aborted",
  ]);
  const second = await w.turn([say("done")], { args: ["resume", threadId] });
  expect(second.last.body.input.slice(0, first.last.body.input.length)).toEqual(first.last.body.input);
});

sandboxTest("of two stored calls with one id, neither is taken for the one that ended", async ({ w }) => {
  const calls = [shell("true"), shell("sleep 600")];
  const threadId = await killOnceEnded(w, calls, 1);
  const [rollout] = w.rollouts();
  w.write(rollout, w.read(rollout).replaceAll(`"${calls[1].call_id}"`, `"${calls[0].call_id}"`));
  const { last } = await w.turn([say("done")], { args: ["resume", threadId] });
  expect(last.outputs).toEqual(["aborted", "aborted"]);
});
