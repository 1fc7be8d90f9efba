import type { ConfigRequest } from "../requests.ts";

type Variables = Readonly<Record<string, string>>;
type Fields = Readonly<Record<string, unknown>>;

export interface McpProgram {
  readonly type: "stdio";
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Variables | null;
  /** The variables of Tiro's own that it gets. */
  readonly envVars: readonly string[];
  readonly cwd: string | null;
}

export interface McpEndpoint {
  readonly type: "http";
  readonly url: string;
  readonly bearerTokenEnvVar: string | null;
  readonly headers: Variables | null;
  /** The variable that holds each header's value. */
  readonly envHeaders: Variables | null;
  /** Null if it has no helper for its headers. The command itself may hold a token. */
  readonly helperEnvVars: readonly string[] | null;
}

export type McpAuthStatus = "unknown" | "unsupported" | "notLoggedIn" | "bearerToken" | "oAuth";

/** A server as it is configured. `env` and `headers` may hold secrets. */
export interface McpServerConfig {
  readonly name: string;
  readonly isEnabled: boolean;
  /** Set if something other than its own `enabled` turns it off. */
  readonly disabledReason: string | null;
  readonly transport: McpProgram | McpEndpoint;
  readonly enabledTools: readonly string[] | null;
  readonly disabledTools: readonly string[] | null;
  readonly startupTimeoutSec: number | null;
  readonly toolTimeoutSec: number | null;
  readonly authStatus: McpAuthStatus;
}

export type McpState =
  "notStarted" | "starting" | "connected" | "authenticationRequired" | "failed" | "disabled";

/** Tools, resources and templates have the protocol's own shapes. */
export interface McpServerStatus {
  readonly name: string;
  readonly pluginId: string | null;
  readonly httpOrigin: string | null;
  readonly state: McpState;
  readonly error: string | null;
  readonly authStatus: McpAuthStatus;
  readonly serverInfo: Fields | null;
  readonly capabilities: Fields | null;
  readonly tools: readonly ({ readonly name: string } & Fields)[];
  readonly resources: readonly unknown[];
  readonly resourceTemplates: readonly unknown[];
}

export interface McpToolResult {
  readonly content: readonly unknown[];
  readonly structuredContent?: unknown;
  readonly isError?: boolean;
  readonly _meta?: unknown;
}

interface StatusQuery {
  /** Only this server. */
  readonly name?: string;
  /** With `tools` or `full`, the servers are started and waited for. `full` adds their resources. */
  readonly detail?: "known" | "tools" | "full";
}

interface ResourceQuery {
  readonly server: string;
  readonly uri: string;
}

interface InConfig {
  readonly config: ConfigRequest;
}

interface Named extends InConfig {
  readonly name: string;
}

export interface McpRequests {
  /** Starts nothing. */
  listMcpServers: { params: InConfig; result: { servers: McpServerConfig[]; warnings: string[] } };
  readMcpStatus: { params: InConfig & StatusQuery; result: McpServerStatus[] };
  readMcpResource: { params: InConfig & ResourceQuery; result: { contents: readonly unknown[] } };
  /** `table` is as under `[mcp_servers]`. It replaces a server of that name. */
  addMcpServer: { params: { readonly name: string; readonly table: Fields }; result: null };
  /** One that another file defines is turned off instead, and `definedIn` names that file. */
  removeMcpServer: { params: Named; result: { wasFound: boolean; definedIn: string | null } };
  startMcpLogin: {
    params: Named & { readonly scopes?: readonly string[]; readonly timeoutSec?: number };
    result: { loginId: string; authorizationUrl: string };
  };
  /** Gives a login the address that a browser on another machine was sent to. */
  passMcpCallback: { params: { readonly loginId: string; readonly url: string }; result: null };
  /** Waits until the login has succeeded, or rejects with why it failed. */
  finishMcpLogin: { params: { readonly loginId: string }; result: null };
  /** Returns whether there was a login. */
  logoutMcp: { params: Named; result: boolean };
}

export interface McpThreadRequests {
  readMcpStatus: { params: StatusQuery; result: McpServerStatus[] };
  readMcpResource: { params: ResourceQuery; result: { contents: readonly unknown[] } };
  /** Answers at once, or with `since` at the next change. Null if the thread has no servers, or has ended. */
  watchMcpServers: {
    params: { readonly since?: number };
    result: { revision: number; servers: McpServerStatus[] } | null;
  };
  /** The front end's own call, which needs no approval. */
  callMcpTool: {
    params: { readonly server: string; readonly tool: string; readonly arguments?: Fields };
    result: McpToolResult;
  };
  /** Reads the config files again, and tries again the servers that failed. */
  reloadMcpServers: { params: object; result: null };
}
