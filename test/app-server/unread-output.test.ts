import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { newWorld } from "./support.ts";

const MEBIBYTE = 2 ** 20;

/** Nothing reads its stdout. An error repeats its request's id, so a long id makes a long answer. */
function startUnread(command) {
  const w = newWorld();
  const child = spawn(w.agent, [command], { cwd: w.cwd, env: w.env });
  w.defer(() => child.kill("SIGKILL"));
  child.stdin.on("error", () => {});
  const ask = (bytes) => child.stdin.write(`${JSON.stringify({ id: "x".repeat(bytes), method: "none" })}\n`);
  return { child, ask, exited: once(child, "exit") };
}

test("the server exits after it has dropped a client that never reads", async () => {
  const { child, ask, exited } = startUnread("app-server");
  for (let count = 0; count < 80; count++) ask(MEBIBYTE);
  expect(String(await once(child.stderr, "data"))).toContain("bytes unread");
  expect(await exited).toEqual([1, null]);
});

test("a stop signal ends a server whose output is not read", async () => {
  const { child, ask, exited } = startUnread("mcp-server");
  ask(4 * MEBIBYTE);
  await once(child.stdout, "readable");
  child.kill("SIGTERM");
  expect(await exited).toEqual([1, null]);
});
