// Reaches an HTTPS server through a proxy, which sees the server's name and nothing else.
import { once } from "node:events";
import { type IncomingMessage, request as plainRequest } from "node:http";
import { Agent, type RequestOptions, request as secureRequest } from "node:https";
import { isIPv6, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { connect, type TLSSocket } from "node:tls";
import { httpFault } from "../server-error.ts";
import { proxyOptions } from "./proxy.ts";

/** Destroying a request does not reach a tunnel that is still being opened, so that follows `tunnelSignal`. */
type TunnelOptions = RequestOptions & { readonly tunnelSignal?: AbortSignal };

export class TunnelAgent extends Agent {
  readonly #proxy: URL;

  constructor(proxy: URL) {
    super({ keepAlive: true });
    this.#proxy = proxy;
  }

  /** Node calls this for each new connection. */
  override createConnection(
    options: TunnelOptions,
    done?: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    // Node takes an error with no socket, though its types ask for both.
    const fail = done as (error: Error) => void;
    this.#open(options).then((socket) => done?.(null, socket), fail);
  }

  async #open({ host, port, servername, tunnelSignal: signal }: TunnelOptions): Promise<TLSSocket> {
    const name = host ?? "";
    const path = `${isIPv6(name) ? `[${name}]` : name}:${port}`;
    const options = { method: "CONNECT", path, signal, agent: false, ...proxyOptions(this.#proxy, path) };
    const send = this.#proxy.protocol === "https:" ? secureRequest : plainRequest;
    const request = send(this.#proxy.origin, options);
    const [response, socket] = (await once(request.end(), "connect")) as [IncomingMessage, Socket];
    if (response.statusCode === 200) return connect({ socket, host: name, servername });
    socket.destroy();
    throw httpFault(
      response.statusCode ?? 0,
      response.headers,
      `the proxy refused a tunnel: ${response.statusMessage}`,
    );
  }
}
