import { describeError } from "../../base/errors.ts";
import type { McpToolResult } from "../../protocol/extensions/mcp.ts";
import { type GatedPlan, ToolError } from "../../tools/tool.ts";
import { type Call, planCall } from "./call.ts";
import type { Caller, ResourceKind, ResourcePage } from "./caller.ts";
import type { Server } from "./server.ts";
import type { Servers } from "./servers.ts";

/** What Codex's events call the server, when the model names none. */
const ALL_SERVERS = "codex";

export function planList(
  servers: Servers,
  { name, kind }: { readonly name: string; readonly kind: ResourceKind },
  input: { readonly server?: string; readonly cursor?: string },
  call: Call,
): GatedPlan {
  const cursor = input.cursor || undefined;
  const only = input.server ? servers.named(input.server) : undefined;
  if (cursor && !only) throw new ToolError("A cursor belongs to one server. Name that server too.");

  async function pageOf(server: Server, caller: Caller): Promise<ResourcePage> {
    const page = await server.use(caller, (connection) => connection.listResources(kind, cursor, caller));
    return { ...page, entries: page.entries.map((entry) => ({ ...entry, server: server.name })) };
  }

  async function run(caller: Caller): Promise<McpToolResult> {
    if (only) {
      const { entries, nextCursor } = await pageOf(only, caller);
      return asJson({ server: only.name, [kind]: entries, nextCursor });
    }
    const entries: unknown[] = [];
    const notes: object[] = [];
    const publishers = servers.enabled.filter(({ listing }) => listing?.capabilities.resources);
    const pages = await Promise.allSettled(publishers.map((server) => pageOf(server, caller)));
    caller.signal.throwIfAborted();
    for (const [index, page] of pages.entries()) {
      const server = publishers[index]?.name;
      if (page.status === "rejected") notes.push({ server, error: describeError(page.reason) });
      else if (page.value.nextCursor) notes.push({ server, nextCursor: page.value.nextCursor });
      if (page.status === "fulfilled") entries.push(page.value.entries);
    }
    return asJson({ [kind]: entries.flat(), ...(notes.length > 0 && { incomplete: notes }) });
  }
  return planCall({ server: only?.name ?? ALL_SERVERS, tool: name, input, run }, call);
}

export function planRead(
  servers: Servers,
  input: { readonly server: string; readonly uri: string },
  call: Call,
): GatedPlan {
  const server = servers.named(input.server);
  async function run(caller: Caller): Promise<McpToolResult> {
    const contents = await server.use(caller, (connection) => connection.readResource(input.uri, caller));
    // Base64 means nothing to a model, so binary parts follow as blocks, which become images or notes.
    const binary = contents
      .filter((part) => "blob" in part)
      .map((resource) => ({ type: "resource", resource }));
    const { content } = asJson({ ...input, contents: contents.map(({ blob: _blob, ...part }) => part) });
    return { content: [...content, ...binary] };
  }
  return planCall({ server: server.name, tool: "read_mcp_resource", input, run }, call);
}

function asJson(value: object): McpToolResult {
  return { content: [{ type: "text", text: JSON.stringify(value) }] };
}
