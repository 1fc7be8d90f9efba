// A thread's extensions are those of the folder that it works in now.
import { expect } from "vitest";
import { DEMO, install, writeMarketplace } from "../plugins/support.ts";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { BYPASS, warningsOf, writeHooks } from "./support.ts";

const GUARD = { PreToolUse: "echo not here >&2; exit 2" };
const BLOCKED = "Command blocked by PreToolUse hook: not here";

/** A second trusted project, and a model that runs one command in each turn. */
async function withOtherProject(w) {
  const other = w.path("../other");
  w.git("init", "-q", other);
  const { requests } = await w.model(
    (_request, _response, index) => (index % 2 ? say("ok") : shell("echo ran")),
    {
      tables: `[projects."${other}"]\ntrust_level = "trusted"`,
    },
  );
  async function turnIn(client, cwd) {
    await client.thread.request("configure", { cwd });
    await client.run("go");
    return requests.at(-1);
  }
  return { other, turnIn };
}

test("a thread that began with no hooks gets those of a folder that it moves to, until it leaves", async ({
  w,
}) => {
  const { other, turnIn } = await withOtherProject(w);
  writeHooks(w, GUARD, `${other}/.codex/hooks.json`);
  const client = await openClient(w, BYPASS);
  expect((await turnIn(client, w.cwd)).output).toContain("ran");
  expect((await turnIn(client, other)).output).toBe(BLOCKED);
  expect((await turnIn(client, w.cwd)).output).toContain("ran");
});

test("hooks that come with a folder still need trust, which /hooks can give", async ({ w }) => {
  const { other, turnIn } = await withOtherProject(w);
  writeHooks(w, GUARD, `${other}/.codex/hooks.json`);
  const client = await openClient(w, { flags: { sandbox_mode: "danger-full-access" } });
  expect((await turnIn(client, other)).output).toContain("ran");
  expect(warningsOf(client)).toContainEqual(expect.stringContaining("it is not trusted"));
  await client.thread.request("runCommand", { name: "hooks", argument: "trust all" });
  expect((await turnIn(client, other)).output).toBe(BLOCKED);
});

test("a plugin that only the new folder turns on brings its skills and hooks", async ({ w }) => {
  const { other, turnIn } = await withOtherProject(w);
  const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: GUARD.PreToolUse }] }] };
  await install(w, writeMarketplace(w, undefined, { ...DEMO, "hooks/hooks.json": { hooks } }));
  w.write(".codex/config.toml", '[plugins."demo@mk"]\nenabled = false\n');
  const client = await openClient(w, BYPASS);
  expect((await turnIn(client, w.cwd)).said("developer")).not.toContain("demo");
  const request = await turnIn(client, other);
  expect(request.output).toBe(BLOCKED);
  expect(request.said("developer")).toContain("demo:greet");
  expect(request.said("developer")).toContain("<plugins_instructions>");
});
