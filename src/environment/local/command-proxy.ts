import type { AddressInfo } from "node:net";
import type { ProcessEnv } from "../../config/config.ts";
import { serveProxy } from "../../sandbox/proxy/proxy.ts";
import type { ProxyPolicy } from "../../sandbox/proxy/proxy-policy.ts";
import type { ProxyListener } from "../../sandbox/sandbox.ts";

/** A proxy on a port of one command's own, so that each connection is known to be that command's. */
export interface CommandProxy {
  readonly port: number;
  readonly variables: Readonly<Record<string, string>>;
  close(): void;
}

export function commandProxy(
  { listener, release }: ProxyListener,
  policy: ProxyPolicy,
  env: ProcessEnv,
): CommandProxy {
  const served = serveProxy(listener, policy, { env });
  return {
    port: (listener.address() as AddressInfo).port,
    variables: served.variables,
    close() {
      served.close();
      release();
    },
  };
}
