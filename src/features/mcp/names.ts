// Servers and tools may be called anything. Providers take few characters, and JavaScript fewer.
import { quickHash } from "../../base/hash.ts";

const LONGEST_NAMESPACE = 32;
/** Of a namespace, two underscores and a name: what the strictest wires take. */
const LONGEST_JOINED = 64;
const DIGEST_DIGITS = 12;

export function digest(text: string): string {
  return quickHash(text).padStart(16, "0").slice(-DIGEST_DIGITS);
}

/** A namespace for each server. */
export function namespacesOf(servers: readonly string[]): Map<string, string> {
  // With no double underscore in it, a joined name splits in one way only.
  const legal = (name: string): string => legalName(name).replace(/_+/g, "_").replace(/^_|_$/g, "") || "x";
  const names = distinctNames(servers, legal, LONGEST_NAMESPACE);
  return new Map([...names].map(([server, name]) => [server, `mcp__${name}`]));
}

/** A name within `namespace` for each tool. */
export function toolNamesOf(namespace: string, tools: readonly string[]): Map<string, string> {
  return distinctNames(tools, legalName, LONGEST_JOINED - namespace.length - "__".length);
}

function legalName(name: string): string {
  return name.replace(/\W/g, "_");
}

/** A name that is too long, or that another would share, ends in a digest of the original. */
function distinctNames(
  originals: readonly string[],
  legal: (name: string) => string,
  longest: number,
): Map<string, string> {
  const uses = new Map<string, number>();
  for (const name of originals.map(legal)) uses.set(name, (uses.get(name) ?? 0) + 1);
  return new Map(
    originals.map((original) => {
      const name = legal(original);
      if (name.length <= longest && (name === original || uses.get(name) === 1)) return [original, name];
      const start = name.slice(0, longest - DIGEST_DIGITS - 1).replace(/_+$/, "");
      return [original, `${start}_${digest(original)}`];
    }),
  );
}
