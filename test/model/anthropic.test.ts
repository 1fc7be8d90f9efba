import { describe, expect, test } from "vitest";
import { outputFor, textMessage } from "../../src/protocol/history.ts";
import { parseHistoryEntry } from "../../src/protocol/history-schema.ts";
import { refuse, say, shell } from "../support/scripted-model.mjs";
import { ANTHROPIC, message, messageEvents, text, thinking, toolUse } from "./messages-server.ts";
import { ask, attempt, frames, KEY, raw, SHELL_TOOL, scripted } from "./support.ts";

const OK = message([text("ok")]);
const HI = textMessage("user", "hi");
const MARK = { cache_control: { type: "ephemeral" } };
const on = (id, more = {}) => ({ ...ANTHROPIC, provider: { ...ANTHROPIC.provider, id }, ...more });
const invalid = (words) => refuse(400, { type: "invalid_request_error", message: words });

describe("requests", () => {
  test("results come first in the next user message, and a missing one is filled in", async () => {
    const [first, second] = [shell("ls"), shell("pwd")];
    const history = [
      HI,
      say("Looking."),
      first,
      second,
      textMessage("developer", "Note."),
      outputFor(first, "a"),
    ];
    const { request } = await attempt(OK, ANTHROPIC, {
      history: [textMessage("developer", "Rules."), ...history],
    });
    expect(request.url).toBe("/v1/messages");
    expect(request.headers).toMatchObject({ "x-api-key": KEY, "anthropic-version": "2023-06-01" });
    expect(request.headers.authorization).toBeUndefined();
    const { name, description, parameters: input_schema } = SHELL_TOOL;
    expect(request.body).toEqual({
      model: "claude-test",
      max_tokens: 32_000,
      stream: true,
      tools: [{ name, description, input_schema, ...MARK }],
      system: [{ ...text("Be brief.\n\nRules."), ...MARK }],
      messages: [
        { role: "user", content: [{ ...text("hi"), ...MARK }] },
        {
          role: "assistant",
          content: [text("Looking."), toolUse(first.call_id), toolUse(second.call_id, { cmd: "pwd" })],
        },
        {
          role: "user",
          content: [
            { type: "tool_result", tool_use_id: first.call_id, content: "a" },
            { type: "tool_result", tool_use_id: second.call_id, content: "[This call has no result.]" },
            { ...text("Note."), ...MARK },
          ],
        },
      ],
    });
  });

  test("cache marks move to the last two rounds, and never number more than four", async () => {
    const { model, requests } = await scripted(() => OK, ANTHROPIC);
    const history = [HI];
    for (const command of [shell("a"), shell("b"), shell("c")]) {
      history.push(command, outputFor(command, "ok"));
      await ask(model, { history: [...history] });
    }
    const last = requests.at(-1);
    const marked = last.body.messages.map(({ content }) => "cache_control" in content.at(-1));
    expect(marked).toEqual([false, false, false, false, true, false, true]);
    expect(last.text.match(/cache_control/g)).toHaveLength(4);
  });

  test("thinking returns unchanged and in order, also after being stored", async () => {
    const redacted = { type: "redacted_thinking", data: "secret" };
    const blocks = [thinking(" a\n", "s1"), redacted, text("So."), thinking("", "s2"), toolUse("toolu_1")];
    const { model, requests } = await scripted([message(blocks, "tool_use"), OK], ANTHROPIC);
    const { entries } = await ask(model);
    const stored = entries.map((entry) => parseHistoryEntry(JSON.parse(JSON.stringify(entry))));
    await ask(model, { history: [HI, ...stored, outputFor(stored.at(-1), "ok")] });
    expect(requests[1].body.messages[1].content).toEqual(blocks);
  });

  test("thinking that the server no longer takes is left out, and later thinking is not", async () => {
    const reply = (id) => message([thinking("hm", `sig-${id}`), toolUse(id)], "tool_use");
    const refusal = invalid("messages.1.content.0: Invalid `signature` in `thinking` block");
    const { model, requests } = await scripted(
      [reply("a"), refusal, reply("b"), OK],
      on("anthropic", { reasoningEffort: "low" }),
    );
    const history = [HI];
    for (let step = 0; step < 3; step++)
      history.push(...(await ask(model, { history: [...history] })).entries);
    expect(requests.map((request) => request.text.match(/sig-\w/g))).toEqual([
      null,
      ["sig-a"],
      null,
      ["sig-b"],
    ]);
    expect(requests[3].body.thinking.type).toBe("adaptive");
  });

  const adaptive = { type: "adaptive", display: "summarized" };
  test.each([
    ["claude-opus-5-5", "high", adaptive, { effort: "high" }],
    ["claude-sonnet-4-6", "minimal", adaptive, { effort: "low" }],
    ["claude-opus-5-5", "none", { type: "disabled" }, undefined],
    ["claude-haiku-4-5-20251001", "medium", { type: "enabled", budget_tokens: 8192 }, undefined],
  ])("%s at effort %s", async (slug, reasoningEffort, expected, outputConfig) => {
    const { body } = (await attempt(OK, { ...ANTHROPIC, slug, reasoningEffort })).request;
    expect([body.thinking, body.output_config]).toEqual([expected, outputConfig]);
  });

  test("a model without adaptive thinking gets a budget below the output limit", async () => {
    const script = [invalid("adaptive thinking is not supported on this model"), OK];
    const { model, requests } = await scripted(script, { ...ANTHROPIC, reasoningEffort: "max" });
    await ask(model);
    expect(requests[1].body).toMatchObject({ max_tokens: 32_000, thinking: { budget_tokens: 24_000 } });
  });

  test("an output schema is also put in words, unless the server is known to enforce it", async () => {
    const outputSchema = { type: "object", title: "Verdict" };
    const { body } = (await attempt(OK, ANTHROPIC, { outputSchema })).request;
    const local = (await attempt(OK, on("llamacpp"), { outputSchema })).request.body;
    expect(body.output_config).toEqual({ format: { type: "json_schema", schema: outputSchema } });
    expect([body.system[0].text, local.system[0].text]).toEqual([
      "Be brief.",
      expect.stringContaining("Verdict"),
    ]);
  });

  test("images go in results, or after them for a server that would lose them", async () => {
    const command = shell("look");
    const part = { type: "input_image", image_url: "data:image/png;base64,AAAA" };
    const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
    const history = [{ ...HI, content: [part] }, command, outputFor(command, [part])];
    const sent = async (id) =>
      (await attempt(OK, on(id, { slug: "gpt-5.5" }), { history })).request.body.messages;
    expect(await sent("anthropic")).toMatchObject([
      { content: [image] },
      {},
      { content: [{ content: [image] }] },
    ]);
    expect((await sent("llamacpp"))[2].content).toMatchObject([
      { content: expect.stringMatching(/next/) },
      image,
    ]);
  });

  test("a choice at the top of a tool's schema is flattened, and kept in its description", async () => {
    const branch = (kind, key) => ({
      properties: { kind: { const: kind }, [key]: {} },
      required: ["kind", key],
    });
    const parameters = {
      oneOf: [branch("a", "x"), branch("b", "y")],
      allOf: [{ properties: { z: {} }, required: ["z"] }],
    };
    const [tool] = (await attempt(OK, ANTHROPIC, { tools: [{ ...SHELL_TOOL, parameters }] })).request.body
      .tools;
    expect(tool.input_schema).toEqual({
      type: "object",
      properties: { kind: { anyOf: [{ const: "a" }, { const: "b" }] }, x: {}, y: {}, z: {} },
      required: ["z", "kind"],
    });
    expect(tool.description).toContain(JSON.stringify(parameters.oneOf));
  });

  test("one tool's refused schema does not take the others down", async () => {
    const tools = [SHELL_TOOL, { ...SHELL_TOOL, name: "odd", parameters: { required: true } }];
    const script = [invalid("tools.1.custom.input_schema: JSON schema is invalid."), OK];
    const { model, requests } = await scripted(script, ANTHROPIC);
    const { events, outcome } = await ask(model, { tools });
    expect([outcome, events[0].warning]).toEqual(["completed", expect.stringContaining('"odd"')]);
    const schemas = requests[1].body.tools.map((tool) => tool.input_schema);
    expect(schemas).toEqual([SHELL_TOOL.parameters, { type: "object", properties: {} }]);
  });
});

describe("replies", () => {
  const typesOf = (entries) => entries.map((entry) => entry.type);

  test("cached tokens count as input", async () => {
    const counts = { input_tokens: 5, cache_read_input_tokens: 900, cache_creation_input_tokens: 95 };
    const { usage } = await attempt(message([text("ok")], "end_turn", counts), ANTHROPIC);
    expect(usage).toMatchObject({
      inputTokens: 1000,
      cachedInputTokens: 900,
      cacheWriteInputTokens: 95,
      outputTokens: 10,
    });
  });

  test("each block's deltas belong to its own entry", async () => {
    const { events } = await attempt(message([text("a"), text("b")]), ANTHROPIC);
    const [deltaA, deltaB, entryA, entryB] = events.map((event) => event.itemId);
    expect([entryA, entryB, deltaA === deltaB]).toEqual([deltaA, deltaB, false]);
  });

  const [whole, half] = [toolUse("a"), toolUse("b", '{"cmd":"rm -rf bui')];
  test.each([
    ["end_turn with a call", message([whole]), "completed", ["function_call"]],
    ["a call with no arguments", message([toolUse("a", "")], "tool_use"), "completed", ["function_call"]],
    ["no message_stop", frames(...messageEvents([whole]).slice(0, -1)), "completed", ["function_call"]],
    [
      "one JSON document",
      raw(JSON.stringify({ type: "message", content: [whole] })),
      "completed",
      ["function_call"],
    ],
    [
      "max_tokens",
      message([text("a"), whole, half], "max_tokens"),
      "truncated",
      ["message", "function_call"],
    ],
    ["a refusal", message([whole], "refusal"), "filtered", []],
    ["a full window", message([whole], "model_context_window_exceeded"), "overflow", []],
    ["a broken schema", message([whole], "schema_enforcement_failed"), "disconnected", []],
    ["no stop reason", frames(...messageEvents([whole]).slice(0, -2)), "disconnected", []],
    ["a garbled event", frames(...messageEvents([whole]).toSpliced(3, 1, '{"ty')), "disconnected", []],
    ["thinking alone", message([thinking("hm", "")]), "disconnected", []],
    ["a call left as XML", message([text("<tool_call>{}</tool_call>")]), "disconnected", []],
  ])("%s", async (_name, step, outcome, types) => {
    const result = await attempt(step, ANTHROPIC);
    expect([result.outcome, typesOf(result.entries)]).toEqual([outcome, types]);
  });

  test("pause_turn asks for another step", async () => {
    const { events } = await attempt(message([text("Wait.")], "pause_turn"), ANTHROPIC);
    expect(events.at(-1)).toEqual({ type: "completed", endTurn: false });
  });

  test.each([
    [529, "overloaded_error", "Overloaded", "unavailable"],
    [500, "api_error", "Internal error", "unavailable"],
    [429, "rate_limit_error", "Slow down", "throttled"],
    [400, "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum", "overflow"],
    [400, "invalid_request_error", "input length and `max_tokens` exceed context limit", "overflow"],
    [400, "invalid_request_error", "Your credit balance is too low", "rejected"],
    [401, "authentication_error", "invalid x-api-key", "rejected"],
  ])("%i %s (%s), as a status or in the stream", async (status, type, words, kind) => {
    const error = { type, message: words };
    const inStream = raw(`event: error\ndata: ${JSON.stringify({ type: "error", error })}\n\n`);
    for (const step of [refuse(status, error), inStream]) {
      const result = await attempt(step, ANTHROPIC);
      expect([result.outcome, result.error.message]).toEqual([kind, expect.stringContaining(words)]);
    }
  });
});
