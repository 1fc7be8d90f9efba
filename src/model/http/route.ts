// The way to a server: direct, through a proxy that forwards plain HTTP, or through a proxy's tunnel.
import type { Agent, ClientRequest, RequestOptions } from "node:http";
import { basicCredentials } from "./endpoint.ts";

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
  const agent = proxy
    ? new (await import("./tunnel.ts")).TunnelAgent(proxy, { keepAlive: true })
    : new Agent({ keepAlive: true });
  return { agent, request: (url, options) => request(url.origin, { ...addressed(url, options), agent }) };
}

async function forwardingRoute(proxy: URL): Promise<Route> {
  const { Agent, request } = await moduleFor(proxy);
  // Node would take the name on the proxy's certificate from the Host header, which names the target.
  const agent = new Agent({
    keepAlive: true,
    servername: /^[\d.]+$|:/.test(proxy.hostname) ? "" : proxy.hostname,
  });
  const login = basicCredentials(proxy);
  const proxyHeaders = login && { "proxy-authorization": `Basic ${login}` };
  return {
    agent,
    request(url, options) {
      const { path, headers } = addressed(url, options);
      const forwarded = { path: url.origin + path, headers: { host: url.host, ...headers, ...proxyHeaders } };
      return request(proxy.origin, { ...options, ...forwarded, agent });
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
