// The servers' tools, as the engine takes them.
import * as v from "valibot";
import { abortable, once } from "../../base/async.ts";
import { isTable } from "../../config/toml.ts";
import type { FunctionSpec } from "../../model/model.ts";
import { functionTool, parseArguments } from "../../tools/function-tool.ts";
import { type Tool, ToolError } from "../../tools/tool.ts";
import type { CallSetup } from "./call.ts";
import type { ListedTool } from "./listing.ts";
import { namespacesOf, toolNamesOf } from "./names.ts";
import { declarationOf } from "./parameters.ts";
import { resourceTools } from "./resource-tools.ts";
import type { Server } from "./server.ts";
import type { Servers } from "./servers.ts";

const PLUGIN_TOOL_BYTES = 8000;
const PLUGIN_TOTAL_BYTES = 64_000;
const LONGEST_INSTRUCTIONS = 2000;
const VALUE_TYPE = "{ content: object[]; structuredContent?: unknown; isError?: boolean }";

/** `awaited` are the servers that are starting, and whose tools are not known yet. */
export function offeredTools(
  servers: Servers,
  awaited: readonly Server[],
  isCodeMode: boolean,
  setup: CallSetup,
): Tool[] {
  const { enabled } = servers;
  const namespaces = namespacesOf(enabled.map(({ name }) => name));
  const fitsAllowance = pluginAllowance();
  const tools = enabled.flatMap((server) => {
    const omitted = server.settings.values.omit_tools_from ?? [];
    const isOmitted = isCodeMode
      ? omitted.includes("code_mode")
      : omitted.includes("direct") && omitted.includes("deferred");
    if (isOmitted) return [];
    const namespace = { name: namespaces.get(server.name) ?? "", description: descriptionOf(server) };
    const names = toolNamesOf(
      namespace.name,
      server.tools.map(({ name }) => name),
    );
    return server.tools
      .map((tool) => ({ tool, shown: server.asShown(tool) }))
      .filter(({ shown }) => fitsAllowance(server, shown))
      .map(
        ({ tool, shown }): Tool => ({
          ...serverTool(server, { tool, shown }, { name: names.get(tool.name) ?? "", namespace }, setup),
          deferral: deferralOf(omitted),
        }),
      );
  });
  return [
    ...(enabled.some(({ listing }) => listing?.capabilities.resources) ? resourceTools(servers, setup) : []),
    ...(awaited.length > 0 ? [waitTool(awaited)] : []),
    ...tools,
  ];
}

function serverTool(
  server: Server,
  { tool, shown }: Record<"tool" | "shown", ListedTool>,
  naming: Required<Pick<FunctionSpec, "name" | "namespace">>,
  setup: CallSetup,
): Tool {
  const isParallel =
    server.settings.values.supports_parallel_tool_calls || tool.annotations?.readOnlyHint === true;
  return {
    name: naming.name,
    namespace: naming.namespace.name,
    valueType: VALUE_TYPE,
    spec: once(
      (): FunctionSpec => ({
        kind: "function",
        ...naming,
        ...declarationOf(shown),
      }),
    ),
    parse(call) {
      const input = parseArguments(call, v.unknown(), { keepsNull: true });
      if (!isTable(input)) throw new ToolError("failed to parse function arguments: send one JSON object");
      return {
        isExclusive: !isParallel,
        plan: async (context) =>
          (await import("./call.ts")).planToolCall(server, tool, input, {
            ...setup,
            context,
            id: call.call_id,
          }),
      };
    },
  };
}

function descriptionOf({ name, listing }: Server): string {
  return (
    listing?.instructions?.trim().slice(0, LONGEST_INSTRUCTIONS) || `The tools of the MCP server ${name}.`
  );
}

function deferralOf(omittedFrom: readonly string[]): Tool["deferral"] {
  if (omittedFrom.includes("deferred")) return undefined;
  return omittedFrom.includes("direct") ? "required" : "allowed";
}

/** The user chose a plugin, and not each of its servers, so what they add to the prompt is bounded. */
function pluginAllowance(): (server: Server, tool: ListedTool) => boolean {
  let total = 0;
  return (server, { name, description, inputSchema }) => {
    if (!server.settings.pluginId) return true;
    const bytes = Buffer.byteLength(JSON.stringify({ name, description, inputSchema }));
    const fits = bytes <= PLUGIN_TOOL_BYTES && total + bytes <= PLUGIN_TOTAL_BYTES;
    if (fits) total += bytes;
    else
      server.hide(
        name,
        `a plugin's tool may take ${PLUGIN_TOOL_BYTES} bytes, and all of them ${PLUGIN_TOTAL_BYTES}. To have it, define the server in your own config`,
      );
    return fits;
  };
}

/** No turn waits for a server, so the model chooses whether to. */
function waitTool(awaited: readonly Server[]): Tool {
  return functionTool({
    name: "wait_for_mcp_servers",
    description: `These MCP servers are still starting: ${awaited.map(({ name }) => name).join(", ")}. If the task needs their tools, call this to wait for them.`,
    input: v.object({}),
    isExclusive: () => false,
    plan: () => ({
      async run(signal: AbortSignal) {
        const starting = awaited.filter(({ state }) => state === "starting");
        await abortable(Promise.all(starting.map((server) => server.start())), signal);
        const lines = awaited.map(({ name, error, tools }) =>
          error
            ? `${name} did not start: ${error}`
            : `${name} has ${tools.length} tools, from your next step on.`,
        );
        return { output: lines.join("\n") };
      },
    }),
  });
}
