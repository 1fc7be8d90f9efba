// Which addresses belong to the public internet, after IANA's registries of special-purpose addresses.
import { BlockList, isIPv4, isIPv6 } from "node:net";
import { ipv4Within, normalizeHost } from "./hosts.ts";

const SPECIAL_IPV4 = ranges("ipv4", [
  "0.0.0.0/8", // this network
  "10.0.0.0/8", // private
  "100.64.0.0/10", // carrier-grade NAT
  "127.0.0.0/8", // loopback
  "169.254.0.0/16", // link-local, with the clouds' metadata services
  "172.16.0.0/12", // private
  "192.0.0.0/24", // protocol assignments
  "192.0.2.0/24", // documentation
  "192.88.99.0/24", // 6to4 relays
  "192.168.0.0/16", // private
  "198.18.0.0/15", // benchmarks
  "198.51.100.0/24", // documentation
  "203.0.113.0/24", // documentation
  "224.0.0.0/4", // multicast
  "240.0.0.0/4", // reserved, and broadcast
]);

/** Loopback, unique-local, link-local, site-local and multicast addresses all lie outside this. */
const GLOBAL_IPV6 = ranges("ipv6", ["2000::/3"]);

const SPECIAL_IPV6 = ranges("ipv6", [
  "2001::/23", // protocol assignments, with Teredo
  "2001:db8::/32", // documentation
  "2002::/16", // 6to4
  "3fff::/20", // documentation
]);

const NAT64_PREFIX = "64:ff9b::";

/** The address that packets reach in the end. On an IPv6-only network, every IPv4 host is behind NAT64. */
export function finalAddress(address: string): string {
  return ipv4Within(address, NAT64_PREFIX) ?? address;
}

/** False for whatever is not an address. */
export function isPublicAddress(text: string): boolean {
  const address = finalAddress(normalizeHost(text) ?? "");
  if (isIPv4(address)) return !SPECIAL_IPV4.check(address, "ipv4");
  return isIPv6(address) && GLOBAL_IPV6.check(address, "ipv6") && !SPECIAL_IPV6.check(address, "ipv6");
}

function ranges(family: "ipv4" | "ipv6", subnets: readonly string[]): BlockList {
  const list = new BlockList();
  for (const subnet of subnets) {
    const [network = "", bits] = subnet.split("/");
    list.addSubnet(network, Number(bits), family);
  }
  return list;
}
