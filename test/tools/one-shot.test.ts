import { expect } from "vitest";
import { firstWaitMs } from "../../src/tools/shell/limits.ts";
import { load } from "../config/load.ts";
import { engineOf, openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { shell } from "../support/scripted-model.mjs";

const OFF = "[features]\nunified_exec = false";
const FULL_ACCESS = 'sandbox_mode = "danger-full-access"';
const toolsOf = ({ body }) =>
  Object.fromEntries(body.tools.map((tool) => [tool.name, tool.parameters?.properties]));

test("where requirements rule out sessions, a command is killed at its timeout", async ({ w }) => {
  const steps = [shell("sleep 600", { timeout_ms: 1 }), shell("echo in time", { timeout_ms: 600_000 })];
  const { requests } = await w.model(steps, { top: FULL_ACCESS });
  w.write("../etc/codex/requirements.toml", OFF);
  const engine = engineOf(w);
  const startThread = (_config, request) => engine.openThread(load(w), request);
  const client = await openClient(w, {}, {}, { startThread });
  await client.run("go");

  const tools = toolsOf(requests[0]);
  expect(tools).not.toHaveProperty("write_stdin");
  expect(["timeout_ms", "yield_time_ms", "tty"].filter((name) => name in tools.exec_command)).toEqual([
    "timeout_ms",
  ]);
  expect(requests[1].output).toMatch(/exited with code 124\n.*\nOutput:\n\nIt was killed after 1 ms/);
  expect(requests[2].output).toMatch(/exited with code 0\n.*\nOutput:\nin time\n$/);
  const { item } = client.seen.find(
    ({ type, item }) => type === "itemCompleted" && item.type === "commandExecution",
  );
  expect(item).toMatchObject({ status: "failed", exitCode: 124 });
});

test("the same switch in the user's config changes nothing", async ({ w }) => {
  const { requests } = await w.model([], { tables: OFF });
  await (await openClient(w)).run("go");
  expect(toolsOf(requests[0])).toHaveProperty("write_stdin");
});

test("on Windows the first wait is at least ten seconds", () => {
  expect([firstWaitMs(1, "win32"), firstWaitMs(20_000, "win32"), firstWaitMs(1, "linux")]).toEqual([
    10_000, 20_000, 250,
  ]);
});
