import { describe, expect, test } from "vitest";
import { outputFor, textMessage } from "../../src/protocol/history.ts";
import { chat, customCall, say, sendData, shell } from "../support/scripted-model.mjs";
import { ask, attempt, CHAT, frames, raw, SHELL_TOOL, scripted } from "./support.ts";

const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
const piece = (index, id, name, json) => ({
  tool_calls: [{ index, id, function: { name, arguments: json } }],
});
const callsIn = (entries) => entries.map((entry) => `${entry.name} ${entry.arguments}`);
const OK = chat([{ content: "ok" }]);
const _ = undefined;

describe("requests", () => {
  test("history becomes one system message, then turns with their results", async () => {
    const [command, patch] = [shell("ls"), customCall("apply_patch", "text")];
    const history = [
      textMessage("developer", "Rules.", "More rules."),
      textMessage("user", "hi"),
      { type: "reasoning", summary: [], encrypted_content: "foreign" },
      say("Looking."),
      command,
      { type: "opaque", item: { type: "web_search_call" } },
      patch,
      outputFor(command, "a.txt"),
      textMessage("developer", "Note."),
      outputFor(patch, "patched"),
      say(""),
      textMessage("user", "go on"),
    ];
    const schema = { type: "object" };
    const { request } = await attempt(OK, CHAT, { history, outputSchema: schema });
    const { kind: _kind, ...tool } = SHELL_TOOL;
    const sent = (id, name, json) => ({ id, type: "function", function: { name, arguments: json } });
    expect(request.url).toBe("/v1/chat/completions");
    expect(request.body).toEqual({
      model: "local-model",
      stream: true,
      stream_options: { include_usage: true },
      tools: [{ type: "function", function: tool }],
      response_format: { type: "json_schema", json_schema: { name: "output_schema", strict: true, schema } },
      messages: [
        { role: "system", content: "Be brief.\n\nRules.\n\nMore rules." },
        { role: "user", content: "hi" },
        {
          role: "assistant",
          content: "Looking.",
          tool_calls: [
            sent(command.call_id, "exec_command", '{"cmd":"ls"}'),
            sent(patch.call_id, "apply_patch", '{"input":"text"}'),
          ],
        },
        { role: "tool", tool_call_id: command.call_id, content: "a.txt" },
        { role: "tool", tool_call_id: patch.call_id, content: "patched" },
        { role: "user", content: "Note.\n\ngo on" },
      ],
    });
  });

  test("a turn that grows after a broken stream is sent whole", async () => {
    const { model, requests } = await scripted(() => OK, CHAT);
    const [history, command] = [[textMessage("user", "hi"), say("First")], shell("ls")];
    await ask(model, { history });
    await ask(model, { history: [...history, command, outputFor(command, "ok")] });
    expect(requests[1].body.messages[2]).toMatchObject({
      content: "First",
      tool_calls: [{ id: command.call_id }],
    });
  });

  test("long call ids shrink to 40 characters, and still pair up", async () => {
    const calls = ["a", "b"].map((end) => ({ ...shell("ls"), call_id: "x".repeat(80) + end }));
    const { request } = await attempt(OK, CHAT, {
      history: [...calls, ...calls.map((c) => outputFor(c, "ok"))],
    });
    const [, , assistant, ...results] = request.body.messages;
    const ids = assistant.tool_calls.map((call) => call.id);
    expect(results.map((result) => result.tool_call_id)).toEqual(ids);
    expect(new Set(ids.filter((id) => id.length <= 40)).size).toBe(2);
  });

  test("an image in a result follows in a user message, or becomes a placeholder", async () => {
    const command = shell("look");
    const history = [command, outputFor(command, [{ type: "input_image", image_url: "data:x" }])];
    const seeing = await attempt(OK, { ...CHAT, slug: "gpt-5.5" }, { history });
    const blind = await attempt(OK, CHAT, { history });
    expect(seeing.request.body.messages.at(-1)).toEqual({
      role: "user",
      content: [{ type: "image_url", image_url: { url: "data:x" } }],
    });
    expect(blind.request.body.messages.at(-1)).toMatchObject({
      role: "tool",
      content: expect.stringMatching(/omitted/),
    });
  });

  test.each([
    [{ reasoning_content: "hm" }, { reasoning_content: "hm" }],
    [{ reasoning: "hm", reasoning_content: null }, { reasoning: "hm" }],
    [{ reasoning: "hm", reasoning_content: "hm" }, { reasoning_content: "hm" }],
  ])("reasoning that came as %j goes back as %j", async (delta, replayed) => {
    const { model, requests } = await scripted([chat([delta, { content: "Hi" }]), OK], CHAT);
    const { entries } = await ask(model);
    await ask(model, { history: entries });
    expect(requests[1].body.messages[2]).toEqual({ role: "assistant", content: "Hi", ...replayed });
  });
});

describe("tool calls", () => {
  test.each([
    [
      "interleaved",
      [piece(0, "a", "f", ""), piece(1, "b", "g", '{"y"'), piece(0, _, _, '{"x":1}'), piece(1, _, _, ":2}")],
    ],
    ["without an index", [piece(_, "a", "f", '{"x"'), piece(_, _, _, ":1}"), piece(_, "b", "g", '{"y":2}')]],
    ["all at index 0", [piece(0, "a", "f", '{"x":1}'), piece(0, "b", "g", '{"y"'), piece(0, "", "", ":2}")]],
    ["without ids", [piece(0, _, "f", '{"x":1}'), piece(1, null, "g", '{"y":2}')]],
    ["with neither", [piece(_, _, "f", '{"x":1}'), piece(_, _, "g", '{"y"'), piece(_, _, _, ":2}")]],
    ["with one id", [piece(0, "a", "f", '{"x":1}'), piece(1, "a", "g", '{"y":2}')]],
    [
      "with repeated heads",
      [piece(0, "a", "f", '{"x"'), piece(0, "a", "f", ":1}"), piece(1, "b", "g", '{"y":2}')],
    ],
    [
      "with an id for each fragment",
      [piece(0, "a", "f", '{"x"'), piece(0, "b", _, ":1}"), piece(1, "c", "g", '{"y":2}')],
    ],
    ["with objects as arguments", [piece(0, "a", "f", { x: 1 }), piece(1, "b", "g", { y: 2 })]],
  ])("two calls %s", async (_name, deltas) => {
    const { entries, outcome } = await attempt(chat(deltas, "tool_calls"), CHAT);
    expect([outcome, ...callsIn(entries)]).toEqual(["completed", 'f {"x":1}', 'g {"y":2}']);
    expect(new Set(entries.map((entry) => entry.call_id).filter(Boolean)).size).toBe(2);
  });

  test("an id that the thread has used is replaced", async () => {
    const { model } = await scripted(() => chat([piece(0, "call_0", "f", "")]), CHAT);
    const [first] = (await ask(model)).entries;
    const [second] = (await ask(model, { history: [first, outputFor(first, "ok")] })).entries;
    expect(first).toMatchObject({ call_id: "call_0", arguments: "{}" });
    expect(second.call_id).not.toBe("call_0");
  });

  test("the output limit drops the last call and keeps the rest", async () => {
    const deltas = [{ content: "Now" }, piece(0, "a", "f", "{}"), piece(1, "b", "g", '{"y')];
    const result = await attempt(chat(deltas, "length"), CHAT);
    expect(result).toMatchObject({ outcome: "truncated", usage: { inputTokens: 100 } });
    expect(result.entries).toMatchObject([{ type: "message" }, { name: "f" }]);
  });

  test("blank lines before a call are not a message", async () => {
    const { events } = await attempt(chat([{ content: "\n\n" }, piece(0, "a", "f", "{}")]), CHAT);
    expect(events.map((event) => event.entry?.type ?? event.type)).toEqual([
      "function_call",
      "usage",
      "completed",
    ]);
  });
});

describe("endings", () => {
  const WHOLE = piece(0, "a", "f", "{}");
  const HALF = piece(0, "a", "f", '{"x"');
  const HI = { content: "Hi" };

  test.each([
    ["stop with a call", chat([WHOLE], "stop"), "function_call"],
    ["tool_calls with none", chat([HI], "tool_calls"), "message"],
    ["an unknown reason with text", chat([HI], "finished"), "message"],
    ["[DONE] with no reason", frames(chunk(WHOLE), "[DONE]"), "function_call"],
    ["a reason with no [DONE]", frames(chunk(HI, "stop")), "message"],
    ["a call that the model itself got wrong", chat([HALF], "tool_calls"), "function_call"],
    ["a refusal", chat([{ refusal: "No." }]), "message"],
    [
      "comments and heartbeats",
      raw(`: wait\n\ndata: ping\n\ndata: ${JSON.stringify(chunk(HI, "stop"))}`),
      "message",
    ],
  ])("%s is accepted", async (_name, step, type) => {
    expect(await attempt(step, CHAT)).toMatchObject({ outcome: "completed", entries: [{ type }] });
  });

  test.each([
    ["no finish frame", frames(chunk(WHOLE)), "disconnected"],
    ["[DONE] in the middle of a call", frames(chunk(HALF), "[DONE]"), "disconnected"],
    ["a garbled event", frames(chunk(WHOLE), '{"choi', chunk({}, "stop")), "disconnected"],
    ["an empty reply with an unknown reason", chat([], "other"), "disconnected"],
    ["an empty body", raw(""), "disconnected"],
    ["reasoning alone", chat([{ reasoning: "<tool_call>f</tool_call>" }]), "disconnected"],
    ["a call left as XML", chat([{ content: "<tool_call>f</tool_call>\n" }]), "disconnected"],
    ["the reason error", chat([WHOLE], "error"), "disconnected"],
    [
      "an error after the reason",
      frames(chunk(WHOLE, "stop"), { error: { message: "boom" } }),
      "disconnected",
    ],
    ["a content filter", chat([WHOLE], "content_filter"), "filtered"],
  ])("%s yields nothing", async (_name, step, outcome) => {
    expect(await attempt(step, CHAT)).toMatchObject({ outcome, entries: [] });
  });

  test("a model may stop with nothing to say", async () => {
    expect(await attempt(chat([], "stop"), CHAT)).toMatchObject({ outcome: "completed", entries: [] });
  });

  test("a connection that breaks after the reason loses nothing", async () => {
    const result = await attempt((_request, response) => {
      sendData(response, chunk(HI, "stop"));
      response.write("\n", () => response.destroy());
    }, CHAT);
    expect(result).toMatchObject({ outcome: "completed", entries: [{ type: "message" }] });
  });

  test("an answer that is not streamed is read", async () => {
    const tool_calls = [
      { function: { name: "f", arguments: "{}" } },
      { function: { name: "f", arguments: "" } },
    ];
    const answer = { choices: [{ message: { content: null, tool_calls }, finish_reason: "tool_calls" }] };
    const { entries } = await attempt(raw(JSON.stringify(answer, null, 2)), CHAT);
    expect(callsIn(entries)).toEqual(["f {}", "f {}"]);
  });

  const usage = { prompt_tokens: 7, completion_tokens: 3, prompt_tokens_details: { cached_tokens: 5 } };
  test.each([
    [{ choices: [], usage }],
    [{ choices: [{ delta: {}, usage }] }],
    [{ x_groq: { usage } }],
    [{ usage: { prompt_tokens: 7, completion_tokens: 3, prompt_cache_hit_tokens: 5 } }],
  ])("usage is found in %j", async (frame) => {
    const result = await attempt(frames(chunk(HI, "stop"), frame, { usage: null }, "[DONE]"), CHAT);
    expect(result.usage).toMatchObject({ inputTokens: 7, outputTokens: 3, cachedInputTokens: 5 });
  });
});
