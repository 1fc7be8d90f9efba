import { expect, test } from "vitest";
import { hooksOf } from "../../src/features/hooks/hook.ts";
import { withPluginPaths } from "../../src/features/hooks/run-hook.ts";
import { trustedForm } from "../../src/features/hooks/trust.ts";

// From Codex's `hooks/list` on Linux, with and without `commandWindows`.
const HASH_OF_A = "sha256:f33622ba8381ebf002217985a3513a3f71de80b71e3ea667e18d0efec90f673c";

function hookOn(platform, fields) {
  const events = { PreToolUse: [{ hooks: [{ type: "command", ...fields }] }] };
  return hooksOf({ file: "f", name: "f", origin: "user", events }, () => {}, platform)[0];
}

test.for([
  ["linux", { command: "a", commandWindows: "b" }],
  ["linux", { command: "a", commandWindows: 7 }],
  ["win32", { command: "b", commandWindows: "a" }],
  ["win32", { command: "", command_windows: "a" }],
  ["win32", { command: "a", commandWindows: "" }],
  ["win32", { command: "a" }],
])("on %s, %j runs `a` and has its hash", ([platform, fields]) => {
  expect(hookOn(platform, fields)).toMatchObject({ command: "a", hash: HASH_OF_A });
});

test("trust in `command` keeps that running, and does not pass to `commandWindows`", () => {
  const hook = hookOn("win32", { command: "a", commandWindows: "b" });
  const runsUnder = (trusted_hash) =>
    trustedForm(hook, [{ kind: "user", table: { hooks: { state: { [hook.key]: { trusted_hash } } } } }])
      .command;
  expect([runsUnder(HASH_OF_A), runsUnder(hook.hash)]).toEqual(["a", "b"]);
});

test.for([
  ["pwsh.exe", "C:\\a b", 'run "${env:PLUGIN_ROOT}/x" ${HOME}'],
  ["/bin/bash", "/plain", 'run "/plain/x" ${HOME}'],
  ["/bin/bash", "/$(odd)", 'run "${PLUGIN_ROOT}/x" ${HOME}'],
])("%s gets a plugin's folder %s as text, never as code", ([shell, PLUGIN_ROOT, expected]) => {
  expect(withPluginPaths('run "${PLUGIN_ROOT}/x" ${HOME}', { PLUGIN_ROOT }, shell)).toBe(expected);
});
