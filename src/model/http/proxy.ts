// Chooses a proxy from the environment that Tiro was given.
import { BlockList, isIP } from "node:net";
import type { ProcessEnv } from "../../config/config.ts";
import { notSent } from "../fault.ts";
import { basicCredentials, httpUrl } from "./endpoint.ts";

/** On a proxy these names would mean the proxy's own machine. */
const ALWAYS_DIRECT = ["localhost", "127.0.0.0/8", "::1", "0.0.0.0"];

export function proxyFor(target: URL, env: ProcessEnv): URL | undefined {
  const scheme = target.protocol.slice(0, -1);
  const variable = [`${scheme}_proxy`, "all_proxy"]
    .flatMap((name) => [name, name.toUpperCase()])
    .find((name) => env[name]?.trim());
  if (!variable) return undefined;

  const exceptions = (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  if ([...ALWAYS_DIRECT, ...exceptions].some((pattern) => pattern && covers(pattern, target)))
    return undefined;

  const address = env[variable]?.trim() ?? "";
  const proxy = httpUrl(address.includes("://") ? address : `http://${address}`);
  if (proxy) return proxy;
  const advice = "Set it to a URL such as http://proxy.example:3128, or list this host in NO_PROXY.";
  throw notSent(`${variable} does not name an HTTP or HTTPS proxy`, advice);
}

/** What a request for `targetHost` needs when it is made to `proxy`. */
export function proxyOptions(
  proxy: URL,
  targetHost: string,
): { headers: Record<string, string>; servername: string } {
  const login = basicCredentials(proxy);
  return {
    headers: { host: targetHost, ...(login && { "proxy-authorization": `Basic ${login}` }) },
    // Otherwise Node expects the name in the Host header on the proxy's own certificate.
    servername: isIP(withoutBrackets(proxy.hostname)) ? "" : proxy.hostname,
  };
}

function covers(pattern: string, target: URL): boolean {
  if (pattern === "*") return true;
  const [, name = pattern, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(pattern) ?? [];
  const targetPort = target.port || (target.protocol === "https:" ? "443" : "80");
  if (port && port !== targetPort) return false;

  const host = withoutBrackets(target.hostname);
  if (isIP(host)) return isInRange(host, withoutBrackets(name));
  const domain = name.replace(/^\*?\./, "");
  return host === domain || host.endsWith(`.${domain}`);
}

function isInRange(address: string, range: string): boolean {
  const [network = "", prefix] = range.split("/");
  const version = isIP(address);
  if (isIP(network) !== version) return false;
  const [family, allBits] = version === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  const bits = prefix ? Number(prefix) : allBits;
  if (!Number.isInteger(bits) || bits < 0 || bits > allBits) return false;
  const subnet = new BlockList();
  subnet.addSubnet(network, bits, family);
  return subnet.check(address, family);
}

function withoutBrackets(host: string): string {
  return host.replace(/^\[|\]$/g, "");
}
