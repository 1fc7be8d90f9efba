import { describe, expect, test } from "vitest";
import { outputFor, textMessage } from "../../src/protocol/history.ts";
import { chat, finish, refuse, say, sendData, shell, streamItems } from "../support/scripted-model.mjs";
import { ANTHROPIC, message, text } from "./messages-server.ts";
import { ask, attempt, frames, scripted } from "./support.ts";
import { overWebSocket, send } from "./websocket-server.ts";

const noticesOf = ({ events }) => events.filter((event) => event.type === "notice");
const valueAt = (body, path) => path.split(".").reduce((value, key) => value?.[key], body);
const EVERYTHING = { reasoningSummary: "auto", serviceTier: "flex" };

describe("a field that a Responses server refuses", () => {
  const REFUSALS = [
    ["reasoning.effort", { message: "Unsupported parameter: 'reasoning.effort' is not supported." }],
    ["reasoning.summary", { message: "Your organization must be verified to generate reasoning summaries." }],
    ["reasoning", { message: "Unknown parameter: 'reasoning'." }],
    [
      "text.verbosity",
      { message: "Unsupported value: 'low'. Supported values are: 'medium'.", param: "text.verbosity" },
    ],
    ["service_tier", { message: "Invalid service_tier argument" }],
    ["prompt_cache_key", { message: "Extra inputs are not permitted: prompt_cache_key" }],
    ["parallel_tool_calls", { message: "parallel_tool_calls is not supported" }],
    ["include", { message: "Unknown parameter: 'include'." }],
  ];

  test.each(REFUSALS)("%s is left out from then on, on both transports", async (field, error) => {
    const http = await scripted([refuse(400, error)], EVERYTHING);
    const socket = await overWebSocket([(to) => send(to, { type: "error", status: 400, error })], EVERYTHING);
    for (const { model } of [http, socket]) {
      const first = await ask(model);
      expect(first.outcome).toBe("completed");
      expect(noticesOf(first)).toMatchObject([{ ruling: { outcome: "downgraded", subject: field } }]);
      await ask(model);
    }
    for (const bodies of [http.requests.map(({ body }) => body), socket.frames])
      expect(bodies.map((body) => valueAt(body, field) !== undefined)).toEqual([true, false, false]);
  });

  test("an effort falls to the nearest that the server lists, and then goes", async () => {
    const step = refuse(400, {
      message: "'xhigh' is not supported. Supported values are: 'low', 'high'.",
      param: "reasoning.effort",
    });
    const { model, requests } = await scripted([step, step, step], { reasoningEffort: "xhigh" });
    const result = await ask(model);
    expect(requests.map(({ body }) => body.reasoning?.effort)).toEqual(["xhigh", "high", undefined]);
    expect(noticesOf(result)[0].warning).toContain('so "high" is sent');
    expect(result.error).toMatchObject({ status: 400 });
  });

  test("two requests that meet the same refusal both succeed", async () => {
    const picky = ({ body }) =>
      body.prompt_cache_key ? refuse(400, { message: "prompt_cache_key" }) : say("ok");
    const { model } = await scripted(picky);
    const results = await Promise.all([ask(model), ask(model)]);
    expect(results.map(({ outcome }) => outcome)).toEqual(["completed", "completed"]);
  });

  test.each([
    [403, "No service_tier for this key"],
    [400, "Item 'rs_1' of type 'reasoning' was provided without its required following item."],
  ])("HTTP %i with other meaning gives nothing up", async (status, words) => {
    const { model, requests } = await scripted([refuse(status, { message: words })], EVERYTHING);
    expect((await ask(model)).error).toMatchObject({ status });
    expect(requests).toHaveLength(1);
  });
});

test("an error has the status of the refusal, wherever that came", async () => {
  const { model } = await overWebSocket([(to) => send(to, { type: "error", status: 429, error: {} })]);
  expect((await ask(model)).error.status).toBe(429);
  expect((await attempt(refuse(503, {}))).error.status).toBe(503);
  const midStream = frames({ type: "error", error: { type: "authentication_error" } });
  expect((await attempt(midStream, ANTHROPIC)).error.status).toBe(401);
  expect((await attempt(frames({ type: "response.created" }))).error.status).toBeUndefined();
});

test.each([
  "prompt is too long: 210000 tokens > 200000 maximum",
  "Input is too long for requested model.",
  "Your input exceeds the context window of this model.",
  "context_length_exceeded",
  "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).",
  "This model's maximum prompt length is 131072",
  "Please reduce the length of the messages or completion.",
  "This endpoint's maximum context length is 8192 tokens, and you sent text and image input.",
  "the request exceeds the available context size, try increasing it",
  "The number of tokens to keep is greater than the context length",
  "Prompt contains 40000 tokens, too large for model with 32768",
  "Your request exceeded model token limit: 262144",
  "invalid params, context window exceeds limit",
])("%j is an overflow", async (words) => {
  expect((await attempt(refuse(400, { message: words }))).outcome).toBe("overflow");
  expect((await attempt(frames({ type: "error", message: words }))).outcome).toBe("overflow");
});

describe("an image that the server refuses", () => {
  const image = (data) => ({ type: "input_image", image_url: `data:image/png;base64,${data}` });
  const showing = (data) => ({ type: "message", role: "user", content: [image(data)] });
  const WIRES = {
    responses: [{}, say("ok"), 400, "The image data you provided does not represent a valid image."],
    chat: [
      { provider: { wireApi: "chat" } },
      chat([{ content: "ok" }]),
      500,
      "Failed to load image or audio file",
    ],
    anthropic: [ANTHROPIC, message([text("ok")]), 400, "Could not process image"],
  };

  test.each(Object.entries(WIRES))(
    "on the %s wire gives way to a note",
    async (_wire, [options, ok, status, words]) => {
      const server = (request) => (request.text.includes("BAD0") ? refuse(status, { message: words }) : ok);
      const { model, requests } = await scripted(server, options);
      const call = shell("view");
      const history = [showing("GOOD"), call, outputFor(call, [image("BAD0")])];
      const first = await ask(model, { history });
      expect(first.outcome).toBe("completed");
      expect(noticesOf(first)).toMatchObject([
        { ruling: { kind: "image", outcome: "refused", subject: "1 image" } },
      ]);

      expect(noticesOf(await ask(model, { history: [...history, textMessage("user", "more")] }))).toEqual([]);
      expect(requests).toHaveLength(3);
      expect(requests[2].text).toMatch(/GOOD.*image omitted: the server refused it/);
    },
  );

  test("is found among the new ones, and those that were taken before stay", async () => {
    const server = (request) =>
      request.text.includes("BAD0") ? refuse(400, { message: "Invalid image." }) : say("ok");
    const { model, requests } = await scripted(server);
    const history = [showing("GOOD")];
    await ask(model, { history });
    expect((await ask(model, { history: [...history, showing("BAD0"), showing("LATE")] })).outcome).toBe(
      "completed",
    );
    expect(requests.at(-1).text).toContain("GOOD");
  });

  test("is kept if leaving it out does not help", async () => {
    const refusal = refuse(400, { message: "Invalid image." });
    const { model, requests } = await scripted([refusal, refusal]);
    const history = [showing("GOOD")];
    expect((await ask(model, { history })).outcome).toBe("rejected");
    await ask(model, { history });
    expect(requests.map((request) => request.text.includes("GOOD"))).toEqual([true, false, true]);
  });
});

test.each(["responses", "chat"])(
  "on the %s wire the cost is that of the tier that was served",
  async (wireApi) => {
    const served = (service_tier) => (_request, response) => {
      if (wireApi === "chat") {
        sendData(response, { service_tier, choices: [] });
        return chat([{ content: "ok" }]);
      }
      streamItems(response, [say("ok")]);
      return finish(response, { service_tier });
    };
    const cost = async (serviceTier, tier) =>
      (await attempt(served(tier), { serviceTier, provider: { kind: "openai", wireApi } })).usage.costUsd;
    const [standard, priority] = [await cost(), await cost("priority")];
    expect(priority).toBeGreaterThan(standard);
    expect([await cost("priority", "default"), await cost(undefined, "priority")]).toEqual([
      standard,
      priority,
    ]);
  },
);
