// Each wire reads a spoilt answer from a loopback server. What it accepts must go out again as JSON.
import { once } from "node:events";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";
import { History } from "../../../src/context/history.ts";
import { ModelError } from "../../../src/model/model.ts";
import { openModel } from "../../../src/model/open-model.ts";
import { isCall, outputFor, textMessage } from "../../../src/protocol/history.ts";
import { WIRES } from "../../server/wires.mjs";
import { mutateJson, mutateRecords, mutateText } from "../mutate.mjs";
import { verdictOn } from "../verdict.mjs";

const SSE_GRAMMAR = {
  tokens: ["data: ", "event: error\n", "error: ", "\n", "\r", ":", "[DONE]", "<title>", "<"],
};
const REPLY = { id: "1", thought: "Hm.", text: "Hi.", calls: [{ id: "call_1", input: { cmd: "ls" } }] };
const ERROR = {
  message: "Try again in 1m3s.",
  code: 429,
  type: "api_error",
  param: "a",
  metadata: { raw: "b" },
};
const TOOLS = [
  { kind: "function", name: "exec_command", description: "Runs.", parameters: { type: "object" } },
];

const done = (item) => ({ type: "response.output_item.done", item });
const detail = { type: "reasoning.text", text: "a", index: 0 };
const start = (index, content_block) => ({ type: "content_block_start", index, content_block });

/** Events that a plain reply lacks. */
const RARER_FRAMES = {
  responses: [
    { type: "response.metadata", headers: { "openai-model": "other", "x-codex-turn-state": "a" } },
    done({
      type: "web_search_call",
      id: "ws_1",
      status: "completed",
      action: { type: "search", query: "a" },
    }),
    done({ type: "tool_search_call", call_id: "s", execution: "client", arguments: { query: "a" } }),
    done({ type: "custom_tool_call", call_id: "c", name: "apply_patch", input: "a" }),
  ],
  chat: [
    { choices: [{ delta: { reasoning_details: [detail, detail], extra_content: { google: {} } } }] },
    { choices: [{ delta: { content: [{ text: "a" }], refusal: "b" }, usage: { prompt_tokens: 1 } }] },
  ],
  anthropic: [
    start(7, { type: "redacted_thinking", data: "a" }),
    start(8, { type: "server_tool_use", id: "s", name: "web_search", input: { query: "a" } }),
    start(9, { type: "web_search_tool_result", tool_use_id: "s", content: [{ url: "a" }] }),
  ],
};

function spoiltAnswer(wire, dice) {
  if (dice.chance(0.15))
    return { status: dice.pick([200, 400, 429, 500]), frames: [mutateJson({ error: ERROR }, dice)] };
  const { body, ending } = WIRES[wire].frames(REPLY);
  const last = dice.chance(0.15)
    ? [WIRES[wire].failure(ERROR)]
    : ending.filter((frame) => frame !== "[DONE]");
  const frames = mutateRecords([...body, ...RARER_FRAMES[wire], ...last], dice);
  const events = frames.map((frame) => `data: ${frame}\n\n`).join("");
  return { status: 200, frames, events: dice.chance(0.15) ? mutateText(events, dice, SSE_GRAMMAR) : events };
}

/** Gives `current.answer` to every request. One that is no JSON throws, and so ends the process. */
async function serve(current) {
  const server = createServer(async (request, response) => {
    JSON.parse(Buffer.concat(await request.toArray()));
    const { status, frames, events = frames[0] } = current.answer;
    response.writeHead(status).end(events);
  });
  new WebSocketServer({ server }).on("connection", (socket) => {
    socket.on("error", () => {});
    socket.on("message", (data) => {
      JSON.parse(data);
      for (const frame of current.answer.frames) socket.send(frame);
      socket.close();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}/v1`;
}

async function step(model, history) {
  const request = { threadId: "t", instructions: "Be brief.", history: [...history.entries], tools: TOOLS };
  for await (const { entry } of model.stream(request, new AbortController().signal)) {
    if (entry) history.append(entry);
    if (entry && isCall(entry)) history.append(outputFor(entry, "ok"));
  }
}

const streamOf = (wireApi, websocket) => async () => {
  const current = {};
  const provider = {
    ...{ id: "mock", baseUrl: await serve(current), wireApi, websocket, auth: { type: "none" } },
    ...{ headers: {}, queryParams: {}, streamIdleTimeoutMs: 3_600_000 },
  };
  return {
    make: (dice) => ({ slug: dice.pick(["gpt-5.5", "local-model"]), ...spoiltAnswer(wireApi, dice) }),
    async feed(answer) {
      current.answer = answer;
      const { model } = await openModel({ slug: answer.slug, contextWindow: 100_000, provider }, {});
      const history = new History(1000);
      history.append(textMessage("user", "hi"));
      const verdict = await verdictOn(() => step(model, history), ModelError);
      await verdictOn(() => step(model, history), ModelError);
      model.close();
      return verdict;
    },
  };
};

export const responses = streamOf("responses");
export const websocket = streamOf("responses", { connectTimeoutMs: 3_600_000 });
export const chat = streamOf("chat");
export const anthropic = streamOf("anthropic");
