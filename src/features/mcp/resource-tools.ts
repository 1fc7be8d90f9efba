// The three tools by which the model reads what servers publish.
import * as v from "valibot";
import { functionTool, optional } from "../../tools/function-tool.ts";
import type { Plan, Tool, ToolContext } from "../../tools/tool.ts";
import type { CallSetup } from "./call.ts";
import type { ResourceKind } from "./caller.ts";
import type { Servers } from "./servers.ts";

const ListInput = v.object({
  server: optional(v.string(), "By default, all."),
  cursor: optional(v.string(), "That server's nextCursor."),
});
const ReadInput = v.object({ server: v.string(), uri: v.string() });

export function resourceTools(servers: Servers, setup: CallSetup): Tool[] {
  const load = () => import("./resources.ts");
  const callOf = (context: ToolContext, id: string) => ({ ...setup, context, id });
  const listTool = (name: string, kind: ResourceKind, description: string): Tool =>
    functionTool({
      name,
      description,
      input: ListInput,
      isExclusive: () => false,
      plan: async (input, context, id): Promise<Plan> =>
        (await load()).planList(servers, { name, kind }, input, callOf(context, id)),
    });
  return [
    listTool("list_mcp_resources", "resources", "Lists the documents and data that MCP servers publish."),
    listTool(
      "list_mcp_resource_templates",
      "resourceTemplates",
      "Lists the URI templates of MCP servers' resources.",
    ),
    functionTool({
      name: "read_mcp_resource",
      description: "Reads one resource of an MCP server.",
      input: ReadInput,
      isExclusive: () => false,
      plan: async (input, context, id): Promise<Plan> =>
        (await load()).planRead(servers, input, callOf(context, id)),
    }),
  ];
}
