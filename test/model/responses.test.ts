import { describe, expect, test } from "vitest";
import { VERSION } from "../../src/base/version.ts";
import { outputFor, textMessage } from "../../src/protocol/history.ts";
import { call, customCall, finish, say, shell, streamItems } from "../support/scripted-model.mjs";
import { ask, attempt, CHAT, frames, KEY, PATCH_TOOL, PLAIN, raw, SHELL_TOOL, scripted } from "./support.ts";

const done = (item) => ({ type: "response.output_item.done", item });
const COMPLETED = { type: "response.completed", response: {} };
const IMAGE = { type: "input_image", image_url: "data:image/png;base64,AAAA" };
const ENCRYPTED = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "blob" };
const READABLE = {
  type: "reasoning",
  id: "rs_2",
  summary: [],
  content: [{ type: "reasoning_text", text: "hm" }],
};

describe("requests", () => {
  test("the default model's request has these fields and headers, and no others", async () => {
    const { request } = await attempt(say("ok"), {}, { tools: [SHELL_TOOL, PATCH_TOOL] });
    const { kind: _kind, ...shellFields } = SHELL_TOOL;
    const format = { type: "grammar", syntax: "lark", definition: PATCH_TOOL.grammar };
    expect(request.url).toBe("/v1/responses");
    expect(request.body).toEqual({
      model: "gpt-5.5",
      stream: true,
      input: [textMessage("developer", "Be brief."), textMessage("user", "hi")],
      tools: [
        { type: "function", ...shellFields, strict: false },
        { type: "custom", name: "apply_patch", description: "Edits.", format },
      ],
      tool_choice: "auto",
      parallel_tool_calls: true,
      reasoning: { effort: "medium" },
      store: false,
      include: ["reasoning.encrypted_content"],
      prompt_cache_key: "thread-1",
      text: { verbosity: "low" },
    });
    expect(request.headers).toEqual({
      accept: "text/event-stream",
      "accept-encoding": "gzip",
      authorization: `Bearer ${KEY}`,
      connection: "keep-alive",
      "content-length": String(request.raw.length),
      "content-type": "application/json",
      host: expect.stringContaining("127.0.0.1"),
      originator: "tiro",
      "session-id": "thread-1",
      "thread-id": "thread-1",
      "user-agent": `tiro/${VERSION}`,
    });
  });

  test("settings and the output schema reach the request", async () => {
    const options = {
      reasoningEffort: "high",
      reasoningSummary: "detailed",
      verbosity: "high",
      serviceTier: "fast",
      env: { CODEX_INTERNAL_ORIGINATOR_OVERRIDE: "codex_sdk_ts" },
      provider: {
        auth: { type: "none" },
        headers: { "X-Team": "red" },
        queryParams: { "api-version": "a&b" },
      },
    };
    const schema = { type: "object" };
    const { request } = await attempt(say("{}"), options, { outputSchema: schema });
    expect(request.url).toBe("/v1/responses?api-version=a%26b");
    expect(request.headers).toMatchObject({ originator: "codex_sdk_ts", "x-team": "red" });
    expect(request.headers.authorization).toBeUndefined();
    expect(request.body).toMatchObject({
      service_tier: "priority",
      reasoning: { effort: "high", summary: "detailed" },
      text: {
        verbosity: "high",
        format: { type: "json_schema", name: "output_schema", strict: true, schema },
      },
    });
  });

  test("history goes back as it came, less the reasoning that OpenAI would refuse", async () => {
    const patch = customCall("apply_patch", "text");
    const search = { type: "web_search_call", id: "ws_1" };
    const question = { type: "message", role: "user", content: [IMAGE] };
    const note = textMessage("developer", "note");
    const dangling = { ...ENCRYPTED, id: "rs_3" };
    const result = outputFor(patch, "ok");
    const history = [
      question,
      ENCRYPTED,
      READABLE,
      { type: "opaque", item: search },
      patch,
      result,
      dangling,
      note,
    ];
    const { request } = await attempt(say("ok"), {}, { history });
    expect(request.body.input.slice(1)).toEqual([question, ENCRYPTED, search, patch, result, note]);
  });

  test("an unknown model gets only what a chat template can take", async () => {
    const patch = customCall("apply_patch", "text");
    const broken = call("bad\0name", '{"cmd": ');
    const history = [
      textMessage("developer", "Rules."),
      { type: "message", role: "user", content: [IMAGE] },
      ENCRYPTED,
      READABLE,
      say(""),
      { type: "opaque", item: { type: "web_search_call" } },
      patch,
      broken,
      outputFor(patch, [{ type: "input_text", text: "ok" }, IMAGE]),
      outputFor(broken, "failed"),
      textMessage("developer", "Later."),
    ];
    const { request } = await attempt(say("ok"), PLAIN, { history, tools: [PATCH_TOOL] });
    const placeholder = "[image omitted: this model does not accept images]";
    expect(request.body.input).toEqual([
      textMessage("developer", "Be brief.\n\nRules."),
      textMessage("user", placeholder),
      READABLE,
      { type: "function_call", call_id: patch.call_id, name: "apply_patch", arguments: '{"input":"text"}' },
      {
        type: "function_call",
        call_id: broken.call_id,
        name: "bad_name",
        arguments: JSON.stringify({ invalid_json: '{"cmd": ' }),
      },
      { type: "function_call_output", call_id: patch.call_id, output: `ok\n${placeholder}` },
      { type: "function_call_output", call_id: broken.call_id, output: "failed" },
      textMessage("user", "Later."),
    ]);
    expect(request.body.tools).toMatchObject([{ type: "function", parameters: { required: ["input"] } }]);
    for (const field of ["include", "reasoning", "text"]) expect(request.body).not.toHaveProperty(field);
  });

  test.each([
    ["Responses", {}],
    ["Chat", CHAT],
  ])("%s serialises an entry once, and each request extends the last", async (_wire, options) => {
    const { model, requests } = await scripted([], options);
    let reads = 0;
    const command = shell("ls");
    const counted = Object.defineProperty(outputFor(command, ""), "output", { get: () => `read ${++reads}` });
    const history = [textMessage("user", "世界"), command, counted];
    await ask(model, { history });
    const readsInFirstStep = reads;
    await ask(model, { history: [...history, say("Done."), textMessage("user", "more")] });
    expect(reads).toBe(readsInFirstStep);
    expect(requests[1].text.startsWith(`${requests[0].text.slice(0, -2)},`)).toBe(true);
  });
});

describe("replies", () => {
  test("deltas are tied to their entries in the order that llama.cpp sends them", async () => {
    const usage = {
      input_tokens: 100,
      input_tokens_details: { cached_tokens: 60, cache_write_tokens: 5 },
      output_tokens: 10,
      output_tokens_details: { reasoning_tokens: 4 },
    };
    const { events, ...result } = await attempt(
      frames(
        { type: "response.reasoning_text.delta", delta: "hm" },
        { type: "response.output_text.delta", delta: "Hi" },
        { type: "response.some_future_event" },
        "{not json",
        done(READABLE),
        done(say("Hi")),
        done(say("Again")),
        { type: "response.completed", response: { usage } },
      ),
    );
    const [thought, text, reasoning, first, second] = events.map((event) => event.itemId);
    expect([reasoning, first]).toEqual([thought, text]);
    expect(new Set([reasoning, first, second]).size).toBe(3);
    expect(events.at(-1)).toEqual({ type: "completed", endTurn: true });
    expect(result.usage).toEqual({
      inputTokens: 100,
      cachedInputTokens: 60,
      cacheWriteInputTokens: 5,
      outputTokens: 10,
      reasoningOutputTokens: 4,
    });
  });

  test.each([
    [{ type: "response.completed", response: { end_turn: false } }],
    [{ type: "response.incomplete", response: { incomplete_details: { reason: "interrupted" } } }],
  ])("%j asks for another step", async (frame) => {
    expect((await attempt(frames(frame))).events.at(-1)).toEqual({ type: "completed", endTurn: false });
  });

  test("a stream with no ending is disconnected, and yields only its whole calls", async () => {
    const opened = { type: "response.output_item.added", item: shell("rm -r bui") };
    const { outcome, entries } = await attempt(frames(done(shell("ls")), opened, "[DONE]"));
    expect(outcome).toBe("disconnected");
    expect(entries.map((entry) => entry.arguments)).toEqual(['{"cmd":"ls"}']);
  });

  test.each(["response.incomplete", "response.completed"])(
    "a cut call is dropped before %s",
    async (type) => {
      const { outcome, entries, usage } = await attempt((_request, response) => {
        streamItems(response, [
          say("Now"),
          { ...customCall("apply_patch", "*** Beg"), status: "incomplete" },
        ]);
        const isLabelled = type === "response.incomplete";
        finish(response, isLabelled ? { incomplete_details: { reason: "max_output_tokens" } } : {}, type);
      });
      expect([outcome, usage.inputTokens]).toEqual(["truncated", 100]);
      expect(entries.map((entry) => entry.type)).toEqual(["message"]);
    },
  );

  test.each([
    ["max_output_tokens", "truncated"],
    ["content_filter", "filtered"],
    ["who knows", "disconnected"],
  ])("the reason %s is %s", async (reason, kind) => {
    const frame = { type: "response.incomplete", response: { incomplete_details: { reason } } };
    expect((await attempt(frames(frame))).outcome).toBe(kind);
  });

  test("an item that cannot be read fails the attempt", async () => {
    const { outcome, error } = await attempt(frames(done({ type: "function_call", name: "f" }), COMPLETED));
    expect(outcome).toBe("disconnected");
    expect(error.message).toContain("cannot be read");
  });

  test("items come from the final response only when none was streamed", async () => {
    const response = { status: "completed", output: [say("Hi")] };
    const ending = { type: "response.completed", response };
    for (const step of [raw(JSON.stringify(response)), frames(ending), frames(done(say("Hi")), ending)]) {
      expect(await attempt(step)).toMatchObject({
        outcome: "completed",
        entries: [{ content: [{ text: "Hi" }] }],
      });
    }
  });

  test("absent usage is estimated, and an image does not count by its length", async () => {
    const image = { ...IMAGE, image_url: `data:image/png;base64,${"A".repeat(400_000)}` };
    const history = [
      textMessage("user", "x".repeat(8000)),
      { type: "message", role: "user", content: [image] },
    ];
    const { usage } = await attempt(frames(done(say("Hi")), COMPLETED), {}, { history });
    expect(usage.inputTokens).toBeGreaterThan(3500);
    expect(usage.inputTokens).toBeLessThan(4000);
    expect(usage.outputTokens).toBeGreaterThan(0);
  });
});
