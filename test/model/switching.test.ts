import fc from "fast-check";
import { expect, test } from "vitest";
import { createWire as anthropicWire } from "../../src/model/anthropic/wire.ts";
import { createWire as chatWire } from "../../src/model/chat/wire.ts";
import { outputFor, textMessage } from "../../src/protocol/history.ts";
import { chat, refuse, shell } from "../support/scripted-model.mjs";
import { message, thinking, toolUse } from "./messages-server.ts";
import { attempt, requestWith } from "./support.ts";

const call = { id: "call_1", function: { name: "exec_command", arguments: '{"cmd":"ls"}' } };
const REPLIES = {
  responses: [{ type: "reasoning", summary: [], encrypted_content: "PRIVATE" }, shell("ls")],
  chat: chat([{ reasoning: "PRIVATE" }, { tool_calls: [call] }]),
  anthropic: message([thinking("PRIVATE", "sig"), toolUse("toolu_1")]),
};

test.each(Object.keys(REPLIES))(
  "a turn made on %s goes anywhere, and its reasoning only home",
  async (home) => {
    const on = (wireApi, id = "mock", slug = "gpt-5.5") => ({ slug, provider: { wireApi, id } });
    const { entries } = await attempt(REPLIES[home], on(home));
    const history = [textMessage("user", "hi"), ...entries, outputFor(entries.at(-1), "a.txt")];
    const sent = async (target) => (await attempt(refuse(500), target, { history })).request.text;

    expect(await sent(on(home))).toContain("PRIVATE");
    const otherWires = Object.keys(REPLIES).filter((wire) => wire !== home);
    for (const target of [
      on(home, "other"),
      on(home, "mock", "gpt-5.5-x"),
      ...otherWires.map((wire) => on(wire)),
    ]) {
      const text = await sent(target);
      expect(text).toMatch(/cmd.{1,6}ls.*a\.txt/);
      expect(text).not.toContain("PRIVATE");
    }
  },
);

const words = fc.constantFrom("", " \n", "hi", '"}]}', "half \ud83d", "\\ud83d", "😀");
const id = fc.constantFrom("", "a", "b", "functions.f:0", "x".repeat(90));
const part = fc.oneof(
  words.map((text) => ({ type: "input_text", text })),
  fc
    .constantFrom("data:image/png;base64,AA", "data:image/bmp;base64,AA")
    .map((image_url) => ({ type: "input_image", image_url })),
);
const parts = fc.array(part, { maxLength: 2 });
const name = fc.constantFrom("f", "", "a.b\0");
const one = (...values) => fc.constantFrom(...values);
const reasoning = (fields) => ({ type: "reasoning", summary: [], content: [{ text: "hm" }], ...fields });
const entry = fc.oneof(
  fc.record({ type: one("message"), role: one("user", "developer", "assistant"), content: parts }),
  fc.record({ type: one("function_call"), call_id: id, name, arguments: one("{}", "[]", '{"x', "") }),
  fc.record({ type: one("custom_tool_call"), call_id: id, name, input: words }),
  fc.record({ type: one("function_call_output"), call_id: id, output: fc.oneof(words, parts) }),
  one({ chat_field: "reasoning" }, { anthropic_block: "thinking" }, { encrypted_content: "FOREIGN" }).map(
    reasoning,
  ),
  fc.record({ type: one("opaque"), item: one({ type: "FOREIGN" }) }),
);

function expectCalls(calls, longestId) {
  expect(new Set(calls.map((sent) => sent.id)).size).toBe(calls.length);
  for (const sent of calls) {
    expect(sent.id).toMatch(new RegExp(`^[\\w-]{1,${longestId}}$`));
    expect(sent.name).toMatch(/^[\w-]{1,64}$/);
    expect(sent.input.constructor).toBe(Object);
  }
}

function expectValidChat({ messages }) {
  expect(messages.map(({ role }) => role[0]).join("")).toMatch(/^su(at*u?)*$/);
  for (const [index, { role, content, tool_calls = [] }] of messages.entries()) {
    if (role !== "assistant") continue;
    const after = [...messages.slice(index + 1), {}];
    const results = after.slice(
      0,
      after.findIndex((next) => next.role !== "tool"),
    );
    expect(results.map((result) => result.tool_call_id)).toEqual(tool_calls.map((sent) => sent.id));
    expect(tool_calls.length > 0 || content.trim() !== "").toBe(true);
    expect(after[0].role).not.toBe("assistant");
  }
  const calls = messages.flatMap((sent) => sent.tool_calls ?? []);
  expectCalls(
    calls.map(({ id, function: { name, arguments: json } }) => ({ id, name, input: JSON.parse(json) })),
    40,
  );
}

function expectValidAnthropic(body) {
  const { messages } = body;
  expect(messages.map(({ role }) => role[0]).join("")).toMatch(/^u(au)*$/);
  const ofType = (type, blocks = []) => blocks.filter((block) => block.type === type);
  for (const [index, { content }] of messages.entries()) {
    const asked = ofType("tool_use", messages[index - 1]?.content).map((sent) => sent.id);
    expect(content.slice(0, asked.length).map((block) => block.tool_use_id)).toEqual(asked);
    expect(ofType("tool_result", content)).toHaveLength(asked.length);
    expect(content.at(-1).type).not.toBe("thinking");
    const nested = content.flatMap((block) => (Array.isArray(block.content) ? block.content : [block]));
    for (const block of ofType("text", nested)) expect(block.text.trim()).not.toBe("");
  }
  expectCalls(
    ofType(
      "tool_use",
      messages.flatMap(({ content }) => content),
    ),
    64,
  );
  expect(JSON.stringify(body).match(/cache_control/g).length).toBeLessThanOrEqual(4);
}

test.each([
  ["chat", chatWire, expectValidChat],
  ["anthropic", anthropicWire, expectValidAnthropic],
])("any history makes a valid %s body, whatever was sent before it", (wireApi, createWire, expectValid) => {
  const isValid = fc.property(
    fc.array(entry, { maxLength: 14, size: "max" }),
    fc.boolean(),
    (entries, acceptsImages) => {
      const settings = {
        slug: "m",
        contextWindow: 8000,
        acceptsImages,
        provider: { id: "p", baseUrl: "", wireApi },
      };
      const encode = (wire, history) => Buffer.concat(wire.encode(requestWith({ history }))).toString();
      const seasoned = createWire(settings);
      for (const length of entries.keys()) encode(seasoned, entries.slice(0, length));
      const text = encode(seasoned, entries);
      expect(text).toBe(encode(createWire(settings), entries));
      expect(text).not.toContain("FOREIGN");
      const body = JSON.parse(text);
      JSON.stringify(body.messages, (_key, value) => {
        if (typeof value === "string") expect(value.isWellFormed()).toBe(true);
        return value;
      });
      expectValid(body);
    },
  );
  fc.assert(isValid, { seed: 4, numRuns: 250 });
});

test.each([
  ["chat", chatWire],
  ["anthropic", anthropicWire],
])("%s encodes each entry once", (wireApi, createWire) => {
  const wire = createWire({ slug: "m", contextWindow: 8000, provider: { id: "p", baseUrl: "", wireApi } });
  let reads = 0;
  const history = [textMessage("user", "hi")];
  for (const command of [shell("a"), shell("b"), shell("c")]) {
    const get = () => `read ${++reads}`;
    history.push(command, Object.defineProperty(outputFor(command, ""), "output", { get }));
    wire.encode(requestWith({ history: [...history] }));
  }
  expect(reads).toBe(3);
});
