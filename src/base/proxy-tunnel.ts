import { once } from "node:events";
import { type IncomingMessage, request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import type { Socket } from "node:net";
import { withBrackets } from "./urls.ts";
import { proxyOptions } from "./user-proxy.ts";

/** Sends CONNECT to `proxy`. The socket leads to the host only if the response's status says so. */
export async function requestTunnel(
  proxy: URL,
  host: string,
  port: number,
  signal: AbortSignal | undefined,
): Promise<{ response: IncomingMessage; socket: Socket }> {
  const path = `${withBrackets(host)}:${port}`;
  const options = { method: "CONNECT", path, signal, agent: false, ...proxyOptions(proxy, path) };
  const send = proxy.protocol === "https:" ? secureRequest : plainRequest;
  const connected = once(send(proxy.origin, options).end(), "connect");
  const [response, socket, firstBytes] = (await connected) as [IncomingMessage, Socket, Buffer];
  // A server that speaks first may have its greeting arrive with the proxy's answer.
  if (firstBytes.length > 0) socket.unshift(firstBytes);
  return { response, socket };
}
