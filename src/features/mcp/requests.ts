// What a front end can ask about MCP servers outside a thread.
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import { httpUrl } from "../../base/urls.ts";
import type { Config, Homes } from "../../config/config.ts";
import { anyTable } from "../../config/schema.ts";
import type { RequestContext } from "../../engine/host.ts";
import type { LoadPlugins } from "../../engine/plugin.ts";
import type { McpRequests, McpServerConfig } from "../../protocol/extensions/mcp.ts";
import { ConfigRequestSchema } from "../../protocol/request-schemas.ts";
import type { Handlers } from "../../protocol/requester.ts";
import { addServer, removeServer } from "./edit-servers.ts";
import type { PendingLogin } from "./login.ts";
import { authStatusOf, SavedLogin } from "./saved-login.ts";
import { Servers } from "./servers.ts";
import { readServers, type ServerSettings } from "./settings.ts";
import { readStatus } from "./status.ts";
import { surroundingsOf } from "./surroundings.ts";
import { RESOURCE_QUERY, readResource, STATUS_QUERY } from "./thread-requests.ts";

const IN_CONFIG = { config: ConfigRequestSchema };
const NAMED = { ...IN_CONFIG, name: v.string() };
/** A server's fault is in the result of the request that met it. */
const UNREPORTED = { warn() {}, decide() {} };

export function mcpHandlers(loadPlugins: LoadPlugins): Handlers<McpRequests, RequestContext> {
  const logins = new Map<string, PendingLogin>();

  function pendingLogin(id: string): PendingLogin {
    const login = logins.get(id);
    if (!login) throw new TiroError(`No login has the id ${id}.`);
    return login;
  }

  async function withServers<Result>(
    config: Config,
    work: (servers: Servers) => Promise<Result>,
  ): Promise<Result> {
    const { homes, options } = config;
    const servers = new Servers(() => ({ homes, ...surroundingsOf(config, options.env) }), UNREPORTED);
    servers.adopt(readServers(config, await loadPlugins(config, UNREPORTED.warn)).servers);
    return work(servers).finally(() => servers.close());
  }

  return {
    listMcpServers: {
      params: v.object(IN_CONFIG),
      async run(params, { readConfig }) {
        const config = readConfig(params.config);
        const warnings = [...config.warnings];
        const { servers, broken } = readServers(
          config,
          await loadPlugins(config, (text) => warnings.push(text)),
        );
        return {
          servers: servers.map((settings) => describeServer(settings, config.homes)),
          warnings: [...warnings, ...broken.map(({ message }) => message)],
        };
      },
    },
    readMcpStatus: {
      params: v.object({ ...IN_CONFIG, ...STATUS_QUERY }),
      run: ({ config, ...query }, { readConfig }) =>
        withServers(readConfig(config), (servers) => readStatus(servers, query)),
    },
    readMcpResource: {
      params: v.object({ ...IN_CONFIG, ...RESOURCE_QUERY }),
      run: ({ config, server, uri }, { readConfig }) =>
        withServers(readConfig(config), (servers) => readResource(servers, server, uri)),
    },
    addMcpServer: {
      params: v.object({ name: v.string(), table: anyTable }),
      run: ({ name, table }, { homes }) => addServer(homes, name, table).then(() => null),
    },
    removeMcpServer: {
      params: v.object(NAMED),
      run: ({ config, name }, { readConfig }) => removeServer(readConfig(config), name),
    },
    startMcpLogin: {
      params: v.object({
        ...NAMED,
        scopes: v.optional(v.array(v.string())),
        timeoutSec: v.optional(v.pipe(v.number(), v.gtValue(0))),
      }),
      async run(params, { readConfig }) {
        const config = readConfig(params.config);
        const { startLogin } = await import("./login.ts");
        const login = await withServers(config, (servers) =>
          startLogin(servers.named(params.name), config, params),
        );
        // Its failure is for whoever asks to finish it, if anyone does.
        login.done.catch(() => {});
        const loginId = uuidV7();
        logins.set(loginId, login);
        return { loginId, authorizationUrl: login.authorizationUrl };
      },
    },
    passMcpCallback: {
      params: v.object({ loginId: v.string(), url: v.string() }),
      run({ loginId, url }) {
        if (pendingLogin(loginId).receive(httpUrl(url.trim())?.searchParams ?? new URLSearchParams()))
          return null;
        throw new TiroError("That address does not belong to this login. Copy all of it from the browser.");
      },
    },
    finishMcpLogin: {
      params: v.object({ loginId: v.string() }),
      run: ({ loginId }) =>
        pendingLogin(loginId)
          .done.finally(() => logins.delete(loginId))
          .then(() => null),
    },
    logoutMcp: {
      params: v.object(NAMED),
      async run({ name, ...params }, { readConfig, homes }) {
        const config = readConfig(params.config);
        const { servers } = readServers(config, await loadPlugins(config, UNREPORTED.warn));
        const transport = servers.find((server) => server.name === name)?.transport;
        if (!transport) throw new TiroError(`No MCP server named '${name}' found.`);
        return transport.type === "http" && new SavedLogin(homes, name, transport.url).remove();
      },
    },
  };
}

function describeServer(settings: ServerSettings, homes: Homes): McpServerConfig {
  const { name, isEnabled, disabledReason = null, transport, values } = settings;
  return {
    name,
    isEnabled,
    disabledReason,
    transport,
    enabledTools: values.enabled_tools ?? null,
    disabledTools: values.disabled_tools ?? null,
    startupTimeoutSec:
      values.startup_timeout_sec ?? (values.startup_timeout_ms ? values.startup_timeout_ms / 1000 : null),
    toolTimeoutSec: values.tool_timeout_sec ?? null,
    authStatus: authStatusOf(homes, settings),
  };
}
