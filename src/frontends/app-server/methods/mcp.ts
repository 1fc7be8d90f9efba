import * as v from "valibot";
import { describeError } from "../../../base/errors.ts";
import type { McpServerStatus } from "../../../protocol/extensions/mcp.ts";
import type { LoadedThread } from "../threads/loaded-thread.ts";
import { type Call, type Methods, maybeCount, maybeText, maybeTexts, method, Paged } from "./method.ts";
import { pageOf } from "./paging.ts";

const StatusList = v.object({
  ...Paged.entries,
  detail: v.nullish(v.picklist(["full", "toolsAndAuthOnly"])),
  threadId: maybeText,
  serverName: maybeText,
});
const Login = v.object({
  name: v.string(),
  threadId: maybeText,
  scopes: maybeTexts,
  timeoutSecs: maybeCount,
});
const ToolCall = v.object({
  threadId: v.string(),
  server: v.string(),
  tool: v.string(),
  arguments: v.nullish(v.record(v.string(), v.unknown())),
});

export const MCP_METHODS: Methods = {
  "config/mcpServer/reload": async (_params, call) => {
    await reload(call);
    return {};
  },

  "mcpServerStatus/list": method(StatusList, async (params, call) => {
    const query = {
      name: params.serverName ?? undefined,
      detail: params.detail === "toolsAndAuthOnly" ? "tools" : "full",
    } as const;
    const statuses = params.threadId
      ? await (await threadOf(params.threadId, call)).handle.request("readMcpStatus", query)
      : await call.engine.request("readMcpStatus", { config: call.config, ...query });
    const { data, nextCursor } = pageOf(statuses, ({ name }) => name, params);
    return { data: data.map((status) => statusShape(status, Boolean(params.threadId))), nextCursor };
  }),

  "mcpServer/resource/read": method(
    v.object({ threadId: maybeText, server: v.string(), uri: v.string() }),
    async ({ threadId, ...query }, call) => {
      const { contents } = threadId
        ? await (await threadOf(threadId, call)).handle.request("readMcpResource", query)
        : await call.engine.request("readMcpResource", { config: call.config, ...query });
      return { contents, originCallId: null };
    },
  ),

  "mcpServer/tool/call": method(ToolCall, async ({ threadId, ...params }, call) =>
    (await threadOf(threadId, call)).handle.request("callMcpTool", {
      ...params,
      arguments: params.arguments ?? undefined,
    }),
  ),

  "mcpServer/oauth/login": method(Login, async ({ name, threadId = null, scopes, timeoutSecs }, call) => {
    const cwd = threadId ? (await threadOf(threadId, call)).handle.info.cwd : call.config.cwd;
    const started = await call.engine.request("startMcpLogin", {
      config: { ...call.config, cwd },
      name,
      scopes: scopes ?? undefined,
      timeoutSec: timeoutSecs || undefined,
    });
    const { loginId } = started;
    const tell = (outcome: object): void =>
      call.broadcast("mcpServer/oauthLogin/completed", { name, threadId, loginId, ...outcome });
    call.engine.request("finishMcpLogin", { loginId }).then(
      // The login has succeeded whether or not a thread can read its config again.
      () =>
        reload(call)
          .catch(() => {})
          .then(() => tell({ success: true })),
      (error: unknown) => tell({ success: false, error: describeError(error) }),
    );
    return started;
  }),
};

/** A server can take minutes, which the thread's other methods must not wait for. */
function threadOf(id: string, { threads }: Call): Promise<LoadedThread> {
  return threads.withLoaded(id, (thread) => thread);
}

async function reload(call: Call): Promise<void> {
  const threads = call.threads.all;
  await Promise.all(threads.map(({ handle }) => handle.request("reloadMcpServers", {})));
  for (const thread of threads) call.mcpStartups.follow(thread);
}

function statusShape(status: McpServerStatus, isOfThread: boolean): object {
  const { name, pluginId, httpOrigin, serverInfo, resources, resourceTemplates, authStatus } = status;
  return {
    name,
    runtimeStatus: isOfThread ? status.state : null,
    pluginId,
    httpOrigin,
    serverInfo,
    serverCapabilities: status.capabilities,
    toolListMeta: null,
    tools: Object.fromEntries(status.tools.map((tool) => [tool.name, tool])),
    toolsError: status.error,
    resources,
    resourceTemplates,
    authStatus,
  };
}
