import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { box, serverPid, test } from "../remote/support.ts";
import { shell } from "../support/scripted-model.mjs";
import { heldStep, openServer } from "./support.ts";

test("a configured environment joins a running turn, stays with the thread, and has a status", async ({
  far,
}) => {
  const held = heldStep(shell("true"));
  const script = [held.step, shell("touch there", { environment_id: "box" })];
  const { client } = await openServer(script, { tables: box(far) });
  const about = (method, environmentId = "box") => client.call(`environment/${method}`, { environmentId });
  expect(await about("status")).toEqual({ status: "pending" });
  expect(await about("status", "other")).toMatchObject({ status: "unknown" });
  await expect(client.call("environment/add", { environmentId: "other" })).rejects.toThrow("[environments]");
  expect(await about("info")).toEqual({
    shell: { name: "bash", path: "/bin/bash" },
    cwd: pathToFileURL(far.cwd).href,
  });

  const threadId = await client.startThread({ sandbox: "workspace-write" });
  const turnId = await client.startTurn(threadId);
  await held.reached;
  const attach = (cwd) =>
    client.call("thread/environment/attach", { threadId, turnId, environmentId: "box", cwd });
  await expect(attach(far.home)).rejects.toThrow(`works in ${far.cwd}`);
  await attach(far.cwd);
  held.release();
  await client.ended(turnId);
  expect(far.exists("there")).toBe(true);
  await expect(attach(far.cwd)).rejects.toThrow("no longer active");

  await client.call("thread/unsubscribe", { threadId });
  await client.call("thread/resume", { threadId });
  expect(await about("status")).toEqual({ status: "ready" });
  process.kill(serverPid(far), "SIGKILL");
  await client.next("thread/environment/disconnected");
  expect(await about("status")).toMatchObject({ status: "disconnected" });
});
