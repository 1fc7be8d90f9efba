// The way to a server: direct, through a proxy that forwards plain HTTP, or through a proxy's tunnel.
import type { Agent, ClientRequest, RequestOptions } from "node:http";
import { basicCredentials } from "../../base/urls.ts";
import { proxyOptions } from "../../base/user-proxy.ts";

interface RouteOptions extends RequestOptions {
  readonly headers: Readonly<Record<string, string>>;
  readonly tunnelSignal: AbortSignal;
}

export interface Route {
  readonly agent: Agent;
  request(url: URL, options: RouteOptions): ClientRequest;
}

export async function openRoute(target: URL, proxy: URL | undefined): Promise<Route> {
  if (proxy && target.protocol === "http:") return forwardingRoute(proxy);
  const { Agent, request } = await moduleFor(target);
  const agent = proxy ? new (await import("./tunnel.ts")).TunnelAgent(proxy) : new Agent({ keepAlive: true });
  return { agent, request: (url, options) => request(url.origin, { ...addressed(url, options), agent }) };
}

async function forwardingRoute(proxy: URL): Promise<Route> {
  const { Agent, request } = await moduleFor(proxy);
  const agent = new Agent({ keepAlive: true });
  return {
    agent,
    request(url, options) {
      const direct = addressed(url, options);
      const viaProxy = proxyOptions(proxy, url.host);
      const headers = { ...viaProxy.headers, ...direct.headers };
      return request(proxy.origin, {
        ...direct,
        ...viaProxy,
        path: url.origin + direct.path,
        headers,
        agent,
      });
    },
  };
}

function addressed(url: URL, options: RouteOptions): RouteOptions & { path: string } {
  const login = basicCredentials(url);
  const headers = { ...(login && { authorization: `Basic ${login}` }), ...options.headers };
  return { ...options, path: url.pathname + url.search, headers };
}

function moduleFor(url: URL): Promise<typeof import("node:http") | typeof import("node:https")> {
  return url.protocol === "https:" ? import("node:https") : import("node:http");
}
