// A pass-through on loopback that records what Tiro and the model's server say to each other.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";

/** Some thousands of streamed tokens. Requests pass unchanged, so a runaway reply is cut here. */
const MAX_REPLY_BYTES = 2_000_000;

function refuse(response, status, message) {
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify({ error: { message } }));
}

async function forward(origin, incoming, body, signal) {
  const { host: _host, ...headers } = incoming.headers;
  const client = origin.startsWith("https:") ? https : http;
  const request = client.request(origin, {
    method: incoming.method,
    path: incoming.url,
    headers: { ...headers, "accept-encoding": "identity" },
    signal,
  });
  const [reply] = await once(request.end(body), "response");
  return reply;
}

function recordInto(step) {
  return async function* record(chunks) {
    for await (const chunk of chunks) {
      step.reply = Buffer.concat([step.reply, chunk]);
      if (step.reply.length > MAX_REPLY_BYTES) throw new Error("the reply is too long");
      yield chunk;
    }
  };
}

/** Each POST is one of `steps`: `{request, status, reply}`. Those past `maxSteps` are refused. */
export async function startRecorder(baseUrl, maxSteps) {
  const { origin, pathname } = new URL(baseUrl);
  const steps = [];

  async function pass(incoming, response) {
    const step = { request: await buffer(incoming), status: undefined, reply: Buffer.alloc(0) };
    if (incoming.method === "POST") {
      if (steps.length === maxSteps) return refuse(response, 400, `The check allows ${maxSteps} steps.`);
      steps.push(step);
    }

    const hangUp = new AbortController();
    response.once("close", () => hangUp.abort());
    const reply = await forward(origin, incoming, step.request, hangUp.signal);
    step.status = reply.statusCode;
    response.writeHead(reply.statusCode, reply.headers);
    await pipeline(reply, recordInto(step), response);
  }

  const server = http.createServer((incoming, response) => {
    pass(incoming, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else refuse(response, 502, `${origin} could not be reached: ${error.message}`);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${server.address().port}${pathname}`,
    steps,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
