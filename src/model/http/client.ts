// Sends requests to one provider, over connections that are kept alive between steps.

import { httpUrl } from "../../base/urls.ts";
import type { ProcessEnv, ProviderConfig } from "../../config/config.ts";
import { explain, Fault } from "../fault.ts";
import type { ModelError } from "../model.ts";
import { httpFault } from "../server-error.ts";
import { Credentials } from "./credentials.ts";
import { endpointUrl, providerHeaders, secretsOf } from "./endpoint.ts";
import { Exchange } from "./exchange.ts";
import { proxyFor } from "./proxy.ts";
import { openRoute, type Route } from "./route.ts";

const LONGEST_ERROR_BODY = 64 * 1024;

interface HttpRequest {
  /** Below the provider's base URL. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  /** JSON to post. A request without it is a GET. */
  readonly body?: readonly Buffer[];
  readonly signal: AbortSignal;
}

export function byteLength(pieces: readonly Buffer[]): number {
  return pieces.reduce((sum, piece) => sum + piece.length, 0);
}

export class HttpClient {
  readonly #provider: ProviderConfig;
  readonly #env: ProcessEnv;
  readonly #credentials: Credentials;
  #proxy: URL | undefined;
  #route: Route | undefined;

  constructor(provider: ProviderConfig, env: ProcessEnv) {
    this.#provider = provider;
    this.#env = env;
    this.#credentials = new Credentials(provider.auth, env);
  }

  /** Resolves for a 2xx status. Otherwise it throws a `Fault`, or the signal's reason. */
  async send(request: HttpRequest): Promise<Exchange> {
    const key = await this.#credentials.key(request.signal);
    try {
      return await this.#sendWith(key, request);
    } catch (error) {
      const isUnauthorized = error instanceof Fault && error.details.status === 401;
      if (!isUnauthorized || !this.#credentials.discard(key)) throw error;
      return this.#sendWith(await this.#credentials.key(request.signal), request);
    }
  }

  async #sendWith(key: string | undefined, request: HttpRequest): Promise<Exchange> {
    const { path, headers: ownHeaders, body, signal } = request;
    const url = endpointUrl(this.#provider, path);
    const method = body ? "POST" : "GET";
    const headers = {
      ...ownHeaders,
      ...(body && { "content-type": "application/json", "content-length": String(byteLength(body)) }),
      ...providerHeaders(this.#provider, this.#env, key),
    };
    const route = this.#route ?? (await this.#openRoute(url));

    const exchange = new Exchange(signal, this.#provider.streamIdleTimeoutMs);
    const response = await exchange.start(
      (tunnelSignal) => route.request(url, { method, headers, tunnelSignal }),
      body,
    );
    const status = response.statusCode ?? 0;
    if (status >= 200 && status < 300) return exchange;
    throw httpFault(status, response.headers, await exchange.readUpTo(LONGEST_ERROR_BODY));
  }

  /** What every request to the provider carries, with the current key. Throws as `send` does. */
  async headers(signal: AbortSignal): Promise<Record<string, string>> {
    return providerHeaders(this.#provider, this.#env, await this.#credentials.key(signal));
  }

  explain(fault: Fault, path: string): ModelError {
    const url = httpUrl(this.#provider.baseUrl) && endpointUrl(this.#provider, path);
    const server = url ? url.origin + url.pathname : `the provider "${this.#provider.id}"`;
    const destination = this.#proxy ? `${server} (through the proxy ${this.#proxy.origin})` : server;
    return explain(fault, destination, [
      ...this.#credentials.secrets,
      ...secretsOf(this.#provider, this.#proxy),
    ]);
  }

  /** Closes idle connections. */
  close(): void {
    const idle = Object.values(this.#route?.agent.freeSockets ?? {}).flat();
    for (const socket of idle) socket?.destroy();
  }

  async #openRoute(url: URL): Promise<Route> {
    this.#proxy = proxyFor(url, this.#env);
    const route = await openRoute(url, this.#proxy);
    // Another request may have opened one meanwhile.
    this.#route ??= route;
    return this.#route;
  }
}
