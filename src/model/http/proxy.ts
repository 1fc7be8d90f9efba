import { userProxyFor } from "../../base/user-proxy.ts";
import type { ProcessEnv } from "../../config/config.ts";
import { notSent } from "../fault.ts";

export function proxyFor(target: URL, env: ProcessEnv): URL | undefined {
  const proxy = userProxyFor(target, env);
  if (!proxy || proxy.url) return proxy?.url;
  const advice = "Set it to a URL such as http://proxy.example:3128, or list this host in NO_PROXY.";
  throw notSent(`${proxy.variable} does not name an HTTP or HTTPS proxy`, advice);
}
