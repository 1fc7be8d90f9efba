// Chooses a proxy from the environment that Tiro was given.
import { BlockList, isIP } from "node:net";
import { basicCredentials, httpUrl, withoutBrackets } from "./urls.ts";

/** On a proxy these names would mean the proxy's own machine. */
const ALWAYS_DIRECT = ["localhost", "127.0.0.0/8", "::1", "0.0.0.0"];

export interface UserProxy {
  readonly variable: string;
  /** Undefined if the variable names no HTTP or HTTPS proxy. */
  readonly url: URL | undefined;
}

export function userProxyFor(target: URL, env: Readonly<NodeJS.ProcessEnv>): UserProxy | undefined {
  const scheme = target.protocol.slice(0, -1);
  const variable = [`${scheme}_proxy`, "all_proxy"]
    .flatMap((name) => [name, name.toUpperCase()])
    .find((name) => env[name]?.trim());
  if (!variable) return undefined;

  const exceptions = (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  if ([...ALWAYS_DIRECT, ...exceptions].some((pattern) => pattern && covers(pattern, target)))
    return undefined;

  const address = env[variable]?.trim() ?? "";
  return { variable, url: httpUrl(address.includes("://") ? address : `http://${address}`) };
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
