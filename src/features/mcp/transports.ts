import { validateHeaderName, validateHeaderValue } from "node:http";
import { StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { waitAtMost } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import type { Homes, ProcessEnv } from "../../config/config.ts";
import type { Janitor } from "../../environment/local/janitor.ts";
import type { McpEndpoint, McpProgram } from "../../protocol/extensions/mcp.ts";
import { HttpFetcher } from "./http-fetch.ts";
import { MESSAGE_TOO_LARGE } from "./message-limit.ts";
import { savedLoginProvider } from "./oauth.ts";
import { launchOf } from "./program.ts";
import { hasOwnToken, SavedLogin } from "./saved-login.ts";
import type { ServerSettings } from "./settings.ts";
import { StdioTransport } from "./stdio-transport.ts";
import type { Surroundings } from "./surroundings.ts";

const GOODBYE_MS = 300;
const SHORTEST_SECRET = 8;

export interface Site extends Surroundings {
  readonly homes: Homes;
  janitor(): Promise<Janitor>;
}

/** A way to a server. */
export interface Link {
  readonly transport: Transport;
  /** What a message about the server must not repeat. */
  secrets(): readonly string[];
  /** Why the server has ended, where that is known. */
  ending(): string | undefined;
  close(): Promise<void>;
}

export function openLink(settings: ServerSettings, site: Site): Promise<Link> {
  const { transport } = settings;
  return transport.type === "stdio"
    ? programLink(transport, settings, site)
    : httpLink(transport, settings, site);
}

async function programLink(program: McpProgram, settings: ServerSettings, site: Site): Promise<Link> {
  const launch = launchOf(program, settings.isUsersOwn, site);
  const given = [...Object.keys(program.env ?? {}), ...program.envVars].filter((name) => name !== "PATH");
  const secrets = (): string[] => secretsAmong(given.map((name) => launch.env[name]));
  if (process.platform !== "win32") {
    const transport = new StdioTransport(launch, await site.janitor());
    return { transport, secrets, ending: () => transport.ending, close: () => transport.close() };
  }
  // It knows how to run the `.cmd` files that npm installs.
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const { env, cwd } = launch;
  const transport = new StdioClientTransport({
    command: program.command,
    args: [...program.args],
    env,
    cwd,
    stderr: "ignore",
  });
  return { transport, secrets, ending: () => undefined, close: () => transport.close() };
}

async function httpLink({ url }: McpEndpoint, settings: ServerSettings, site: Site): Promise<Link> {
  const headers = headersOf(settings, site.env);
  const fetcher = new HttpFetcher(site.env, url, headers);
  const saved = new SavedLogin(site.homes, settings.name, url);
  const authProvider = hasOwnToken(settings) ? undefined : savedLoginProvider(settings, url, saved);
  const transport = new StreamableHTTPClientTransport(new URL(url), { fetch: fetcher.fetch, authProvider });
  let ending: string | undefined;
  fetcher.onTooLarge = () => {
    ending = MESSAGE_TOO_LARGE;
    void transport.close();
  };
  return {
    transport,
    secrets: () =>
      secretsAmong([
        ...Object.values(headers).map((value) => value.split(" ").at(-1)),
        saved.read()?.tokens.access_token,
      ]),
    ending: () => ending,
    async close() {
      await waitAtMost(GOODBYE_MS, transport.terminateSession());
      await transport.close();
      await fetcher.close();
    },
  };
}

export function headersOf({ values }: ServerSettings, env: ProcessEnv): Record<string, string> {
  const variable = values.bearer_token_env_var;
  const token = variable ? env[variable]?.trim() : values.bearer_token;
  if (variable && !token)
    throw new TiroError(`its token is to come from ${variable}, which is not set. Set it`);

  const headers = [
    ...Object.entries(values.http_headers ?? {}),
    ...Object.entries(values.env_http_headers ?? {}).map(([name, source]) => [name, env[source]?.trim()]),
    ["authorization", token && `Bearer ${token}`],
  ];
  return Object.fromEntries(
    headers.flatMap(([name = "", value]) => (value ? [checkedHeader(name, value)] : [])),
  );
}

function checkedHeader(name: string, value: string): [string, string] {
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    return [name.toLowerCase(), value];
  } catch {
    throw new TiroError(
      `its header ${JSON.stringify(name)} has a character that HTTP does not allow. Remove it`,
    );
  }
}

function secretsAmong(values: readonly (string | undefined)[]): string[] {
  return values.filter((value): value is string => value !== undefined && value.length >= SHORTEST_SECRET);
}
