// What a model's catalog entry decides about a thread.
import { expect } from "vitest";
import { openServer } from "../app-server/support.ts";
import { install, writeMarketplace } from "../plugins/support.ts";
import { engineOf, openClient, resuming } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";

function catalog(w, ...rows) {
  const models = rows.map((row, priority) => ({ context_window: 100_000, priority, ...row }));
  return `model_catalog_json = "${w.write("~/models.json", JSON.stringify({ models }))}"`;
}
const withHidden = (w) => catalog(w, { slug: "secret", visibility: "hide" }, { slug: "usual" });
const warningsOf = ({ seen }) => seen.flatMap(({ type, message }) => (type === "warning" ? message : []));

test("a hidden model is neither listed nor the default, and can still be named", async ({ w }) => {
  await w.model([], { top: withHidden(w) });
  w.write("~/.codex/config.toml", w.read("~/.codex/config.toml").replace(/^model = .*\n/, ""));
  expect((await openClient(w)).thread.info.model).toBe("usual");
  expect((await openClient(w, { flags: { model: "secret" } })).thread.info.model).toBe("secret");
  const listing = await engineOf(w).request("listModels", { config: { cwd: w.cwd } });
  expect(listing).toMatchObject({ models: [{ model: "usual" }], hidden: [{ model: "secret" }] });
});

test("a client sees hidden models if it asks, and which can hear", async () => {
  const { w, model, client } = await openServer();
  const rows = [
    { slug: "secret", visibility: "hide" },
    { slug: "usual", input_modalities: ["text", "audio"] },
  ];
  w.configure(model.url, { slug: "usual", top: catalog(w, ...rows) });
  const usual = { id: "usual", hidden: false, inputModalities: ["text", "audio"] };
  expect((await client.call("model/list")).data).toMatchObject([usual]);
  expect((await client.call("model/list", { includeHidden: true })).data).toMatchObject([
    usual,
    { id: "secret", hidden: true },
  ]);
});

test.for([
  ["typo", true, true, "usual"],
  ["typo", false, true, "typo"],
  ["secret", true, true, "secret"],
  ["gpt-5.5-next", true, false, "gpt-5.5-next"],
])("the name %s, replaceable: %s, with a catalog: %s, runs on %s", async (row, { w }) => {
  const [slug, mayReplaceModel, hasCatalog, used] = row;
  const { requests } = await w.model([], { slug, top: hasCatalog ? withHidden(w) : "" });
  const client = await openClient(w, {}, { mayReplaceModel });
  await client.run("go");
  expect(requests[0].body.model).toBe(used);
  const isReplaced = used !== slug;
  expect(client.decisions("model")).toEqual(isReplaced ? ["replaced by code"] : []);
  expect(warningsOf(client).some((text) => text.includes('has no model "typo"'))).toBe(isReplaced);
});

test.for([
  ["the catalog's", { default: "SAYS-default", plan: "SAYS-plan" }, "", true, ["SAYS-default", "SAYS-plan"]],
  ["the client's, where the catalog has none", { plan: null }, "", true, ["SAYS-client"]],
  ["none for the default mode, with nobody there", { default: "SAYS-default" }, "", false, ["SAYS-client"]],
  [
    "none, if it is turned off",
    { plan: "SAYS-plan" },
    "include_collaboration_mode_instructions = false",
    true,
    null,
  ],
])("a mode's text is %s", async ([, collaboration_modes, top, isAttended, told], { w }) => {
  const models = catalog(w, { slug: "gpt-5.5", model_messages: { collaboration_modes } });
  const { requests } = await w.model([], { top: `${models}\n${top}` });
  const client = await openClient(w, {}, { isAttended });
  await client.run("one");
  await client.thread.request("configure", { mode: { name: "plan", instructions: "SAYS-client" } });
  await client.run("two");
  expect(requests[1].text.match(/SAYS-\w+/g)).toEqual(told);
});

test("a client of the app server can allow that", async () => {
  const { w, model, client } = await openServer();
  w.configure(model.url, { slug: "usual", top: withHidden(w) });
  const started = await client.call("thread/start", { model: "typo", allowProviderModelFallback: true });
  expect(started.model).toBe("usual");
});

test("the model that stands in has the reviewer that the requirements give it", async ({ w }) => {
  w.write("../etc/codex/requirements.toml", 'auto_review.required_on_models = ["usual"]');
  await w.model([], { slug: "typo", top: withHidden(w) });
  const { thread } = await openClient(w, { systemFolder: w.path("../etc") }, { mayReplaceModel: true });
  expect(thread.info).toMatchObject({ model: "usual", approvalsReviewer: "auto_review" });
});

test.for([true, false])("a model is told of plugins if its entry says %s", async (isWanted, { w }) => {
  const top = catalog(w, { slug: "gpt-5.5", include_plugin_usage_instructions: isWanted });
  const { requests } = await w.model([], { top });
  await install(w, writeMarketplace(w));
  await (await openClient(w)).run("go");
  expect(requests[0].text.includes("<plugins_instructions>")).toBe(isWanted);
});

const ITEM = { type: "compaction", id: "cmp_1", encrypted_content: "opaque-bytes" };

test.for([
  ["gpt-6-sol", ["gpt-6-sol", "gpt-6-sol"], true],
  ["gpt-5.5", ["gpt-6-astra", "gpt-5.5", "gpt-5.5"], false],
])("a provider's summary goes on to %s only if the hashes match", async ([model, asked, isKept], { w }) => {
  const provider = 'capabilities = { remote_compaction = "v2" }';
  const { requests } = await w.model([say("one"), ITEM], { slug: "gpt-6-astra", provider });
  const first = await openClient(w);
  await first.run("one");
  await first.run({ type: "compact" });
  await first.close();
  const second = await openClient(w, { flags: { model } }, resuming(first.thread.info.id));
  await second.run("two");
  await second.run("three");
  expect(requests.slice(2).map(({ body }) => body.model)).toEqual(asked);
  expect(requests.at(-1).text.includes("opaque-bytes")).toBe(isKept);
  expect(requests.at(-1).text.match(/<model_switch>/g)).toHaveLength(1);
});

test("a field that a model can do without is ignored if it has another type", async ({ w }) => {
  const names = [
    "visibility",
    "comp_hash",
    "web_search_tool_type",
    "model_specialty",
    "auto_review_model_override",
  ];
  await w.model([], {
    slug: "odd",
    top: catalog(w, { slug: "odd", ...Object.fromEntries(names.map((name) => [name, 7])) }),
  });
  expect((await openClient(w)).thread.info.contextWindow).toBe(100_000);
});
