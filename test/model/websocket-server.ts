// A Responses server on loopback that takes both WebSockets and plain requests, and records them.
import { createServer } from "node:http";
import { WebSocketServer } from "ws";
import { finish, say, streamItems } from "../support/scripted-model.mjs";
import { listen, open } from "./support.ts";

export const WEBSOCKET = { websocket: { connectTimeoutMs: 60_000 } };

export function send(socket, ...frames) {
  for (const frame of frames) socket.send(JSON.stringify(frame));
}

export const itemDone = (item) => ({ type: "response.output_item.done", item });

/**
 * `script` has one step for each frame: items to answer with, or `(socket) => void`. Past its end, the model
 * says "done". Response ids count from `resp_1`. Over HTTP it always says "over HTTP".
 */
export async function startServer(script = [], server = createServer()) {
  const [frames, upgrades, posts] = [[], [], []];
  const sockets = new WebSocketServer({ server });
  sockets.on("connection", (socket, request) => {
    upgrades.push(request);
    socket.on("message", (data, isBinary) => {
      const count = frames.push(isBinary ? data : JSON.parse(data));
      const step = script[count - 1] ?? say("done");
      if (typeof step === "function") return step(socket);
      const response = { id: `resp_${count}`, usage: { input_tokens: 100, output_tokens: 10 } };
      send(socket, ...[step].flat().map(itemDone), { type: "response.completed", response });
    });
  });
  server.on("request", (request, response) => {
    posts.push(request);
    streamItems(response, [say("over HTTP")]);
    finish(response);
  });
  return { ...(await listen(server)), sockets, frames, upgrades, posts };
}

export async function overWebSocket(script, { provider, ...options } = {}) {
  const server = await startServer(script);
  const { model } = await open(`${server.origin}/v1`, {
    ...options,
    provider: { ...WEBSOCKET, ...provider },
  });
  return { ...server, model };
}
