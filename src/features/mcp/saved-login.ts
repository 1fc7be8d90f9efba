// The OAuth tokens of one server, with what it takes to refresh them.
import { existsSync, rmSync } from "node:fs";
import * as v from "valibot";
import { homeWriteError, writePrivateFile } from "../../base/private-files.ts";
import type { Homes } from "../../config/config.ts";
import type { McpAuthStatus } from "../../protocol/extensions/mcp.ts";
import type { ServerSettings } from "./settings.ts";
import { readStored, storedPath } from "./stored.ts";

const VERSION = 1;
const optionalText = v.optional(v.string());

const LoginSchema = v.object({
  version: v.literal(VERSION),
  url: v.string(),
  client: v.looseObject({ client_id: v.string(), client_secret: optionalText, issuer: optionalText }),
  tokens: v.looseObject({
    access_token: v.string(),
    token_type: v.string(),
    refresh_token: optionalText,
    scope: optionalText,
    issuer: optionalText,
  }),
  authorizationServerUrl: v.string(),
  resourceMetadataUrl: optionalText,
});

export type Login = Omit<v.InferOutput<typeof LoginSchema>, "version" | "url">;

/** It is read anew each time, since another Tiro may have refreshed it. */
export class SavedLogin {
  readonly #path: string;
  readonly #url: string;

  constructor(homes: Homes, name: string, url: string) {
    this.#path = storedPath(homes, "logins", [name, url]);
    this.#url = url;
  }

  read(): Login | undefined {
    const login = readStored(this.#path, LoginSchema);
    return login?.url === this.#url ? login : undefined;
  }

  save(login: Login): void {
    try {
      writePrivateFile(this.#path, JSON.stringify({ version: VERSION, url: this.#url, ...login }));
    } catch (error) {
      throw homeWriteError(this.#path, error);
    }
  }

  /** Returns whether there was one. */
  remove(): boolean {
    const existed = existsSync(this.#path);
    rmSync(this.#path, { force: true });
    return existed;
  }
}

export function hasOwnToken({ values }: ServerSettings): boolean {
  const headers = Object.keys({ ...values.http_headers, ...values.env_http_headers });
  return (
    Boolean(values.bearer_token ?? values.bearer_token_env_var) ||
    headers.some((name) => /^authorization$/i.test(name))
  );
}

/** Asks no server, so whether one without credentials wants any is unknown. */
export function authStatusOf(homes: Homes, settings: ServerSettings): McpAuthStatus {
  const { name, transport } = settings;
  if (transport.type === "stdio") return "unsupported";
  if (hasOwnToken(settings)) return "bearerToken";
  return new SavedLogin(homes, name, transport.url).read() ? "oAuth" : "unknown";
}
