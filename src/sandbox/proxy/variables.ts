import type { ManagedNetwork } from "../../config/config.ts";
import { exactHost, isLoopbackName } from "./hosts.ts";

/** The package managers' own variables outrank both the common ones and their config files. */
const PROXY_VARIABLES = [
  ...inBothCases("http_proxy", "https_proxy", "all_proxy", "npm_config_proxy", "npm_config_https_proxy"),
  "YARN_HTTP_PROXY",
  "YARN_HTTPS_PROXY",
  "PIP_PROXY",
];
const EXCEPTION_VARIABLES = inBothCases("no_proxy", "npm_config_noproxy");
const OWN_LOOPBACK = ["localhost", "127.0.0.1", "::1", "0.0.0.0"];

/** What sends a command's traffic to the proxy on `port`. */
export function proxyVariables(port: number, network: ManagedNetwork): Record<string, string> {
  // Not a SOCKS URL even in ALL_PROXY, at the sight of which Python's httpx fails without an extra package.
  const url = `http://127.0.0.1:${port}`;
  const exceptions = directHosts(network).join(",");
  const variables: Record<string, string> = { NODE_USE_ENV_PROXY: "1" };
  for (const name of PROXY_VARIABLES) variables[name] = url;
  for (const name of EXCEPTION_VARIABLES) variables[name] = exceptions;
  return variables;
}

/** Loopback is the sandbox's own, but a spelling that the allow list names leads to the user's machine. */
function directHosts(network: ManagedNetwork): string[] {
  // An exception for a name also covers the names below it.
  const listed = network.allowed
    .map(exactHost)
    .map((host) => (host && isLoopbackName(host) ? "localhost" : host));
  return OWN_LOOPBACK.filter((host) => !listed.includes(host));
}

function inBothCases(...names: string[]): string[] {
  return names.flatMap((name) => [name, name.toUpperCase()]);
}
