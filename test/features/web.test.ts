import { dirname } from "node:path";
import { describe, expect } from "vitest";
import { loadConfig } from "../../src/config/load-config.ts";
import { chooseSearch } from "../../src/features/web-search/choose-search.ts";
import { openModel } from "../../src/model/open-model.ts";
import { textMessage } from "../../src/protocol/history.ts";
import { hostedSearchItem } from "../../src/protocol/web-search.ts";
import { ANTHROPIC, message, text } from "../model/messages-server.ts";
import { ask, attempt, raw, scripted } from "../model/support.ts";
import { PNG, test } from "../support/fixtures.ts";
import { call, customCall, refuse, say } from "../support/scripted-model.mjs";
import { wiredTurn } from "../support/wired-thread.ts";

const json = (value) => raw(JSON.stringify(value));
const OPTIONS =
  '[tools.web_search]\ncontext_size = "low"\nallowed_domains = ["a.com"]\nlocation = { country = "US" }';
const FILTERS = {
  search_context_size: "low",
  filters: { allowed_domains: ["a.com"] },
  user_location: { type: "approximate", country: "US" },
};
const GATEWAY =
  'model_provider = "g"\nmodel_providers.g = { name = "g", base_url = "http://127.0.0.1:1/v1" }';
const CLAUDE = 'model = "anthropic/claude-sonnet-5-5"';

describe("which search is offered", () => {
  async function offered(w, settings, required) {
    w.write("~/.codex/config.toml", `model_context_window = 100000\n${settings}`);
    const systemFolder = dirname(dirname(w.write("~/etc/codex/requirements.toml", required ?? "")));
    const config = loadConfig({ cwd: w.cwd, env: { ...w.env, OPENAI_API_KEY: "k" }, systemFolder });
    const { model } = await openModel(config.model, w.env);
    const warnings = [];
    const search = chooseSearch(config, model.info, (warning) => warnings.push(warning));
    return [search ? `${search.way} ${search.options.access}` : "none", ...warnings].join("; ");
  }

  test.for([
    ["", "standalone cached"],
    ['model = "gpt-5.5"', "hosted cached"],
    ['model = "gpt-5.5"\nfeatures.standalone_web_search = true', "standalone cached"],
    ['sandbox_mode = "danger-full-access"', "standalone live"],
    ['web_search = "disabled"', "none"],
    [`model = "gpt-5.5"\n${GATEWAY}`, "none"],
    [`model = "gpt-5.5"\nweb_search = "live"\n${GATEWAY}`, "hosted live"],
    [`model = "qwen"\nweb_search = "live"\n${GATEWAY}`, "none"],
    [CLAUDE, "none"],
    [`${CLAUDE}\nweb_search = "live"`, "hosted live"],
  ])("%j gives %s", async ([settings, expected], { w }) => {
    expect(await offered(w, settings)).toBe(expected);
  });

  test("requirements lower the mode, and never raise it", async ({ w }) => {
    const allowing = (modes) => `allowed_web_search_modes = ${JSON.stringify(modes)}`;
    expect(await offered(w, 'web_search = "live"', allowing(["cached"]))).toMatch(
      /^standalone cached; .*requirements.toml/,
    );
    expect(await offered(w, "", allowing(["live"]))).toBe("none");
    expect(await offered(w, "", allowing([]))).toBe("none");
    await expect(offered(w, 'web_search = "on"')).rejects.toThrow(/web_search.* must be one of/);
  });
});

describe("hosted search", () => {
  const SEARCH = {
    type: "web_search_call",
    id: "ws_1",
    status: "completed",
    action: { type: "search", query: "cats" },
  };

  test("is declared as Codex does, replayed, and given up if the server has none", async ({ w }) => {
    const script = [
      [SEARCH, call("update_plan", { plan: [] })],
      refuse(400, { message: "Tool 'web_search' is not supported" }),
    ];
    const { requests, end } = await wiredTurn(w, script, { top: 'web_search = "indexed"', tables: OPTIONS });
    const declared = requests.map(({ body }) => body.tools.find(({ type }) => type === "web_search"));
    expect(declared[0]).toEqual({
      type: "web_search",
      external_web_access: true,
      indexed_web_access: true,
      search_content_types: ["text", "image"],
      ...FILTERS,
    });
    expect(requests[1].body.input).toContainEqual(SEARCH);
    expect([declared[2], end.status]).toEqual([undefined, "completed"]);
  });

  test("is live with --search, and shows as Codex's event", async ({ w }) => {
    const run = await w.turn([[SEARCH, say("Cats purr.")]], { args: ["--search"] });
    expect(run.last.body.tools).toContainEqual({
      type: "web_search",
      external_web_access: true,
      search_content_types: ["text", "image"],
    });
    const item = { id: "item_0", type: "web_search", call_id: "ws_1", query: "cats", action: SEARCH.action };
    expect(run.events.slice(2, 4)).toEqual([
      { type: "item.started", item },
      { type: "item.completed", item },
    ]);
  });

  test("on Anthropic, it is one entry that goes back there alone, and the answer is one message", async () => {
    const tools = [{ kind: "webSearch", name: "web_search", access: "live", allowedDomains: ["a.com"] }];
    const blocks = [
      { type: "server_tool_use", id: "srv_1", name: "web_search", input: { query: "cats" } },
      { type: "web_search_tool_result", tool_use_id: "srv_1", content: [{ encrypted_content: "sealed" }] },
    ];
    const unanswered = { ...blocks[0], id: "srv_2" };
    const { model, requests } = await scripted(
      () => message([...blocks, text("Cats "), text("purr."), unanswered]),
      ANTHROPIC,
    );
    const { entries } = await ask(model, { tools });
    expect(requests[0].body.tools).toEqual([
      { type: "web_search_20250305", name: "web_search", allowed_domains: ["a.com"] },
    ]);
    expect(hostedSearchItem(entries[0], "")).toMatchObject({ id: "srv_1", query: "cats" });

    const history = [textMessage("user", "hi"), ...entries];
    await ask(model, { tools, history });
    expect(requests[1].body.messages[1].content).toEqual([...blocks, text("Cats purr.")]);
    expect((await attempt(say("ok"), {}, { history })).request.text).not.toContain("srv_1");
  });
});

describe("standalone search", () => {
  const options = { provider: "supports_standalone_web_search = true", tables: OPTIONS };
  const commands = { search_query: [{ q: "cats" }, { q: "dogs" }] };

  test("runs from a cell, and shows as Codex's event", async ({ w }) => {
    const script = [
      customCall("exec", `text(await tools.web__run(${JSON.stringify(commands)}))`),
      json({ output: "Cats purr." }),
    ];
    const run = await w.turn(script, { ...options, slug: "gpt-6.3-astra" });
    expect(run.requests[1].url).toBe("/v1/alpha/search");
    expect(run.requests[1].body).toEqual({
      id: run.threadId,
      model: "gpt-6.3-astra",
      input: [textMessage("user", "go")],
      commands,
      settings: { ...FILTERS, allowed_callers: ["direct"], external_web_access: false },
      max_output_tokens: 10_000,
    });
    expect(run.last.output).toContain("Cats purr.");
    const item = {
      id: "item_0",
      type: "web_search",
      call_id: expect.any(String),
      query: "cats ...",
      action: { type: "search", queries: ["cats", "dogs"] },
    };
    expect(run.events.slice(2, 4)).toEqual([
      { type: "item.started", item },
      { type: "item.completed", item },
    ]);
  });

  test("a failure goes to the model, without the key", async ({ w }) => {
    const script = [
      { ...call("run", commands), namespace: "web" },
      refuse(403, { message: `No search for ${w.env.MOCK_KEY}` }),
    ];
    const { requests, end } = await wiredTurn(w, script, options);
    expect(requests[2].output).toMatch(/alpha\/search failed with HTTP 403: No search for \[redacted\]/);
    expect(end.status).toBe("completed");
  });
});

describe("image generation", () => {
  const options = { top: "features.image_generation = true" };
  const imagegen = (input) => ({
    ...call("imagegen", { prompt: "a dot", ...input }),
    namespace: "image_gen",
  });
  const made = json({ data: [{ b64_json: PNG.toString("base64") }] });

  test("makes, saves, shows and edits an image", async ({ w }) => {
    w.write("dot.png", PNG);
    const script = [
      imagegen(),
      made,
      imagegen({ num_last_images_to_include: 1 }),
      made,
      imagegen({ referenced_image_paths: ["dot.png"] }),
      made,
    ];
    const { requests, items } = await wiredTurn(w, script, options);
    const { savedPath, status } = items.find(({ type }) => type === "imageGeneration");
    expect([status, w.read(savedPath, null)]).toEqual(["completed", PNG]);
    expect(requests[1]).toMatchObject({
      url: "/v1/images/generations",
      body: { prompt: "a dot", model: "gpt-image-2" },
    });
    const image_url = `data:image/png;base64,${PNG.toString("base64")}`;
    expect(requests[2].body.input.at(-1).output).toMatchObject([
      { image_url },
      { text: expect.stringContaining(savedPath) },
    ]);
    for (const edit of [requests[3], requests[5]])
      expect([edit.url, edit.body.images]).toEqual(["/v1/images/edits", [{ image_url }]]);
  });

  test("bad input and a bad answer are told to the model", async ({ w }) => {
    const script = [imagegen({ referenced_image_paths: ["none.png"] }), imagegen(), json({ data: [] })];
    const { requests, items } = await wiredTurn(w, script, options);
    expect(requests.at(-1).outputs).toEqual([
      expect.stringContaining("no image at"),
      "The provider answered with no image.",
    ]);
    expect(items).toContainEqual(expect.objectContaining({ type: "imageGeneration", status: "failed" }));
  });

  test("is off unless asked for", async ({ w }) => {
    expect((await wiredTurn(w, [])).requests[0].text).not.toContain("imagegen");
  });
});
