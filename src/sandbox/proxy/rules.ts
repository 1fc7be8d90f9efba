// What the lists and settings say of a destination. Nothing here touches the network.
import { isIP } from "node:net";
import type { ManagedNetwork } from "../../config/config.ts";
import { finalAddress, isPublicAddress } from "./addresses.ts";
import { exactHost, findPattern, isLoopbackName } from "./hosts.ts";
import type { Destination, HostLists, HostRuling } from "./proxy-policy.ts";

const READING_METHODS = ["GET", "HEAD", "OPTIONS"];

export function refusal(reason: string, source?: string): HostRuling {
  return { isAllowed: false, reason, ...(source !== undefined && { source }) };
}

/** Undefined means that someone must be asked. A tunnel's method is CONNECT, over SOCKS5 too. */
export function ruleOnDestination(
  network: HostLists,
  { host, protocol }: Destination,
  method: string,
): HostRuling | undefined {
  const denial = ruleOnDenied(network, host);
  if (denial) return denial;
  if (protocol === "socks5" && !network.socks5)
    return refusal("SOCKS5 is turned off", "network.enable_socks5");
  if (network.mode === "limited" && !READING_METHODS.includes(method)) {
    return refusal("limited mode allows only GET, HEAD and OPTIONS over plain HTTP", "network.mode");
  }

  const needsExactEntry = isLocal(host) && !network.allowLocalBinding;
  const entry = needsExactEntry
    ? network.allowed.find((candidate) => exactHost(candidate) === host)
    : findPattern(network.allowed, host);
  if (entry && findPattern(network.prompted ?? [], host)) return undefined;
  if (entry) return { isAllowed: true, reason: `the allow list has ${entry.pattern}`, source: entry.source };
  if (needsExactEntry) {
    const reason = "it is a local or private address, and the allow list does not name it exactly";
    return refusal(reason, "network.allow_local_binding");
  }
  return network.mayAsk ? undefined : refusal("it is not on the allow list, which requirements fix");
}

/** A refusal, if the addresses of an allowed name call for one. */
export function ruleOnAddresses(
  network: ManagedNetwork,
  addresses: readonly string[],
): HostRuling | undefined {
  for (const address of addresses) {
    const denial = ruleOnDenied(network, address);
    if (denial) return refusal(`it resolves to ${address}, and ${denial.reason}`, denial.source);
    if (!network.allowLocalBinding && !isPublicAddress(address)) {
      return refusal(`it resolves to ${address}, a local or private address`, "network.allow_local_binding");
    }
  }
  return undefined;
}

export function ruleOnDenied(network: ManagedNetwork, host: string): HostRuling | undefined {
  const entry = findPattern(network.denied, host) ?? findPattern(network.denied, finalAddress(host));
  return entry && refusal(`the deny list has ${entry.pattern}`, entry.source);
}

function isLocal(host: string): boolean {
  return isIP(host) ? !isPublicAddress(host) : isLoopbackName(host);
}
