import { expect, test } from "vitest";
import { storeThread } from "../store/rollouts.mjs";
import { openServer } from "./support.ts";

test("no switch of a client's beats a project's config or a later setting of the user's", async () => {
  const { w, client } = await openServer();
  const isOn = async (name) =>
    (await client.call("experimentalFeature/list")).data.find((feature) => feature.name === name).enabled;
  await client.call("experimentalFeature/enablement/set", {
    enablement: { memories: true, view_image: false },
  });
  expect([await isOn("memories"), await isOn("view_image")]).toEqual([true, false]);
  await client.call("config/value/write", { keyPath: "features.memory_tool", value: false });
  w.write(".codex/config.toml", "[features]\nview_image = true");
  expect([await isOn("memories"), await isOn("view_image")]).toEqual([false, true]);
});

test("a client switches a feature for later threads, but no guard", async () => {
  const { client, model } = await openServer();
  const enablement = { view_image: false, hooks: false, unheard_of: true };
  expect(await client.call("experimentalFeature/enablement/set", { enablement })).toEqual({
    enablement: { view_image: false },
  });
  await client.turn(await client.startThread());
  await client.call("experimentalFeature/enablement/set", { enablement: { view_image: true } });
  await client.turn(await client.startThread());
  const hasTool = ({ body }) => body.tools.some(({ name }) => name === "view_image");
  expect(model.requests.map(hasTool)).toEqual([false, true]);
});

test("the personality none takes that section out of a catalog's instructions", async () => {
  const { w, client, model } = await openServer();
  const models = [
    { slug: "gpt-5.5", context_window: 100_000, base_instructions: "# Personality\nWarm\n# Work\nWell" },
  ];
  const config = { model_catalog_json: w.write("~/models.json", JSON.stringify({ models })) };
  await client.turn(await client.startThread({ config, personality: "none" }));
  expect(model.requests[0].said("developer")).toMatch(/^# Work\nWell/);
});

test("an approved plan comes before the prompt that carries it out", async () => {
  const { w, client, model } = await openServer();
  const threadId = await client.startThread();
  const attachmentPath = w.write("plan.md", "1. Rename it");
  const { prompt } = await client.call("thread/prepareApprovedPlan", {
    threadId,
    markdown: "1. Rename it",
    attachmentPath,
  });
  const endless = { threadId, markdown: "step ".repeat(500_000) };
  await expect(client.call("thread/prepareApprovedPlan", endless)).rejects.toThrow(
    "half of the model's window",
  );
  await client.turn(threadId, prompt);
  expect(model.requests[0].said("user")).toMatch(/1\. Rename it.*approved plan.*plan\.md/s);
});

test("a thread names the program that began it, and its whole history draws a notice", async () => {
  const { w, client } = await openServer();
  const { thread } = await client.call("thread/start");
  expect(thread.originator).toBe("test");
  await client.turn(thread.id);
  await client.call("thread/unsubscribe", { threadId: thread.id });
  await client.next("thread/closed");
  storeThread(w, 1, { home: ".codex", meta: { originator: "codex_exec" } });
  expect((await client.call("thread/list")).data.map(({ originator }) => originator)).toEqual([
    "test",
    "codex_exec",
  ]);

  await client.call("thread/resume", { threadId: thread.id, excludeTurns: true });
  expect(client.heard("deprecationNotice")).toEqual([]);
  await client.call("thread/read", { threadId: thread.id, includeTurns: true });
  expect(client.heard("deprecationNotice")).toHaveLength(1);
  const { gauges } = await client.call("server/diagnostics");
  expect(gauges).toContainEqual({ name: "core.threads.live", value: 1 });
});

test("a client learns what the machine's requirements enforce", async () => {
  const requirements =
    'enforce_residency = "us"\nallowed_login_methods = ["api"]\n[models.new_thread]\nmodel = "small"';
  const { client } = await openServer([], { requirements });
  expect((await client.call("configRequirements/read")).requirements).toMatchObject({
    enforceResidency: "us",
    allowedLoginMethods: ["api"],
    models: { newThread: { model: "small", serviceTier: null } },
  });
});
