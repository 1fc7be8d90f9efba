import { setMaxListeners } from "node:events";
import type { Socket } from "node:net";
import { Gateway } from "./gateway.ts";
import { serveHttp } from "./http.ts";
import type { ProxyOptions } from "./proxy-options.ts";
import type { ProxyPolicy } from "./proxy-policy.ts";
import { HandshakeDeadline, readBytes } from "./sockets.ts";
import { SOCKS_VERSION, serveSocks } from "./socks.ts";

/** Gives the function that serves one client, in the protocol that its first byte shows. */
export function clientServer(
  policy: ProxyPolicy,
  options: ProxyOptions,
  commandEnd: AbortSignal,
): (client: Socket) => Promise<void> {
  // Every question and outgoing connection listens to it.
  setMaxListeners(0, commandEnd);
  const gateway = new Gateway(policy, options, commandEnd);

  return async (client) => {
    if (client.destroyed) return;
    const deadline = new HandshakeDeadline(client.setNoDelay());
    const first = await readBytes(client, 1);
    if (first[0] === SOCKS_VERSION) return serveSocks(client, gateway, deadline);
    client.unshift(first);
    serveHttp(client, gateway, deadline);
  };
}
