// A client that speaks HTTP: plain requests, each ruled on by itself, and CONNECT.
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import { describeError } from "../../base/errors.ts";
import { forward } from "./forward.ts";
import { type Gateway, Refused } from "./gateway.ts";
import { splitAuthority } from "./hosts.ts";
import { type HandshakeDeadline, sendAndClose, splice } from "./sockets.ts";

const MAX_HEADER_BYTES = 64 * 1024;
const MAX_PIPELINED_REQUESTS = 64;
const PLAIN_TEXT = "text/plain; charset=utf-8";

interface Answer {
  readonly status: number;
  readonly text: string;
}

const NOT_A_PROXY_REQUEST: Answer = {
  status: 400,
  text: "This is the proxy of Tiro's sandbox. Ask it for a whole http:// URL, or use CONNECT for anything else.\n",
};

export function serveHttp(client: Socket, gateway: Gateway, deadline: HandshakeDeadline): void {
  let queue = Promise.resolve();
  let unanswered = 0;

  /** One at a time, so that a client has at most one question and one outgoing connection. */
  function enqueue(serve: () => Promise<void>): void {
    deadline.stop();
    if (++unanswered > MAX_PIPELINED_REQUESTS) client.destroy();
    queue = queue.then(() => (client.destroyed ? undefined : serve())).catch(() => void client.destroy());
  }

  // This server never listens. It is Node's parser, set to work on the one client.
  const parser = createServer({
    maxHeaderSize: MAX_HEADER_BYTES,
    insecureHTTPParser: false,
    requireHostHeader: false,
    keepAliveTimeout: 0,
  });
  parser.on("request", (request, response) =>
    enqueue(async () => {
      await serveRequest(request, response, gateway);
      if (--unanswered === 0) deadline.start();
    }),
  );
  parser.on("connect", (request: IncomingMessage, _, firstBytes: Buffer) => {
    if (firstBytes.length > 0) client.unshift(firstBytes);
    enqueue(() => serveConnect(request.url ?? "", client, gateway, deadline));
  });
  parser.emit("connection", client);
  client.resume();
}

async function serveRequest(
  request: IncomingMessage,
  response: ServerResponse,
  gateway: Gateway,
): Promise<void> {
  const [, authority, rest = ""] = /^http:\/\/([^/?#]*)([^#]*)/i.exec(request.url ?? "") ?? [];
  if (authority === undefined) return answer(response, NOT_A_PROXY_REQUEST);
  const { host, port = 80 } = splitAuthority(authority);
  try {
    const route = await gateway.admit({ host, port, protocol: "http" }, request.method ?? "");
    await forward(request, response, { route, path: rest.startsWith("/") ? rest : `/${rest}` }, gateway);
  } catch (error) {
    if (response.headersSent) throw error;
    answer(response, explain(error, authority));
  }
}

async function serveConnect(
  authority: string,
  client: Socket,
  gateway: Gateway,
  deadline: HandshakeDeadline,
): Promise<void> {
  const { host, port = 443 } = splitAuthority(authority);
  try {
    const route = await gateway.admit({ host, port, protocol: "https" }, "CONNECT");
    const server = await gateway.connect(route);
    client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    splice(client, server);
  } catch (error) {
    sendAndClose(client, lastResponse(explain(error, authority)), deadline);
  }
}

function explain(error: unknown, authority: string): Answer {
  if (error instanceof Refused) return { status: 403, text: `${error.message}\n` };
  return {
    status: 502,
    text: `The proxy of Tiro's sandbox could not reach ${authority}: ${describeError(error)}\n`,
  };
}

function answer(response: ServerResponse, { status, text }: Answer): void {
  const headers = { "content-type": PLAIN_TEXT, "content-length": Buffer.byteLength(text) };
  response.writeHead(status, STATUS_CODES[status], headers).end(text);
}

/** After CONNECT, Node's server has let go of the socket. */
function lastResponse({ status, text }: Answer): string {
  return [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    `Content-Type: ${PLAIN_TEXT}`,
    `Content-Length: ${Buffer.byteLength(text)}`,
    "Connection: close",
    "",
    text,
  ].join("\r\n");
}
