// The proxy of one command. Most commands never connect, so the protocols load with the first connection.
import type { AddressInfo, Server, Socket } from "node:net";
import { once } from "../../base/async.ts";
import type { ProxyOptions } from "./proxy-options.ts";
import type { ProxyPolicy } from "./proxy-policy.ts";
import { proxyVariables } from "./variables.ts";

const MAX_CONNECTIONS = 512;

export interface ServedProxy {
  /** To be laid over the command's environment. */
  readonly variables: Record<string, string>;
  /** Ends every question and connection, and leaves the listener open for another command. */
  close(): void;
}

/** Serves HTTP, CONNECT and SOCKS5 on a server that already listens on 127.0.0.1. */
export function serveProxy(listener: Server, policy: ProxyPolicy, options: ProxyOptions): ServedProxy {
  const variables = proxyVariables((listener.address() as AddressInfo).port, policy.network());
  const clients = new Set<Socket>();
  let commandEnd: AbortController | undefined;
  const loadProtocols = once(async () => {
    commandEnd = new AbortController();
    const { clientServer } = await import("./protocols.ts");
    return clientServer(policy, options, commandEnd.signal);
  });

  function accept(client: Socket): void {
    if (clients.size >= MAX_CONNECTIONS) {
      client.destroy();
      return;
    }
    clients.add(client);
    client.allowHalfOpen = true;
    client.on("error", () => client.destroy()).on("close", () => clients.delete(client));
    loadProtocols()
      .then((serve) => serve(client))
      .catch(() => client.destroy());
  }

  listener.on("connection", accept);
  return {
    variables,
    close(): void {
      listener.off("connection", accept);
      commandEnd?.abort();
      for (const client of clients) client.destroy();
    },
  };
}
