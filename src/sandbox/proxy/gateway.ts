// The one way out for every protocol: rule on the host, then resolve it, then dial what was checked.
import { lookup } from "node:dns/promises";
import { isIP, type Socket } from "node:net";
import { addAbortSignal } from "node:stream";
import { abortable } from "../../base/async.ts";
import { describeError } from "../../base/errors.ts";
import { withBrackets } from "../../base/urls.ts";
import { userProxyFor } from "../../base/user-proxy.ts";
import { isLoopbackName, normalizeHost } from "./hosts.ts";
import type { ProxyOptions } from "./proxy-options.ts";
import type { Destination, HostRuling, ProxyPolicy } from "./proxy-policy.ts";
import { refusal, ruleOnAddresses, ruleOnDenied, ruleOnDestination } from "./rules.ts";
import { dialTcp } from "./sockets.ts";

const LOOKUP_TIMEOUT_MS = 10_000;
const USER_PROXY_TIMEOUT_MS = 30_000;
/** A question outlives a client that leaves, so the limit on connections does not bound questions. */
const MAX_WAITING = 512;
const LOOPBACK_ADDRESSES = ["127.0.0.1", "::1"];
const LONGEST_SHOWN_HOST = 100;

export class Refused extends Error {
  constructor(host: string, ruling: HostRuling) {
    super(`Tiro's sandbox blocked network access to ${host}: ${ruling.reason}`);
  }
}

/** How to reach a destination that has been allowed. */
export interface Route {
  readonly destination: Destination;
  readonly addresses: readonly string[];
  /** The user's own proxy, which is given the name in place of an address. */
  readonly userProxy: URL | undefined;
}

export class Gateway {
  readonly #policy: ProxyPolicy;
  readonly #options: ProxyOptions;
  readonly #commandEnd: AbortSignal;
  #waiting = 0;

  constructor(policy: ProxyPolicy, options: ProxyOptions, commandEnd: AbortSignal) {
    this.#policy = policy;
    this.#options = options;
    this.#commandEnd = commandEnd;
  }

  /** Takes a destination as the client spelt it. Throws `Refused` unless it is allowed. */
  async admit(requested: Destination, method: string): Promise<Route> {
    this.#commandEnd.throwIfAborted();
    const destination = this.#normalize(requested);
    if (this.#waiting >= MAX_WAITING) this.#refuse(destination, refusal("too many requests are waiting"));
    this.#waiting++;
    try {
      return await this.#admit(destination, method);
    } finally {
      this.#waiting--;
    }
  }

  /** A connection that leads to the destination itself. It ends with the command at the latest. */
  async connect(route: Route): Promise<Socket> {
    const { userProxy, destination } = route;
    const socket = await (userProxy ? this.#tunnelThrough(userProxy, destination) : this.#dial(route));
    socket.on("error", () => socket.destroy());
    return addAbortSignal(this.#commandEnd, socket);
  }

  #normalize(requested: Destination): Destination {
    const host = normalizeHost(requested.host);
    const { port } = requested;
    if (host !== undefined && port >= 1 && port <= 0xffff) return { ...requested, host };
    const shown = requested.host.slice(0, LONGEST_SHOWN_HOST).replace(/[^!-~]/g, "?");
    return this.#refuse({ ...requested, host: `"${shown}"` }, refusal("it is not a valid host and port"));
  }

  async #admit(destination: Destination, method: string): Promise<Route> {
    const ruling = ruleOnDestination(this.#policy.network(), destination, method);
    if (!ruling) await this.#ask(destination);
    else if (!ruling.isAllowed) this.#refuse(destination, ruling);

    // Only now, since a DNS query would carry the name out.
    const userProxy = this.#userProxy(destination);
    const needsNoAddress = userProxy && this.#policy.network().allowLocalBinding;
    const addresses = needsNoAddress ? [] : await this.#checkedAddresses(destination);
    if (ruling) this.#policy.onRuling(destination, ruling);
    return { destination, addresses, userProxy };
  }

  async #ask(destination: Destination): Promise<void> {
    const answer = await abortable(this.#policy.askAbout(destination, this.#commandEnd), this.#commandEnd);
    if (!answer.isAllowed) throw new Refused(destination.host, answer);
    // Another answer may have added to the deny list meanwhile.
    const denial = ruleOnDenied(this.#policy.network(), destination.host);
    if (denial) this.#refuse(destination, denial);
  }

  async #checkedAddresses(destination: Destination): Promise<readonly string[]> {
    const { host } = destination;
    if (isIP(host)) return [host];
    if (isLoopbackName(host)) return this.#loopbackAddresses(destination);

    const resolve = this.#options.resolve ?? resolveWithSystem;
    const answers = await this.#within(LOOKUP_TIMEOUT_MS, (signal) => abortable(resolve(host), signal)).catch(
      () => [],
    );
    this.#commandEnd.throwIfAborted();
    const addresses = answers.filter(isIP).map((answer) => normalizeHost(answer) ?? answer);
    if (addresses.length === 0) this.#refuse(destination, refusal("its name did not resolve"));
    const objection = ruleOnAddresses(this.#policy.network(), addresses);
    if (objection) this.#refuse(destination, objection);
    return addresses;
  }

  #loopbackAddresses(destination: Destination): readonly string[] {
    // The name itself has been allowed as a local one, which leaves only the deny list to check.
    const objection = ruleOnAddresses(
      { ...this.#policy.network(), allowLocalBinding: true },
      LOOPBACK_ADDRESSES,
    );
    if (objection) this.#refuse(destination, objection);
    return LOOPBACK_ADDRESSES;
  }

  #userProxy({ host, port, protocol }: Destination): URL | undefined {
    if (!this.#policy.network().allowUpstreamProxy) return undefined;
    const target = new URL(`${protocol === "http" ? "http" : "https"}://${withBrackets(host)}:${port}`);
    const proxy = userProxyFor(target, this.#options.env);
    if (proxy && !proxy.url) throw new Error(`Tiro's own ${proxy.variable} names no HTTP or HTTPS proxy`);
    return proxy?.url;
  }

  async #dial({ addresses, destination }: Route): Promise<Socket> {
    const dial = this.#options.dial ?? dialTcp;
    let firstFailure: unknown;
    for (const address of addresses) {
      this.#commandEnd.throwIfAborted();
      try {
        return await dial(address, destination.port, this.#commandEnd);
      } catch (error) {
        firstFailure ??= error;
      }
    }
    throw firstFailure;
  }

  async #tunnelThrough(proxy: URL, { host, port }: Destination): Promise<Socket> {
    const { requestTunnel } = await import("../../base/proxy-tunnel.ts");
    const { response, socket } = await this.#within(USER_PROXY_TIMEOUT_MS, (signal) =>
      requestTunnel(proxy, host, port, signal),
    ).catch((error: unknown) => {
      throw new Error(`the user's own proxy did not answer: ${describeError(error)}`);
    });
    if (response.statusCode === 200) return socket;
    socket.destroy();
    throw new Error(`the user's own proxy refused a tunnel with status ${response.statusCode}`);
  }

  /** The signal aborts after `ms` or with the command, but never once `work` has settled. */
  async #within<T>(ms: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.#commandEnd.throwIfAborted();
    const limit = new AbortController();
    const abort = (): void => limit.abort();
    const timer = setTimeout(abort, ms);
    this.#commandEnd.addEventListener("abort", abort);
    try {
      return await work(limit.signal);
    } finally {
      clearTimeout(timer);
      this.#commandEnd.removeEventListener("abort", abort);
    }
  }

  #refuse(destination: Destination, ruling: HostRuling): never {
    this.#policy.onRuling(destination, ruling);
    throw new Refused(destination.host, ruling);
  }
}

/** IPv4 first, since a broken IPv6 route is common and fails only by timing out. */
async function resolveWithSystem(name: string): Promise<string[]> {
  const answers = await lookup(name, { all: true });
  return answers.sort((a, b) => a.family - b.family).map(({ address }) => address);
}
