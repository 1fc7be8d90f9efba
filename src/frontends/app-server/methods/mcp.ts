import * as v from "valibot";
import { describeError } from "../../../base/errors.ts";
import type { McpServerStatus, McpState } from "../../../protocol/extensions/mcp.ts";
import type { LoadedThread } from "../threads/loaded-thread.ts";
import {
  type Call,
  type Method,
  type Methods,
  maybeCount,
  maybeText,
  maybeTexts,
  method,
  Paged,
} from "./method.ts";
import { pageOf } from "./paging.ts";

/** A server that has not been needed yet offers its tools from the cache, so to a client it is ready. */
const STARTUP_STATES: Readonly<Record<McpState, string | undefined>> = {
  notStarted: "ready",
  starting: "starting",
  connected: "ready",
  authenticationRequired: "failed",
  failed: "failed",
  disabled: undefined,
};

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

/** The methods, and `loading` with each of its threads telling the clients how their servers start. */
export function mcpMethods(loading: Methods): Methods {
  const watched = new WeakSet<LoadedThread>();

  function watchThreads(call: Call): void {
    for (const thread of call.threads.all.filter((other) => !watched.has(other))) {
      watched.add(thread);
      // It fails only once the thread has ended.
      watch(thread, call)
        .catch(() => {})
        .finally(() => watched.delete(thread));
    }
  }

  function thenWatching(run: Method): Method {
    return async (params, call) => {
      const result = await run(params, call);
      // The answer goes first.
      setImmediate(() => watchThreads(call));
      return result;
    };
  }

  const opening = {
    ...loading,
    "config/mcpServer/reload": (_params: unknown, call: Call) => reload(call).then(() => ({})),
  };
  return {
    ...METHODS,
    ...Object.fromEntries(Object.entries(opening).map(([name, run]) => [name, thenWatching(run)])),
  };
}

const METHODS: Methods = {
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
  await Promise.all(call.threads.all.map(({ handle }) => handle.request("reloadMcpServers", {})));
}

async function watch({ id: threadId, handle }: LoadedThread, { broadcast }: Call): Promise<void> {
  const told = new Map<string, string>();
  let seen = await handle.request("watchMcpServers", {});
  for (; seen; seen = await handle.request("watchMcpServers", { since: seen.revision })) {
    for (const { name, state, error } of seen.servers) {
      const status = STARTUP_STATES[state];
      if (!status || told.get(name) === status) continue;
      told.set(name, status);
      const failureReason = state === "authenticationRequired" ? "reauthenticationRequired" : null;
      broadcast("mcpServer/startupStatus/updated", {
        threadId,
        name,
        environmentId: null,
        status,
        error,
        failureReason,
      });
    }
  }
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
