import { StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { waitAtMost } from "../../base/async.ts";
import type { Homes } from "../../config/config.ts";
import type { Janitor } from "../../environment/local/janitor.ts";
import type { McpEndpoint, McpProgram } from "../../protocol/extensions/mcp.ts";
import { HttpFetcher } from "./http-fetch.ts";
import { MESSAGE_TOO_LARGE } from "./message-limit.ts";
import { savedLoginProvider } from "./oauth.ts";
import { OwnHeaders } from "./own-headers.ts";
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
  const headers = new OwnHeaders(settings, site);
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
        ...[...headers.values].map((value) => value.split(" ").at(-1)),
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

function secretsAmong(values: readonly (string | undefined)[]): string[] {
  return values.filter((value): value is string => value !== undefined && value.length >= SHORTEST_SECRET);
}
