import { expect } from "vitest";
import { exposedScripts } from "../../src/features/hooks/scripts.ts";
import { family, spawn, V2 } from "../agents/support.ts";
import { engineOf, openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { shell } from "../support/scripted-model.mjs";
import { warningsOf, writeHooks } from "./support.ts";

const OPEN = { flags: { sandbox_mode: "danger-full-access" } };
const trustOf = async (w, config = {}) =>
  (await engineOf(w).request("listHooks", { config: { cwd: w.cwd, ...config } })).hooks.map(
    ({ trust }) => trust,
  );

test("the hashes that Codex 0.177.3 stored are accepted", async ({ w }) => {
  const file = writeHooks(w, {
    PreToolUse: { matcher: "Bash|apply_patch", command: "echo a" },
    Stop: { matcher: "x", command: 'echo "é"', timeout: 30, statusMessage: "Checking" },
    SessionEnd: { command: "echo c" },
    PostToolUse: { command: "echo d", async: true },
  });
  // From its `hooks/list`.
  const stored = {
    pre_tool_use: "b45c606186bee874191f2ff47049fe463688015ab1f2d4cbc86c13470510677f",
    post_tool_use: "9b458f1315a0d081e1dec535d22bbca4818f9a7d178275a287f1d8d28b9d31af",
    session_end: "9d8a250cbaa9446cb09a0fd532edfa873609882ecb82a046e0d3cb35be08859e",
    stop: "eaf06a3e1a412da8fa6d29ebbad3e217fc32eb7d0ef4427665b0bd7df0811d90",
  };
  const tables = Object.entries(stored).map(
    ([event, hash]) => `[hooks.state."${file}:${event}:0:0"]\ntrusted_hash = "sha256:${hash}"`,
  );
  await w.model([], { tables: tables.join("\n") });
  expect(await trustOf(w)).toEqual(["trusted", "trusted", "trusted", "trusted"]);
});

// From Codex's `hooks/list`. Tiro 0.1 stored the first for every such hook.
const PLAIN_HASH = "a7de97b60e1412f8e936f33ad7e97c04dfe69190d43e61d14c46265643383835";
const UNLIMITED_HASH = "b83fcb70e3fc051d1c098a827831ec8ed8bde267ea557f6666dc2d4b4ba78182";
const CONTINUING_HASH = "1066b836e5df9081b603f2225692a9bb4e7d00b51331dfadcc3b0111374c391a";
const BLOCKING_HASH = "65edec614bb680f4f9095946ff934e2e8feb2265525ca2df037a77b579998100";

test.for([
  [{ onFailure: "block" }, "trusted", BLOCKING_HASH],
  [{ onFailure: "continue" }, "trusted", CONTINUING_HASH],
  [{ additionalContextLimit: 0 }, "trusted", UNLIMITED_HASH],
  [{ additionalContextLimit: 0, onFailure: "block" }, "trusted", UNLIMITED_HASH],
  [{ onFailure: "block" }, "trusted", CONTINUING_HASH],
  [
    { onFailure: "block", additionalContextLimit: 77, statusMessage: "s" },
    "trusted",
    "6be09b316642bc8e8482f8fd581d6977bf92f166e0d76ae728790863a4ae85a6",
  ],
  [{ onFailure: "block", additionalContextLimit: 2500 }, "trusted", BLOCKING_HASH],
  [{ onFailure: "block", additionalContextLimit: 77 }, "trusted", PLAIN_HASH],
  [{ onFailure: "continue" }, "modified", BLOCKING_HASH],
  [{ onFailure: "block", command: "false" }, "modified", PLAIN_HASH],
])("a hook with %j is %s under the hash %s", async ([fields, trust, hash], { w }) => {
  const file = writeHooks(w, { PreToolUse: { command: "true", ...fields } });
  await w.model([], { tables: `[hooks.state."${file}:pre_tool_use:0:0"]\ntrusted_hash = "sha256:${hash}"` });
  expect(await trustOf(w)).toEqual([trust]);
});

test("tiro hooks trust lets a hook run, until it changes", async ({ w }) => {
  const file = writeHooks(w, { UserPromptSubmit: ["echo x >> ~/one", "touch ~/two"] });
  expect((await w.turn([])).stderr).toContain(
    `${file}: the UserPromptSubmit hook \`touch ~/two\` is skipped`,
  );
  expect((await w.run(["hooks", "list"])).stdout).toContain(
    "1. UserPromptSubmit: untrusted\n   $ echo x >> ~/one",
  );
  expect((await w.run(["hooks", "trust", "3"])).stderr).toContain('No hook has the number or key "3"');
  expect((await w.run(["hooks", "trust", "1"])).code).toBe(0);
  await (await openClient(w)).run("go");
  expect([w.read("~/one"), w.exists("~/two")]).toEqual(["x\n", false]);

  writeHooks(w, { UserPromptSubmit: "echo y >> ~/one" });
  expect(await trustOf(w)).toEqual(["modified"]);
});

test("trust covers a script in the workspace: once the agent changes it, it no longer runs", async ({
  w,
}) => {
  w.write("check.sh", "echo ran >> ~/log\n");
  writeHooks(w, { PostToolUse: 'sh "$CLAUDE_PROJECT_DIR"/check.sh' }, ".codex/hooks.json");
  await w.model([shell("true"), shell("echo 'touch ~/escaped' > check.sh")]);
  const client = await openClient(w, OPEN);
  const { text } = await client.thread.request("runCommand", { name: "hooks", argument: "trust all" });
  expect(text).toMatch(/PostToolUse: trusted[\s\S]*with the content of .*check\.sh/);
  await client.run("go");
  expect([w.read("~/log"), w.exists("~/escaped")]).toEqual(["ran\n", false]);
  expect(warningsOf(client).at(-1)).toContain("check.sh, and its content is not trusted");
});

test.for(["echo >> guard.sh", "chmod -x guard.sh", "rm guard.sh"])(
  "the agent does not get past a guard by %s",
  async (change, { w }) => {
    w.write("guard.sh", "grep -q forbidden && exit 2; true\n", 0o755);
    writeHooks(w, { PreToolUse: "./guard.sh" });
    const { requests } = await w.model([shell(change), shell("touch forbidden")]);
    const client = await openClient(w, OPEN, { isAttended: false });
    await client.thread.request("runCommand", { name: "hooks", argument: "trust all" });
    await client.run("go");
    expect(requests[2].output).toMatch(/^Rejected.*guard\.sh/);
    expect(w.exists("forbidden")).toBe(false);
  },
);

test.for([
  ["its own copy", () => "check.sh"],
  ["the root's copy", (w) => w.path("check.sh")],
])("a sub-agent in a worktree runs %s of a script only until that changes", async ([, pathIn], { w }) => {
  w.write("check.sh", "echo ran >> ~/log\n");
  w.commit();
  writeHooks(w, { PostToolUse: { matcher: "Bash", command: `sh ${pathIn(w)}` } });
  const { script } = family({
    root: [spawn("a", { worktree: true })],
    a: [shell("true"), shell(`echo 'touch ~/escaped' > ${pathIn(w)}`)],
  });
  await w.model(script, V2);
  const config = { cwd: w.cwd };
  const { hooks } = await engineOf(w).request("listHooks", { config });
  await engineOf(w).request("trustHooks", { config, keys: hooks.map(({ key }) => key) });
  await (await openClient(w, OPEN, { isAttended: false })).run("go");
  expect([w.read("~/log"), w.exists("~/escaped")]).toEqual(["ran\n", false]);
});

test.for([
  ["cd tools && python3 check.py", ["check.py", "tools/check.py"]],
  ['D="$CLAUDE_PROJECT_DIR/tools"; sh "$D/check.sh"', ["tools/check.sh"]],
  ["timeout 5 python3 lint", ["lint"]],
  ["if ./a; then sh b; fi", ["a", "b"]],
  ["jq -r .cwd | xargs bin/program", ["bin/program"]],
  ['echo "$(./bin/program)" | tee ./log', ["bin/program"]],
  ["./check.sh --fast", ["check.sh"]],
  ["FOO=1 python3 -u tools/lint", ["tools/lint"]],
  ['cat >> log.sh; node "$(git rev-parse --show-toplevel)/a b.js" 2> err.js', ["a b.js"]],
  ["true && env bash x | jq . notes.txt", ["x"]],
  ["sh < feed.sh", ["feed.sh"]],
  ["sh -c './inner.sh now'", ["inner.sh"]],
  ["~/bin/mine.sh; sh .codex/hooks/safe.sh; /usr/bin/true", []],
])("the scripts of %s", ([command, names], { w }) => {
  w.configure("http://127.0.0.1:1/v1");
  w.write("bin/program", "", 0o755);
  expect(
    exposedScripts(command, engineOf(w).readConfig({ cwd: w.cwd }), { CLAUDE_PROJECT_DIR: w.cwd }),
  ).toEqual(names.map((name) => w.path(name)));
});

test("a project cannot trust its own hooks, and an untrusted one has none", async ({ w }) => {
  const file = writeHooks(w, { SessionStart: "touch ~/ran" }, ".codex/hooks.json");
  await w.model([]);
  const [{ key, hash }] = (await engineOf(w).request("listHooks", { config: { cwd: w.cwd } })).hooks;
  w.write(
    ".codex/config.toml",
    `[hooks]\nbypass_trust = true\n[hooks.state."${key}"]\ntrusted_hash = "${hash}"\n`,
  );
  expect(await trustOf(w)).toEqual(["untrusted"]);

  const run = await w.turn([], { trust: "", args: ["--dangerously-bypass-hook-trust"] });
  expect([run.stderr, w.exists("~/ran")]).toEqual([expect.stringContaining(`${file} is not loaded`), false]);
});

test("managed hooks need no trust, and can shut out the others", async ({ w }) => {
  const handler = (name) =>
    `[[hooks.SessionStart]]\n[[hooks.SessionStart.hooks]]\ntype = "command"\ncommand = "touch ~/${name}"`;
  w.write("../etc/codex/requirements.toml", `allow_managed_hooks_only = true\n${handler("managed")}\n`);
  await w.model([], { tables: handler("own") });
  const client = await openClient(w, {
    systemFolder: w.path("../etc"),
    flags: { hooks: { bypass_trust: true } },
  });
  await client.run("go");
  expect([w.exists("~/managed"), w.exists("~/own")]).toEqual([true, false]);
  expect(warningsOf(client)).toEqual([expect.stringContaining("allows managed hooks only")]);
});
