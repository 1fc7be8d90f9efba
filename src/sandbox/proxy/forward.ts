// Passes one plain HTTP request on, over a connection of its own, and the response back.
import {
  type ClientRequest,
  type IncomingMessage,
  request as plainRequest,
  type ServerResponse,
} from "node:http";
import { pipeline } from "node:stream/promises";
import { withBrackets } from "../../base/urls.ts";
import { proxyOptions } from "../../base/user-proxy.ts";
import type { Gateway, Route } from "./gateway.ts";

const MAX_RESPONSE_HEADER_BYTES = 256 * 1024;
const HOP_BY_HOP = [
  "connection",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
];
/** The proxy writes these itself, or has already acted on them. */
const NOT_FROM_THE_CLIENT = ["host", "content-length", "expect"];
const METHODS_WITHOUT_BODY = ["GET", "HEAD", "OPTIONS", "DELETE", "TRACE"];

interface Target {
  readonly route: Route;
  /** With its query, as the client wrote it. */
  readonly path: string;
}

export async function forward(
  request: IncomingMessage,
  response: ServerResponse,
  target: Target,
  gateway: Gateway,
): Promise<void> {
  const client = request.socket;
  if (client.destroyed) return;
  const outgoing = await startRequest(request, target, gateway);
  const abandon = (): void => void outgoing.destroy();
  client.once("close", abandon);
  try {
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      outgoing.on("response", resolve).on("error", reject);
      outgoing.on("close", () => reject(new Error("the connection closed without a response")));
      if (client.destroyed) abandon();
      else request.pipe(outgoing);
    });
    response.writeHead(reply.statusCode ?? 0, reply.statusMessage, endToEndHeaders(reply, []));
    // The head of a stream of events must not wait for the first event.
    if (reply.readableLength === 0) response.flushHeaders();
    await pipeline(reply, response);
  } finally {
    client.off("close", abandon);
    abandon();
    // What is left of a body that the server did not wait for stands before the client's next request.
    request.unpipe(outgoing).resume();
  }
}

async function startRequest(
  request: IncomingMessage,
  { route, path }: Target,
  gateway: Gateway,
): Promise<ClientRequest> {
  const { destination, userProxy } = route;
  const host = withBrackets(destination.host) + (destination.port === 80 ? "" : `:${destination.port}`);
  const passedOn = [
    ...endToEndHeaders(request, NOT_FROM_THE_CLIENT),
    ...framing(request),
    "Connection",
    "close",
  ];
  const common = { method: request.method, maxHeaderSize: MAX_RESPONSE_HEADER_BYTES };

  if (userProxy) {
    const send = userProxy.protocol === "https:" ? (await import("node:https")).request : plainRequest;
    const { headers, servername } = proxyOptions(userProxy, host);
    const options = { ...common, path: `http://${host}${path}`, agent: false, servername };
    return send(userProxy.origin, { ...options, headers: [...Object.entries(headers).flat(), ...passedOn] });
  }

  const server = await gateway.connect(route);
  try {
    return plainRequest({
      ...common,
      path,
      headers: ["Host", host, ...passedOn],
      createConnection: () => server,
    });
  } catch (error) {
    server.destroy();
    throw error;
  }
}

/** Names and values in turn, in the sender's order and spelling. */
function endToEndHeaders({ headers, rawHeaders }: IncomingMessage, alsoDropped: readonly string[]): string[] {
  const namedAsHopByHop = (headers.connection ?? "").split(",").map((name) => name.trim().toLowerCase());
  const dropped = new Set([...HOP_BY_HOP, ...namedAsHopByHop, ...alsoDropped]);
  return rawHeaders.flatMap((name, index) => {
    const isName = index % 2 === 0;
    return isName && !dropped.has(name.toLowerCase()) ? [name, rawHeaders[index + 1] ?? ""] : [];
  });
}

/** A body that lost its length would reach the server as a second request, which nobody ruled on. */
function framing({ headers, method = "" }: IncomingMessage): string[] {
  const { "transfer-encoding": encoding, "content-length": length } = headers;
  if (encoding) return ["Transfer-Encoding", encoding];
  if (length !== undefined) return ["Content-Length", length];
  // Node would otherwise send the missing body in chunks, which some servers refuse.
  return METHODS_WITHOUT_BODY.includes(method) ? [] : ["Content-Length", "0"];
}
