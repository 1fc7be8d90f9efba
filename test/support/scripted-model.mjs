// A model on a loopback socket that answers from a script and records every request.
import { createServer } from "node:http";

let serial = 0;
const nextId = (prefix) => `${prefix}_${++serial}`;

export function say(text, fields = {}) {
  const content = [{ type: "output_text", text, annotations: [] }];
  return { type: "message", id: nextId("msg"), role: "assistant", status: "completed", content, ...fields };
}

export function call(name, args) {
  const json = typeof args === "string" ? args : JSON.stringify(args);
  return { type: "function_call", id: nextId("fc"), call_id: nextId("call"), name, arguments: json };
}

export function customCall(name, input) {
  return { type: "custom_tool_call", id: nextId("ctc"), call_id: nextId("call"), name, input };
}

export const shell = (cmd, options = {}) => call("exec_command", { cmd, ...options });
export const patchText = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
export const patch = (...lines) => customCall("apply_patch", patchText(...lines));

/** Sends one server-sent event, after the response head if this is the first. */
export function sendData(response, data) {
  if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(`data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`);
}

/** Streams `items` in the Responses format and leaves the response unfinished. */
export function streamItems(response, items) {
  sendData(response, { type: "response.created", response: { id: nextId("resp") } });
  for (const [output_index, item] of items.entries()) {
    const opened = item.type === "message" ? { ...item, content: [] } : item;
    sendData(response, { type: "response.output_item.added", output_index, item: opened });
    if (item.type === "message") {
      const position = { output_index, item_id: item.id, content_index: 0 };
      sendData(response, { type: "response.output_text.delta", ...position, delta: item.content[0].text });
    }
    sendData(response, { type: "response.output_item.done", output_index, item });
  }
}

/** Ends a Responses stream. */
export function finish(response, fields = {}, type = "response.completed") {
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  sendData(response, { type, response: { id: nextId("resp"), usage, ...fields } });
  response.end();
}

/** A script step that answers with an HTTP error. */
export function refuse(status, error, headers = {}) {
  return (_request, response) => {
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(JSON.stringify({ error }));
  };
}

/** A script step that answers in the Chat Completions format. */
export function chat(deltas, finishReason = "stop") {
  return (_request, response) => {
    for (const delta of deltas) sendData(response, { choices: [{ index: 0, delta, finish_reason: null }] });
    sendData(response, { choices: [{ index: 0, delta: {}, finish_reason: finishReason }] });
    sendData(response, { choices: [], usage: { prompt_tokens: 100, completion_tokens: 10 } });
    sendData(response, "[DONE]");
    response.end();
  };
}

function textOf(content) {
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("\n");
}

class RecordedRequest {
  #body;

  constructor({ url, headers }, raw) {
    Object.assign(this, { url, headers, raw, receivedAt: performance.now() });
  }

  get text() {
    return this.raw.toString();
  }

  get body() {
    this.#body ??= JSON.parse(this.text);
    return this.#body;
  }

  /** The text of every tool result, oldest first. */
  get outputs() {
    const results = this.body.input.filter((item) => item.type?.endsWith("_call_output"));
    return results.map((item) => textOf(item.output));
  }

  get output() {
    return this.outputs.at(-1);
  }

  /** The text of every message with this role. */
  said(role) {
    const messages = this.body.input.filter((item) => item.role === role && item.content);
    return messages.map((item) => textOf(item.content)).join("\n");
  }
}

/**
 * `script` is a list with one step for each request, or one function for all of them. A step is an item, a
 * list of items, or `(request, response, index) => step`; a function that returns nothing has answered itself.
 * Past the end of the list, the model says "done".
 */
export async function startModel(script) {
  const requests = [];
  const scriptErrors = [];

  async function answer(request, response) {
    const index = requests.push(request) - 1;
    let step = typeof script === "function" ? script : (script[index] ?? say("done"));
    while (typeof step === "function") step = await step(request, response, index);
    if (!step) return;
    streamItems(response, [step].flat());
    finish(response);
  }

  const server = createServer((incoming, response) => {
    if (incoming.method !== "POST") return refuse(404, { message: "not found" })(incoming, response);
    const chunks = [];
    incoming.on("data", (chunk) => chunks.push(chunk));
    incoming.on("end", () => {
      answer(new RecordedRequest(incoming, Buffer.concat(chunks)), response).catch((error) => {
        scriptErrors.push(error);
        response.destroy();
      });
    });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));

  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    scriptErrors,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** The id of the running command in the request's last result. */
export function sessionIn(request) {
  return Number(request.output.match(/session ID (\d+)/)[1]);
}
