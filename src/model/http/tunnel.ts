// Reaches an HTTPS server through a proxy, which sees the server's name and nothing else.
import { Agent, type RequestOptions } from "node:https";
import type { Duplex } from "node:stream";
import { connect, type TLSSocket } from "node:tls";
import { requestTunnel } from "../../base/proxy-tunnel.ts";
import { httpFault } from "../server-error.ts";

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
    const { response, socket } = await requestTunnel(this.#proxy, name, Number(port), signal);
    if (response.statusCode === 200) return connect({ socket, host: name, servername });
    socket.destroy();
    throw httpFault(
      response.statusCode ?? 0,
      response.headers,
      `the proxy refused a tunnel: ${response.statusMessage}`,
    );
  }
}
