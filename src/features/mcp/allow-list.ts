// What requirements.toml says of MCP servers. Once a file lists servers, only those may run.
import * as v from "valibot";
import type { Config, Layer } from "../../config/config.ts";
import { requirementsOn } from "../../config/requirement-files.ts";
import { isTable, tableWith, valueAt } from "../../config/toml.ts";
import type { Plugin } from "../../engine/plugin.ts";
import type { McpEndpoint, McpProgram } from "../../protocol/extensions/mcp.ts";

const Matcher = v.variant("match", [
  v.object({ match: v.picklist(["exact", "prefix"]), value: v.string() }),
  v.object({ match: v.literal("regex"), expression: v.string() }),
]);
const WithArguments = v.object({ executable: v.string(), args: v.array(Matcher) });

interface Named {
  readonly name: string;
  readonly plugin: Plugin | undefined;
}

export class ServerRequirements {
  readonly #files: readonly Layer[];

  constructor(config: Config) {
    this.#files = requirementsOn(["mcp_servers", "plugins", "apps"], config);
  }

  whyNotAllowed(server: Named, transport: McpProgram | McpEndpoint): string | undefined {
    for (const { source, table } of this.#files) {
      if (appEntries(table, server).some((app) => valueAt(app, ["enabled"]) === false))
        return `${source} turns this app off`;
      const list = listFor(table, server);
      if (list && !hasIdentity(transport, valueAt(table, [...list, server.name, "identity"])))
        return `${source} does not list it with this ${transport.type === "stdio" ? "command" : "url"}`;
      // An identity vouches for an address, and not for a program beside it.
      if (list && transport.type === "http" && transport.helperEnvVars)
        return `${source} lists only its url, so it cannot have an http_headers_helper`;
    }
    return undefined;
  }

  /** The approval modes that are fixed for an app's tools, to lie over every other setting of its server. */
  layersOver(server: Named): Layer[] {
    return this.#files.flatMap(({ kind, source, table }) =>
      appEntries(table, server)
        .map((app) => valueAt(app, ["tools"]))
        .filter(isTable)
        .map((tools) => ({ kind, source, table: tableWith(["mcp_servers", server.name, "tools"], tools) })),
    );
  }
}

/** The key of the list that decides. A file's lists for plugins, if it has any, decide for all plugins. */
function listFor(table: Layer["table"], { plugin }: Named): string[] | undefined {
  const ofPlugins = isTable(table.plugins) ? Object.values(table.plugins) : [];
  if (plugin && ofPlugins.some((entry) => valueAt(entry, ["mcp_servers"]) !== undefined))
    return ["plugins", plugin.id, "mcp_servers"];
  return "mcp_servers" in table ? ["mcp_servers"] : undefined;
}

/** An app is known by its id, and by its name in the plugin. */
function appEntries(table: Layer["table"], { name, plugin }: Named): unknown[] {
  const id = plugin?.appIds.get(name);
  return id === undefined ? [] : [...new Set([id, name])].map((key) => valueAt(table, ["apps", key]));
}

/** An identity that cannot be read matches nothing. */
function hasIdentity(transport: McpProgram | McpEndpoint, identity: unknown): boolean {
  if (transport.type === "http") {
    const url = valueAt(identity, ["url"]);
    return v.is(Matcher, url) ? matches(transport.url, url) : url === transport.url;
  }
  const command = valueAt(identity, ["command"]);
  if (!v.is(WithArguments, command)) return command === transport.command;
  const { executable, args } = command;
  return (
    executable === transport.command &&
    args.length === transport.args.length &&
    args.every((matcher, index) => matches(transport.args[index] ?? "", matcher))
  );
}

function matches(text: string, matcher: v.InferOutput<typeof Matcher>): boolean {
  if (matcher.match !== "regex")
    return matcher.match === "exact" ? text === matcher.value : text.startsWith(matcher.value);
  try {
    // Compiled alone first, so that a stray parenthesis cannot take it out of its anchors.
    return new RegExp(`^(?:${new RegExp(matcher.expression).source})$`).test(text);
  } catch {
    return false;
  }
}
