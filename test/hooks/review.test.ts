import { expect } from "vitest";
import { changed, report } from "../review/support.ts";
import { openClient } from "../support/engine.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { shell } from "../support/scripted-model.mjs";
import { BYPASS, printing, specific, writeHooks } from "./support.ts";

const REVIEW = { type: "review", target: { type: "uncommittedChanges" } };

async function reviewWith(w, hooks, script) {
  changed(w);
  writeHooks(w, hooks);
  const { requests } = await w.model(script, { top: 'review_model = "gpt-5.4"' });
  const client = await openClient(w, BYPASS);
  return { requests, client, end: await client.run(REVIEW) };
}

test("the hooks around a call hold for a reviewer, in the name of the thread that asked", async ({ w }) => {
  const hooks = {
    PreToolUse: "if grep -q private; then echo not that one >&2; exit 2; fi",
    PostToolUse: `cat > ~/seen; ${specific({ additionalContext: "mind the style guide" })}`,
    Stop: "touch ~/stopped",
  };
  const { requests, client, end } = await reviewWith(w, hooks, [
    shell("cat private"),
    shell("cat a.js", { yield_time_ms: 30_000 }),
    report(),
  ]);

  expect(end).toEqual({ status: "completed" });
  expect(requests[1].output).toBe("Command blocked by PreToolUse hook: not that one");
  expect(requests[2].text).toContain("mind the style guide");
  expect(JSON.parse(w.read("~/seen"))).toMatchObject({
    session_id: client.thread.info.id,
    model: "gpt-5.4",
    tool_response: "two\n",
  });
  expect([client.decisions("hook"), w.exists("~/stopped")]).toEqual([
    ["blocked by hook", "added by hook"],
    false,
  ]);
});

test("a hook that stops the turn ends the review", async ({ w }) => {
  const hooks = { PreToolUse: printing({ continue: false, stopReason: "enough" }) };
  const { end, client } = await reviewWith(w, hooks, [shell("cat a.js"), report()]);
  expect(end).toMatchObject({ status: "failed", error: { message: expect.stringContaining("enough") } });
  expect(client.decisions("command")).toEqual([]);
});
