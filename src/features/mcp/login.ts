// An OAuth login: the authorization code flow with PKCE.
import {
  type AuthOptions,
  auth,
  computeScopeUnion,
  discoverOAuthServerInfo,
  IssuerMismatchError,
} from "@modelcontextprotocol/client";
import { abortable } from "../../base/async.ts";
import { describeError, TiroError } from "../../base/errors.ts";
import { httpUrl } from "../../base/urls.ts";
import type { Config } from "../../config/config.ts";
import { MAX_TIMER_MS } from "../../config/providers.ts";
import { readSettings } from "../../config/schema.ts";
import { Callback } from "./callback.ts";
import { HttpFetcher } from "./http-fetch.ts";
import { type Challenge, LoginNeeded } from "./login-needed.ts";
import { OAuthFlow } from "./oauth.ts";
import { OwnHeaders } from "./own-headers.ts";
import { hasOwnToken, SavedLogin } from "./saved-login.ts";
import type { Server } from "./server.ts";
import { sharedSchema } from "./settings-schema.ts";
import { surroundingsOf } from "./surroundings.ts";

const TIMEOUT_SEC = 300;

export interface PendingLogin {
  readonly authorizationUrl: string;
  readonly done: Promise<void>;
  /** Takes the query that the browser was sent back with. Returns whether it belongs to this login. */
  receive(query: URLSearchParams): boolean;
}

interface Wishes {
  readonly scopes?: readonly string[];
  readonly timeoutSec?: number;
}

interface LoginSetup {
  readonly server: Server;
  readonly config: Config;
  readonly url: string;
  readonly scopes: readonly string[] | undefined;
  readonly callback: Callback;
  readonly fetcher: HttpFetcher;
  readonly signal: AbortSignal;
}

export async function startLogin(server: Server, config: Config, wishes: Wishes): Promise<PendingLogin> {
  const { name } = server;
  const url = loginAddress(server);
  const { timeoutSec = TIMEOUT_SEC, scopes } = wishes;
  const signal = AbortSignal.timeout(Math.min(Math.ceil(timeoutSec * 1000), MAX_TIMER_MS));
  const callback = new Callback();
  let fetcher: HttpFetcher | undefined;

  async function end(): Promise<void> {
    callback.close();
    await fetcher?.close();
  }
  async function fail(error: unknown): Promise<never> {
    await end();
    const why = signal.aborted ? `it was not finished in ${timeoutSec} s. Try again` : describeError(error);
    throw new TiroError(`The login to ${name} failed: ${why.replace(/\.$/, "")}.`);
  }

  try {
    const { env } = config.options;
    fetcher = new HttpFetcher(env, url, new OwnHeaders(server.settings, surroundingsOf(config, env)));
    const { authorizationUrl, finish } = await authorize({
      server,
      config,
      url,
      scopes,
      callback,
      fetcher,
      signal,
    });
    const done = abortable(callback.answered.then(finish), signal).then(end, fail);
    return { authorizationUrl, done, receive: (query) => callback.receive(query) };
  } catch (error) {
    return fail(error);
  }
}

function loginAddress({ name, settings }: Server): string {
  if (settings.transport.type !== "http")
    throw new TiroError(`${name} is a program. Only a server with a url has a login.`);
  if (hasOwnToken(settings))
    throw new TiroError(`${name} has a token in its config. Remove that to log in instead.`);
  return settings.transport.url;
}

/** Runs the flow up to where the user must act. `finish` takes the browser's answer, and saves the tokens. */
async function authorize(
  setup: LoginSetup,
): Promise<{ authorizationUrl: string; finish(query: URLSearchParams): Promise<unknown> }> {
  const { server, config, url, callback, fetcher, signal } = setup;
  const { values } = server.settings;
  const shared = readSettings(sharedSchema, config.layers);
  const port = values.oauth?.callback_port ?? shared.mcp_oauth_callback_port;
  const redirect = { url: await callback.listen(port, shared.mcp_oauth_callback_url), state: callback.state };

  const saved = new SavedLogin(config.homes, server.name, url);
  const { scope: asked, resourceMetadataUrl } = await challengeOf(server, signal);
  const chosen = (setup.scopes ?? values.scopes)?.join(" ");
  // A login for more access keeps what the former one had.
  const scope = computeScopeUnion(saved.read()?.tokens.scope, chosen ?? asked);
  const options = { serverUrl: url, resourceMetadataUrl, scope, fetchFn: fetcher.fetch };
  const flow = new OAuthFlow(server.settings, saved, redirect);
  await abortable(begin(flow, options), signal);
  const authorizationUrl = httpUrl(flow.authorizationUrl?.href ?? "")?.href;
  if (!authorizationUrl) throw new TiroError("its login page is not at an http or https URL");
  return { authorizationUrl, finish: (query) => auth(flow, { ...options, ...grantIn(query) }) };
}

async function begin(flow: OAuthFlow, options: AuthOptions): Promise<unknown> {
  try {
    return await auth(flow, options);
  } catch (error) {
    if (!(error instanceof IssuerMismatchError)) throw error;
    // A server of March 2025 is its own authorization server, whose issuer may have a path of its own.
    const found = await discoverOAuthServerInfo(options.serverUrl, {
      ...options,
      skipIssuerMetadataValidation: true,
    });
    const issuer = httpUrl(found.authorizationServerMetadata?.issuer ?? "");
    if (found.resourceMetadata || issuer?.origin !== new URL(options.serverUrl).origin) throw error;
    flow.saveDiscoveryState(found);
    return auth(flow, options);
  }
}

/** A server names its authorization server and its scopes when it refuses a request. */
async function challengeOf(server: Server, signal: AbortSignal): Promise<Challenge> {
  try {
    return await server.use({ signal }, async () => ({}));
  } catch (error) {
    if (error instanceof LoginNeeded) return error.challenge;
    throw error;
  }
}

function grantIn(query: URLSearchParams): { authorizationCode: string; iss: string | undefined } {
  const authorizationCode = query.get("code");
  if (authorizationCode) return { authorizationCode, iss: query.get("iss") ?? undefined };
  throw new TiroError(
    `access was not granted (${query.get("error_description") ?? query.get("error") ?? "no code"})`,
  );
}
