// One spelling for each host, so that no other spelling slips past a list.
import { httpUrl, withBrackets, withoutBrackets } from "../../base/urls.ts";
import type { HostPattern } from "../../config/config.ts";

const LONGEST_NAME = 253;
const NAME = /^[\w-]+(\.[\w-]+)*$/;
const IPV6_CHARACTERS = /^[\da-f:.]+$/i;
/** The URL parser would drop or decode these, or end the host at them. */
const NEVER_IN_A_NAME = /[\s\p{Cc}/\\?#@%:[\]]/u;

/** Lower case, punycode, no trailing dot, an address in its canonical form. Undefined if it is no host. */
export function normalizeHost(text: string): string | undefined {
  const host = parseHost(text);
  if (host === undefined) return undefined;
  if (host.includes(":")) return ipv4Within(host, "::ffff:") ?? host;
  return host.length <= LONGEST_NAME && NAME.test(host) ? host : undefined;
}

/** The URL parser knows every spelling of an address, `0x7f.1` included. */
function parseHost(text: string): string | undefined {
  const isIpv6 = text.includes(":");
  const bare = isIpv6 ? withoutBrackets(text) : text;
  if (isIpv6 ? !IPV6_CHARACTERS.test(bare) : NEVER_IN_A_NAME.test(bare)) return undefined;
  const url = httpUrl(`http://${withBrackets(bare)}/`);
  return url && withoutBrackets(url.hostname).replace(/\.$/, "");
}

/** The IPv4 address in the last two groups of a canonical IPv6 address that starts with `prefix`. */
export function ipv4Within(address: string, prefix: string): string | undefined {
  if (!address.startsWith(prefix)) return undefined;
  const groups = address.slice(prefix.length).split(":");
  if (groups.length !== 2) return undefined;
  const numbers = groups.map((group) => Number.parseInt(group, 16));
  return numbers.flatMap((number) => [number >> 8, number & 0xff]).join(".");
}

/** Splits `host:port`. An IPv6 address without brackets is all host. */
export function splitAuthority(authority: string): { host: string; port: number | undefined } {
  const [, host = authority, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(authority) ?? [];
  return { host, port: port === undefined ? undefined : Number(port) };
}

export function isLoopbackName(host: string): boolean {
  return host === "localhost" || host.endsWith(".localhost");
}

/** The one host that a pattern names. Undefined if it has a wildcard. */
export function exactHost({ pattern }: HostPattern): string | undefined {
  return normalizeHost(splitAuthority(pattern.trim()).host);
}

/** The first of `patterns` that covers a normalised host. */
export function findPattern(patterns: readonly HostPattern[], host: string): HostPattern | undefined {
  return patterns.find((entry) => exactHost(entry) === host || wildcardCovers(entry.pattern, host));
}

function wildcardCovers(pattern: string, host: string): boolean {
  if (!/[*?]/.test(pattern)) return false;
  const labels = splitAuthority(pattern.trim()).host.toLowerCase().replace(/\.$/, "").split(".");
  const glob = labels.map(punycodeLabel).join(".");
  return globCovers(glob, host) || (glob.startsWith("**.") && globCovers(glob.slice(3), host));
}

function punycodeLabel(label: string): string {
  return /^\p{ASCII}*$/u.test(label) ? label : (normalizeHost(label) ?? label);
}

/** Not a regular expression, on which a long name could make several stars backtrack for minutes. */
function globCovers(glob: string, host: string): boolean {
  let ends = [0];
  for (const symbol of glob) {
    const [earliest] = ends;
    if (earliest === undefined) return false;
    ends =
      symbol === "*"
        ? Array.from({ length: host.length - earliest + 1 }, (_, offset) => earliest + offset)
        : ends
            .filter((at) => host[at] === symbol || (symbol === "?" && at < host.length))
            .map((at) => at + 1);
  }
  return ends.includes(host.length);
}
