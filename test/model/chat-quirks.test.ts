import { expect, test } from "vitest";
import { recover } from "../../src/model/retry.ts";
import { outputFor, textMessage } from "../../src/protocol/history.ts";
import { parseHistoryEntry } from "../../src/protocol/history-schema.ts";
import { chat, refuse, shell } from "../support/scripted-model.mjs";
import { ask, attempt, CHAT, frames, scripted } from "./support.ts";

const OK = chat([{ content: "ok" }]);
const HI = textMessage("user", "hi");
const on = (id, slug = CHAT.slug) => ({ ...CHAT, slug, provider: { wireApi: "chat", id } });
const calling = (id, fields) => ({
  tool_calls: [{ id, function: { name: "f", arguments: "{}" }, ...fields }],
});
const foreignTurn = [HI, shell("ls"), shell("pwd")];
const PLACEHOLDER = "skip_thought_signature_validator";

/** The assistant's message as it goes back, after a reply that has been stored and read again. */
async function replayed(deltas, options) {
  const { model, requests } = await scripted([chat(deltas), OK], options);
  const stored = (await ask(model)).entries.map((entry) =>
    parseHistoryEntry(JSON.parse(JSON.stringify(entry))),
  );
  await ask(model, { history: [HI, ...stored, outputFor(stored.at(-1), "ok")] });
  return requests[1].body.messages[2];
}

async function foreignTurnOn(options) {
  return (await attempt(OK, options, { history: foreignTurn })).request.body.messages[2];
}

test("Gemini's thought signature returns on the call that carried it", async () => {
  const extra_content = { google: { thought_signature: "sig" } };
  const { tool_calls } = await replayed([calling("", { extra_content }), calling("b")], on("gemini"));
  expect(tool_calls.map((call) => call.extra_content)).toEqual([extra_content, undefined]);
});

test("another model's calls get the placeholder signature, only where Gemini answers", async () => {
  const { tool_calls } = await foreignTurnOn(on("gemini"));
  expect(tool_calls.map((call) => call.extra_content?.google.thought_signature)).toEqual([
    PLACEHOLDER,
    undefined,
  ]);
  const routed = await foreignTurnOn(on("openrouter", "google/gemini-3-pro"));
  expect(routed.reasoning_details).toMatchObject([{ data: PLACEHOLDER, id: tool_calls[0].id }]);
  expect(JSON.stringify(await foreignTurnOn(on("openrouter", "qwen/qwen3")))).not.toContain(PLACEHOLDER);
});

test("OpenRouter's reasoning details return with their pieces joined", async () => {
  const piece = (fields) => ({ type: "reasoning.text", index: 0, ...fields });
  const encrypted = { type: "reasoning.encrypted", data: "x", index: 0 };
  const details = [piece({ text: "Let" }), piece({ text: " me" }), piece({ signature: "sig" }), encrypted];
  const deltas = [...details.map((detail) => ({ reasoning_details: [detail] })), calling("a")];
  const { reasoning_details } = await replayed(deltas, on("openrouter"));
  expect(reasoning_details).toEqual([piece({ text: "Let me", signature: "sig" }), encrypted]);
});

test("OpenRouter is asked to cache for Anthropic's models", async () => {
  const { body } = (await attempt(OK, on("openrouter", "anthropic/claude-sonnet-5"))).request;
  expect(body.cache_control).toEqual({ type: "ephemeral" });
});

test("DeepSeek gets reasoning_content with every call, empty for another model's", async () => {
  expect(
    (await replayed([{ reasoning_content: "hm" }, calling("a")], on("deepseek"))).reasoning_content,
  ).toBe("hm");
  expect((await foreignTurnOn(on("deepseek"))).reasoning_content).toBe("");
  expect(await foreignTurnOn(CHAT)).not.toHaveProperty("reasoning_content");
});

const EVERYTHING = { ...CHAT, reasoningEffort: "high", serviceTier: "flex" };
const thought = {
  type: "reasoning",
  summary: [],
  content: [{ text: "hm" }],
  chat_field: "reasoning_content",
};
const FULL = { history: [HI, thought, shell("ls")], outputSchema: { type: "object" } };

test.each([
  ["stream_options", "Unrecognized request argument supplied: stream_options"],
  ["reasoning_effort", "This model does not support parameter reasoning_effort"],
  ["service_tier", 'Unknown name "service_tier": Cannot find field.'],
  ["strict", "response_format.json_schema.strict: Extra inputs are not permitted"],
  ["response_format", "This response_format type is unavailable now"],
  ["reasoning_content", "property 'messages.2.assistant.reasoning_content' is unsupported"],
])("a refused %s is dropped from then on, with a notice", async (field, message) => {
  const server = (request) => (request.text.includes(`"${field}"`) ? refuse(400, { message }) : OK);
  const { model, requests } = await scripted(server, EVERYTHING);
  const { events, outcome } = await ask(model, FULL);
  expect([outcome, events[0].ruling]).toMatchObject(["completed", { kind: "model", outcome: "downgraded" }]);
  expect([(await ask(model, FULL)).outcome, requests.length]).toEqual(["completed", 3]);
});

test("two requests that meet the same refusal both recover", async () => {
  const server = ({ body }) => (body.stream_options ? refuse(422, { message: "stream_options" }) : OK);
  const { model } = await scripted(server, CHAT);
  const results = await Promise.all([ask(model), ask(model)]);
  expect(results.map((result) => result.outcome)).toEqual(["completed", "completed"]);
});

test("a server that names a field which was not sent, or is never content, is not asked for ever", async () => {
  const { model, requests } = await scripted(
    () => refuse(400, { message: "stream_options, verbosity" }),
    CHAT,
  );
  expect([(await ask(model)).outcome, requests.length]).toEqual(["rejected", 2]);
});

test("a server behind an unknown name can teach what its calls need", async () => {
  const message = "The `reasoning_content` in the thinking mode must be passed back to the API.";
  const { model, requests } = await scripted([refuse(400, { message }), OK], CHAT);
  await ask(model, { history: foreignTurn });
  expect(requests[1].body.messages[2].reasoning_content).toBe("");
});

test("usage that is not reported is estimated", async () => {
  const { usage, request } = await attempt(
    frames({ choices: [{ delta: { content: "Hi" } }] }, "[DONE]"),
    CHAT,
  );
  expect(usage.inputTokens).toBe(Math.ceil(request.raw.length / 4));
});

test.each([
  [{ reasoning: "I will look.\n<function=f>\n</function>\n" }, "a tool call written as plain text"],
  [{ content: "<minimax:tool_call>f</minimax:tool_call>" }, "a tool call written as plain text"],
  [{ reasoning_content: "The answer is 4." }, "reasoning but no answer"],
])("%j is asked again, a bounded number of times", async (delta, cause) => {
  const { model } = await scripted([chat([delta])], CHAT);
  const { error } = await ask(model);
  expect(error.message).toContain(cause);
  const actions = [0, 5].map((attempts) => recover(error.failure, attempts, model.retryLimits).action);
  expect(actions).toEqual(["wait", "stop"]);
});
