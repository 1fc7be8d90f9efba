import { expect } from "vitest";
import { TiroError } from "../../src/base/errors.ts";
import { test } from "../support/fixtures.ts";
import { KEY, listen, open } from "./support.ts";

/** Opens a model on a server whose model list holds `data`. */
async function openListed(data, options) {
  const requests = [];
  const { origin } = await listen((request, response) => {
    requests.push(request);
    response.end(JSON.stringify({ data }));
  });
  const { model, warnings } = await open(`${origin}/v1/`, options);
  return { info: model.info, warnings, requests };
}

test("the default model opens with no request and no warning", async () => {
  expect(await openListed([], { slug: undefined })).toEqual({
    info: {
      slug: "gpt-6.3-astra",
      audioFormats: ["wav", "mpeg", "mp4", "webm", "ogg"],
      isWindowGuessed: false,
      contextWindow: 272_000,
      toolOutputTokenLimit: 10_000,
      freeformTools: true,
      codeMode: true,
      knowsApplyPatch: true,
      acceptsImages: true,
      reasoningEffort: "low",
      extraTools: ["clock", "request_user_input_async", "send_message_to_user_async"],
      catalog: expect.arrayContaining([expect.objectContaining({ slug: "gpt-5.5" })]),
      instructions: undefined,
    },
    warnings: [],
    requests: [],
  });
});

test.each([
  ["gpt-5.5-2026-04-23", 272_000],
  ["openai/gpt-6.2-sol", 500_000],
  ["openai.gpt-5.5", 272_000],
  ["gpt-5", 400_000],
  ["us.anthropic.claude-haiku-4-5-20251001-v1:0", 200_000],
  ["gpt-oss-20b", 32_768],
])("%s has a window of %i", async (slug, contextWindow) => {
  expect((await openListed([], { slug })).info).toMatchObject({ slug, contextWindow });
});

test.each([
  [{ slug: "gpt-6-sol" }, true],
  [{ slug: "gpt-5.5" }, false],
  [{ slug: "gpt-5.5", codeMode: true }, true],
])("with %j, code mode is %s", async (options, codeMode) => {
  expect(await openListed([], options)).toMatchObject({ info: { codeMode }, warnings: [] });
});

test.each([
  ["gpt-6.3-astra", "ultra", "xhigh"],
  ["gpt-5.6-sol", "ultra", "max"],
  ["other", "ultra", "medium"],
  ["gpt-6.3-astra", "persistent", "disabled"],
  ["gpt-5.5", "max", "max"],
])("%s at the effort %s is sent %s", async (slug, reasoningEffort, sent) => {
  expect((await openListed([], { slug, reasoningEffort })).info.reasoningEffort).toBe(sent);
});

test.each([
  ["azure/gpt-4.1", { knowsApplyPatch: true, acceptsImages: true }],
  ["gpt-oss:20b", { knowsApplyPatch: true, acceptsImages: false }],
  ["claude-sonnet-4-5", { knowsApplyPatch: false, acceptsImages: true }],
  ["qwen3", { knowsApplyPatch: false, acceptsImages: false }],
])("%s is known by its family", async (slug, info) => {
  expect((await openListed([], { slug })).info).toMatchObject(info);
});

test("Chat Completions has no free-form tools", async () => {
  expect((await openListed([], { provider: { wireApi: "chat" } })).info.freeformTools).toBe(false);
});

test.each([
  [[{ id: "other.gguf", meta: { n_ctx: 8192, n_ctx_train: 131_072 } }]],
  [
    [
      { id: "other", max_model_len: 1 },
      { id: "mine", max_model_len: 8192 },
    ],
  ],
  [[{ id: "mine", context_length: 8192, meta: null }]],
  [[{ id: "mine", loaded_context_length: 8192, max_context_length: 131_072 }]],
])("an unknown model's window is read from %j", async (data) => {
  const { info, warnings, requests } = await openListed(data, { slug: "mine" });
  expect(info).toMatchObject({ contextWindow: 8192, toolOutputTokenLimit: 1024, freeformTools: false });
  expect(warnings).toEqual([]);
  expect([requests[0].url, requests[0].headers.authorization]).toEqual(["/v1/models", `Bearer ${KEY}`]);
});

test.each([
  [[{ id: "mine", meta: { n_ctx_train: 131_072 } }]],
  [[{ id: "other", context_length: 8192 }]],
  [[{ id: "mine", context_length: -1 }]],
  ["nonsense"],
])("%j leaves a cautious window and one warning", async (data) => {
  const { info, warnings } = await openListed(data, { slug: "mine" });
  expect(info.contextWindow).toBe(32_768);
  expect(warnings).toEqual([expect.stringContaining("model_context_window")]);
});

test("a model list that never comes does not hold up the start", async () => {
  const { origin } = await listen(() => {});
  expect((await open(origin, { slug: "mine" })).model.info.contextWindow).toBe(32_768);
});

test("sizes from the config spare the request", async () => {
  const opened = await openListed([], { slug: "mine", contextWindow: 4096, toolOutputTokenLimit: 2000 });
  expect(opened).toMatchObject({
    info: { contextWindow: 4096, toolOutputTokenLimit: 2000 },
    warnings: [],
    requests: [],
  });
});

test("a catalog file sets the default, and its longest slug wins", async ({ w }) => {
  const mine = {
    slug: "mine",
    priority: 1,
    context_window: 64_000,
    truncation_policy: { mode: "bytes", limit: 8000 },
    apply_patch_tool_type: "freeform",
    input_modalities: ["text"],
    default_reasoning_level: "high",
    base_instructions: "Mine.",
  };
  const models = [{ slug: "gpt-5.5", context_window: 1000 }, mine, { slug: "mine-xl", context_window: 2000 }];
  const catalogFile = w.write("models.json", `\uFEFF${JSON.stringify({ models })}\r\n`);
  const infoOf = async (slug) => (await openListed([], { catalogFile, slug })).info;
  expect(await infoOf(undefined)).toEqual({
    slug: "mine",
    wantsGuides: {},
    permissionTexts: {},
    catalog: ["mine", "gpt-5.5", "mine-xl"].map((slug) => expect.objectContaining({ slug })),
    contextWindow: 64_000,
    isWindowGuessed: false,
    nativeToolSearch: false,
    hostedSearch: ["cached", "indexed", "live"],
    toolOutputTokenLimit: 2000,
    freeformTools: true,
    codeMode: false,
    knowsApplyPatch: true,
    acceptsImages: false,
    reasoningEffort: "high",
    instructions: "Mine.",
  });
  expect((await infoOf("mine-xl-q4")).contextWindow).toBe(2000);
  expect((await infoOf("gpt-5.5")).contextWindow).toBe(1000);
});

test.for([
  [undefined, "no such file"],
  ["{", "JSON"],
  ['{"models":[{"slug":"a","context_window":"big"}]}', "models.0.context_window"],
])("the catalog file %j is refused", async ([text, reason], { w }) => {
  const catalogFile = text ? w.write("models.json", text) : w.path("models.json");
  const error = await openListed([], { catalogFile }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(TiroError);
  for (const part of [catalogFile, reason, "model_catalog_json"]) expect(error.message).toContain(part);
});
