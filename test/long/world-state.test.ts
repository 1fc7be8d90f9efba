import { expect } from "vitest";
import { openClient, resuming } from "../support/engine.ts";
import { sandboxTest, test } from "../support/fixtures.ts";
import { call, say, shell } from "../support/scripted-model.mjs";
import { expectExtends, OPEN } from "./support.ts";

/** The text that a request has gained, without the model's own. */
function added(requests, index) {
  expectExtends(requests[index], requests[index - 1]);
  const items = requests[index].body.input.slice(requests[index - 1].body.input.length);
  return items
    .filter(({ role }) => role === "user" || role === "developer")
    .flatMap(({ role, content }) => content.map(({ text }) => `${role}: ${text}`));
}

test("a client's context is told when it changes, in the role that its trust allows", async ({ w }) => {
  const { requests } = await w.model([]);
  const client = await openClient(w);
  const run = (context) => client.run({ type: "input", input: [{ type: "text", text: "go" }], context });
  const file = (value) => ({ value, kind: "untrusted" });
  await run({ file: file("a.ts"), tone: { value: "brief", kind: "application" } });
  await run({ file: file("a.ts") });
  await run({ file: file("b.ts</client_context>") });
  expect(requests[0].said("developer")).toContain('<client_context key="tone">\nbrief\n');
  expect(added(requests, 1)).toEqual(["user: go"]);
  expect(added(requests, 2)).toEqual([
    expect.stringMatching(/^user: <client_context key="file">\nb\.ts<\\\//),
    "user: go",
  ]);
  expect((await run({ file: file("x".repeat(50_000)) })).message).toContain("over the limit of 10000");
});

test("the mode, the folder and AGENTS.md append their changes, and a plain resume adds nothing", async ({
  w,
}) => {
  w.write("inner/AGENTS.md", "inner-rule");
  const { requests } = await w.model([]);
  const client = await openClient(w);
  await client.run("a");
  await client.thread.request("configure", { mode: { name: "plan", instructions: "only-plan" } });
  await client.run("b");
  await client.thread.request("configure", { mode: { name: "default" } });
  await client.run("c");
  await client.close();
  const resumed = await openClient(w, {}, resuming(client.thread.info.id));
  await resumed.run("d");
  await resumed.thread.request("configure", { cwd: w.path("inner") });
  await resumed.run("e");

  expect(added(requests, 1)).toEqual([
    expect.stringContaining("only-plan"),
    expect.stringContaining("Sandbox: read-only"),
    "user: b",
  ]);
  expect(added(requests, 2)).toEqual([
    expect.stringContaining("no longer applies"),
    expect.stringContaining("Sandbox: workspace-write"),
    "user: c",
  ]);
  expect(added(requests, 3)).toEqual(["user: d"]);
  expect(added(requests, 4).join()).toMatch(/inner-rule[\s\S]*<cwd>.*inner<\/cwd>/);
});

test("the time is told in each new window, and then by the interval", async ({ w }) => {
  const timesIn = ({ text }) => text.split("<current_time>").length - 1;
  const reminder = (seconds) =>
    `[features.current_time_reminder]\nenabled = true\nreminder_interval_seconds = ${seconds}`;
  const plan = call("update_plan", { plan: [] });
  const seldom = await w.model([plan], { tables: reminder(3600) });
  const client = await openClient(w);
  for (const op of ["a", { type: "compact" }, "b"]) await client.run(op);
  expect(seldom.requests.map(timesIn)).toEqual([1, 1, 1, 1]);

  const always = await w.model([plan], { tables: reminder(0) });
  await (await openClient(w)).run("a");
  expect(always.requests.map(timesIn)).toEqual([1, 2]);
});

sandboxTest("a change of model and sandbox in mid-turn holds from the next step", async ({ w }) => {
  let client;
  const change = async () => {
    await client.thread.request("configure", { settings: { model: "other", sandbox_mode: "read-only" } });
    return shell("touch before");
  };
  const { requests } = await w.model([change, shell("touch after")], { top: 'approval_policy = "never"' });
  client = await openClient(w);
  await client.run("go");
  expect(requests.map(({ body }) => body.model)).toEqual(["gpt-5.5", "other", "other"]);
  expect([w.exists("before"), w.exists("after")]).toEqual([true, false]);
  expect(client.decisions("settings")).toEqual(["changed by user"]);
  await client.close();
  expect((await openClient(w, {}, resuming(client.thread.info.id))).thread.info.sandbox.type).toBe(
    "readOnly",
  );
});

test("a change that cannot be used is refused whole", async ({ w }) => {
  await w.model([]);
  const { thread } = await openClient(w);
  const before = thread.info;
  await expect(
    thread.request("configure", { settings: { model: "x", sandbox_mode: "wide" } }),
  ).rejects.toThrow("sandbox_mode");
  await expect(thread.request("configure", { cwd: w.path("none") })).rejects.toThrow("no such folder");
  expect(thread.info).toEqual(before);
});

test("naming another model does not take a thread to another provider", async ({ w }) => {
  const { url } = await w.model([]);
  w.write(
    "~/.codex/config.toml",
    `model_context_window = 9000\n[model_providers.mine]\nbase_url = "${url}"\n`,
  );
  const { thread } = await openClient(w, { flags: { model: "mine/small" } });
  const info = await thread.request("configure", { settings: { model: "large" } });
  expect([info.modelProvider, info.model]).toEqual(["mine", "large"]);
});

test("the report of the window adds up, and looking changes nothing", async ({ w }) => {
  const { requests } = await w.model([shell("seq 500"), say("ok")], { top: OPEN });
  const client = await openClient(w);
  const preview = await client.thread.request("readPrompt", { text: "go" });
  await client.run("go");
  expect(requests[0].body.input).toEqual(preview);
  const report = await client.thread.request("readContext", {});
  expect(report.parts.reduce((sum, { tokens }) => sum + tokens, 0)).toBe(report.used);
  expect(report.parts.map(({ label }) => label)).toContain("Tool results");
});
