import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { openModel } from "../../src/model/open-model.ts";
import { textMessage } from "../../src/protocol/history.ts";
import { sendData, startModel } from "../support/scripted-model.mjs";

export const KEY = "sk-test-0123456789abcdef";

export const SHELL_TOOL = {
  kind: "function",
  name: "exec_command",
  description: "Runs a command.",
  parameters: { type: "object", properties: { cmd: { type: "string" } } },
};
export const PATCH_TOOL = {
  kind: "freeform",
  name: "apply_patch",
  description: "Edits.",
  grammar: "start: /.+/",
};

/** Opens a model as the engine does. `provider` and the other options lie over a working config. */
export async function open(baseUrl, { provider = {}, env = {}, ...config } = {}) {
  const defaults = {
    id: "mock",
    baseUrl,
    wireApi: "responses",
    auth: { type: "bearer", token: KEY },
    headers: {},
    queryParams: {},
    requestMaxRetries: 4,
    streamMaxRetries: 5,
    streamIdleTimeoutMs: 300_000,
  };
  const opened = await openModel({ slug: "gpt-5.5", ...config, provider: { ...defaults, ...provider } }, env);
  onTestFinished(() => opened.model.close());
  return opened;
}

export const CHAT = { slug: "local-model", contextWindow: 32_000, provider: { wireApi: "chat" } };
export const PLAIN = { slug: "local-model", contextWindow: 32_000 };

export function requestWith(fields = {}) {
  const history = [textMessage("user", "hi")];
  return { threadId: "thread-1", instructions: "Be brief.", history, tools: [SHELL_TOOL], ...fields };
}

/** One attempt, with all that came of it. */
export async function ask(model, fields = {}, signal = new AbortController().signal) {
  const events = [];
  let error: unknown;
  try {
    for await (const event of model.stream(requestWith(fields), signal)) events.push(event);
  } catch (thrown) {
    error = thrown;
  }
  const entries = events.filter((event) => event.type === "entry").map((event) => event.entry);
  const usage = events.find((event) => event.type === "usage")?.usage;
  return { events, entries, usage, error, outcome: error?.failure?.kind ?? error ?? events.at(-1)?.type };
}

export async function scripted(script, options) {
  const server = await startModel(script);
  onTestFinished(server.close);
  return { ...(await open(server.url, options)), ...server };
}

/** The outcome of one attempt against one scripted step, and the request that was sent. */
export async function attempt(step, options, fields) {
  const { model, requests, url } = await scripted([step], options);
  return { ...(await ask(model, fields)), request: requests[0], url };
}

/** A script step that streams these frames and ends the body. */
export function frames(...list) {
  return (_request, response) => {
    for (const frame of list) sendData(response, frame);
    response.end();
  };
}

/** A script step that answers with exactly this body. */
export function raw(body, status = 200, headers = {}) {
  return (_request, response) => {
    response.writeHead(status, headers).end(body);
  };
}

/** Starts any server on a loopback port, until the test ends. */
export async function listen(serverOrHandler) {
  const server = typeof serverOrHandler === "function" ? createServer(serverOrHandler) : serverOrHandler;
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket));
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const { port } = server.address();
  return { server, sockets, port, origin: `http://127.0.0.1:${port}` };
}
