// Node 20's own fetch ignores proxy variables, and gives up on a call that takes five minutes.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import type { FetchLike } from "@modelcontextprotocol/client";
import { httpUrl } from "../../base/urls.ts";
import { VERSION } from "../../base/version.ts";
import type { ProcessEnv } from "../../config/config.ts";
import { proxyFor } from "../../model/http/proxy.ts";
import { openRoute, type Route } from "../../model/http/route.ts";
import { limitedBody } from "./message-limit.ts";
import type { OwnHeaders } from "./own-headers.ts";

const MAX_REDIRECTS = 5;
const BODILESS = [204, 205, 304];
const REFUSALS = [401, 403];
const REDIRECTS = [301, 302, 303, 307, 308];

/** Makes the requests for one server, those of its login included. */
export class HttpFetcher {
  /** Hears of a message over the limit, which the SDK would leave a call waiting for. */
  onTooLarge = (): void => {};
  readonly #env: ProcessEnv;
  readonly #origin: string;
  readonly #ownHeaders: OwnHeaders;
  readonly #routes = new Map<string, Promise<Route>>();
  readonly #closing = new AbortController();

  /** `ownHeaders` go to the origin of `url` alone. */
  constructor(env: ProcessEnv, url: string, ownHeaders: OwnHeaders) {
    this.#env = env;
    this.#origin = new URL(url).origin;
    this.#ownHeaders = ownHeaders;
  }

  readonly fetch: FetchLike = async (url, init = {}) => {
    let target = new URL(url);
    for (let redirects = 0; ; redirects++) {
      const response = await this.#sendAsUser(target, init);
      const location = REDIRECTS.includes(response.statusCode ?? 0) && response.headers.location;
      const next =
        location && redirects < MAX_REDIRECTS && mayFollow(init) && httpUrl(new URL(location, target).href);
      if (!next) return responseOf(response, target, () => this.onTooLarge());
      response.resume();
      target = next;
    }
  };

  async close(): Promise<void> {
    this.#closing.abort();
    for (const route of this.#routes.values()) (await route).agent.destroy();
  }

  /** A refused request has done nothing, so it goes once more if there are newer headers. */
  async #sendAsUser(url: URL, init: RequestInit): Promise<IncomingMessage> {
    if (url.origin !== this.#origin) return this.#send(url, init, {});
    const { signal } = this.#closing;
    const headers = this.#ownHeaders.current(signal);
    const response = await this.#send(url, init, await headers);
    if (!REFUSALS.includes(response.statusCode ?? 0)) return response;
    // A goodbye is not worth running the helper for.
    if (init.method === "DELETE" || !(await this.#ownHeaders.renew(headers, signal))) return response;
    response.resume();
    return this.#send(url, init, await this.#ownHeaders.current(signal));
  }

  async #send(
    url: URL,
    { method = "GET", headers: given, body, signal }: RequestInit,
    ownHeaders: Readonly<Record<string, string>>,
  ): Promise<IncomingMessage> {
    if (!httpUrl(url.href)) throw new Error(`${url.protocol} is not a protocol that Tiro speaks`);
    const headers = {
      "user-agent": `tiro/${VERSION}`,
      ...ownHeaders,
      ...Object.fromEntries(new Headers(given)),
    };
    const route = this.#routes.get(url.origin) ?? openRoute(url, proxyFor(url, this.#env));
    this.#routes.set(url.origin, route);
    const opened = await route;
    this.#closing.signal.throwIfAborted();
    const options = { method, headers, signal: signal ?? undefined, tunnelSignal: this.#closing.signal };
    const request = opened.request(url, options).end(body?.toString());
    // After the head, an error reaches whoever reads the body.
    request.on("error", () => {});
    const [response] = await once(request, "response");
    return response;
  }
}

/** Only the reading of public metadata is followed here. The SDK follows the rest, within one origin. */
function mayFollow({ method = "GET", redirect = "follow", headers }: RequestInit): boolean {
  return method === "GET" && redirect === "follow" && !new Headers(headers).has("authorization");
}

function responseOf(message: IncomingMessage, url: URL, onTooLarge: () => void): Response {
  const status = message.statusCode ?? 0;
  const headers = Object.entries(message.headersDistinct).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, value]),
  );
  if (BODILESS.includes(status)) message.resume();
  const body = BODILESS.includes(status) ? null : limitedBody(message, onTooLarge);
  const response = new Response(body, { status, statusText: message.statusMessage, headers });
  return Object.defineProperty(response, "url", { value: url.href });
}
