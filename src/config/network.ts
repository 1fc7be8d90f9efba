// Whether traffic goes through Tiro's proxy, and by what lists: the profile's, the feature's and the required.
import * as v from "valibot";
import type { HostPattern, ManagedNetwork } from "./config.ts";
import { describeKey, describeSetting, type Layer, locateKey, originOf } from "./layer.ts";
import { enforce, placeOf } from "./limits.ts";
import { type NetworkSettings, network } from "./permission-settings.ts";
import type { RequiredNetwork } from "./requirements.ts";
import { readSettings } from "./schema.ts";
import type { Sources } from "./sources.ts";
import { type KeyPath, tableWith, valueAt } from "./toml.ts";

const FEATURE = ["features", "network_proxy"];
const UNSUPPORTED_KEYS = `
  mitm transparent_tcp proxy_url socks_url http_port socks_port enable_socks5_udp credential_broker
  dangerously_allow_non_loopback_proxy allow_unix_sockets header_injections`;

export interface NetworkTable {
  readonly path: KeyPath;
  readonly values: NetworkSettings;
}

type Switch = "allow_local_binding" | "allow_upstream_proxy" | "dangerously_allow_all_unix_sockets";

/** Whether a table says something that only the proxy can enforce. */
export function needsProxy({ values }: NetworkTable): boolean {
  return Object.keys(values.domains ?? {}).length > 0 || values.mode === "limited";
}

/** The feature `network_proxy`, unless it is off. */
export function featureTables({ layers }: Pick<Sources, "layers">): NetworkTable[] {
  const setting = layers.filter((layer) => valueAt(layer.table, FEATURE) !== undefined);
  if (setting.length === 0) return [];
  // As a switch, the feature must not replace the lists of a table below it.
  const asTables = setting.map((layer) => {
    const value = valueAt(layer.table, FEATURE);
    return { ...layer, table: tableWith(FEATURE, typeof value === "boolean" ? { enabled: value } : value) };
  });
  const schema = v.object({ features: v.object({ network_proxy: network }) });
  const table = { path: FEATURE, values: readSettings(schema, asTables).features.network_proxy };
  return (table.values.enabled ?? needsProxy(table)) ? [table] : [];
}

/** For a sandbox whose network is on. Undefined leaves the network open. */
export function managedNetwork(
  fromProfile: readonly NetworkTable[],
  sources: Sources,
): ManagedNetwork | undefined {
  const required = sources.requirements.flatMap(({ networks }) => networks);
  const feature = featureTables(sources);
  const tables = [...fromProfile, ...feature];
  for (const { path } of tables) warnOfUnsupported(sources.layers, path, sources);
  for (const { layer, path } of required) warnOfUnsupported([layer], path, sources);
  if (required.length === 0 && feature.length === 0 && !fromProfile.some(needsProxy)) return undefined;

  const last = <Key extends keyof NetworkSettings>(key: Key): NetworkSettings[Key] =>
    tables.findLast(({ values }) => values[key] !== undefined)?.values[key];
  const deniesSocket = [...tables, ...required].some(({ values }) =>
    Object.values(values.unix_sockets ?? {}).includes("deny"),
  );
  const chosen = [...listedHosts(fromProfile, sources), ...listedHosts(feature, sources)];
  return {
    allowed: allowedHosts(withAction(chosen, "allow"), required, sources),
    denied: [...required.flatMap((table) => deniedHosts(table, sources)), ...withAction(chosen, "deny")],
    allowLocalBinding: switchValue("allow_local_binding", tables, required, sources) ?? false,
    mode: last("mode") ?? "full",
    allowUpstreamProxy: switchValue("allow_upstream_proxy", tables, required, sources) ?? true,
    socks5: last("enable_socks5") ?? true,
    mayAsk: !required.some(({ values }) => values.managed_allowed_domains_only),
    // Sockets cannot be told apart, so one that is denied keeps them all shut.
    allowAllUnixSockets:
      !deniesSocket &&
      (switchValue("dangerously_allow_all_unix_sockets", tables, required, sources) ?? false),
  };
}

/** Whether a command outside the sandbox could reach a host that this table rules out for good. */
export function rulesOutHosts(table: RequiredNetwork): boolean {
  const { managed_allowed_domains_only: isFixed, review_domains: reviewed = [] } = table.values;
  return isFixed === true || reviewed.length > 0 || requiredHosts(table, "deny").length > 0;
}

interface ListedHost extends HostPattern {
  readonly action: "allow" | "deny";
}

/** A later table's word on a pattern replaces an earlier one's. */
function listedHosts(tables: readonly NetworkTable[], { layers }: Sources): ListedHost[] {
  const hosts = tables.flatMap(({ path, values }) =>
    Object.entries(values.domains ?? {}).map(([pattern, action]) => {
      const key = [...path, "domains", pattern];
      const origin = originOf(layers, key);
      return { pattern, action, source: origin ? locateKey(origin, key) : key.join(".") };
    }),
  );
  return [...new Map(hosts.map((host) => [host.pattern.toLowerCase(), host])).values()];
}

function withAction(hosts: readonly ListedHost[], action: ListedHost["action"]): HostPattern[] {
  return hosts.filter((host) => host.action === action).map(({ pattern, source }) => ({ pattern, source }));
}

function requiredHosts(
  { layer, path, values }: RequiredNetwork,
  action: ListedHost["action"],
): HostPattern[] {
  const listKey = action === "allow" ? "allowed_domains" : "denied_domains";
  const inTable = Object.entries(values.domains ?? {}).filter(([, written]) => written === action);
  return [
    ...inTable.map(([pattern]) => ({ pattern, source: locateKey(layer, [...path, "domains", pattern]) })),
    ...(values[listKey] ?? []).map((pattern) => ({ pattern, source: locateKey(layer, [...path, listKey]) })),
  ];
}

function allowedHosts(
  chosen: HostPattern[],
  required: readonly RequiredNetwork[],
  { warn }: Sources,
): HostPattern[] {
  let hosts = [...required.flatMap((table) => requiredHosts(table, "allow")), ...chosen];
  for (const table of required.filter(({ values }) => values.managed_allowed_domains_only)) {
    const patterns = new Set(requiredHosts(table, "allow").map(({ pattern }) => pattern));
    const fixedBy = describeKey(table.layer, [...table.path, "managed_allowed_domains_only"]);
    for (const { pattern, source } of hosts.filter((host) => !patterns.has(host.pattern))) {
      warn(`${source}: allowing ${JSON.stringify(pattern)} is ignored, because ${fixedBy} fixes the list.`);
    }
    hosts = hosts.filter(({ pattern }) => patterns.has(pattern));
  }
  return hosts;
}

function deniedHosts(table: RequiredNetwork, { warn }: Sources): HostPattern[] {
  const key = [...table.path, "review_domains"];
  const reviewed = table.values.review_domains ?? [];
  if (reviewed.length > 0) {
    warn(`${describeKey(table.layer, key)} asks for a review of each request, so Tiro denies those hosts.`);
  }
  const source = locateKey(table.layer, key);
  return [...requiredHosts(table, "deny"), ...reviewed.map((pattern) => ({ pattern, source }))];
}

/** A required `false` holds. A required `true` is only the default. */
function switchValue(
  key: Switch,
  tables: readonly NetworkTable[],
  required: readonly RequiredNetwork[],
  { layers, warn }: Sources,
): boolean | undefined {
  const chosen = tables.findLast(({ values }) => values[key] !== undefined);
  const value =
    chosen?.values[key] ?? required.map(({ values }) => values[key]).findLast((on) => on !== undefined);
  const limits = required
    .filter(({ values }) => values[key] === false)
    .map(({ layer, path }) => ({ allowed: [false], source: describeKey(layer, [...path, key]) }));
  return enforce({ value, place: chosen && placeOf(layers, ...chosen.path, key) }, limits, warn);
}

function warnOfUnsupported(layers: readonly Layer[], path: KeyPath, { warn }: Sources): void {
  const written = (key: string): unknown => valueAt(originOf(layers, [...path, key])?.table, [...path, key]);
  const keys = UNSUPPORTED_KEYS.trim().split(/\s+/).filter(written);
  if (Object.values(written("unix_sockets") ?? {}).includes("allow")) keys.push("unix_sockets");
  for (const key of keys) {
    warn(`${describeSetting(layers, [...path, key])} is ignored: Tiro's proxy does not support it.`);
  }
}
