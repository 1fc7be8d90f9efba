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
import { listenForCallback } from "./callback.ts";
import { HttpFetcher } from "./http-fetch.ts";
import { type Challenge, LoginNeeded } from "./login-needed.ts";
import { OAuthFlow } from "./oauth.ts";
import { hasOwnToken, SavedLogin } from "./saved-login.ts";
import type { Server } from "./server.ts";
import { sharedSchema } from "./settings-schema.ts";
import { headersOf } from "./transports.ts";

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

export async function startLogin(server: Server, config: Config, wishes: Wishes): Promise<PendingLogin> {
  const { name, settings } = server;
  const { transport, values } = settings;
  if (transport.type !== "http")
    throw new TiroError(`${name} is a program. Only a server with a url has a login.`);
  if (hasOwnToken(settings))
    throw new TiroError(`${name} has a token in its config. Remove that to log in instead.`);

  const shared = readSettings(sharedSchema, config.layers);
  const { timeoutSec = TIMEOUT_SEC } = wishes;
  const signal = AbortSignal.timeout(Math.min(Math.ceil(timeoutSec * 1000), MAX_TIMER_MS));
  const failure = (error: unknown): TiroError => {
    const why = signal.aborted ? `it was not finished in ${timeoutSec} s. Try again` : describeError(error);
    return new TiroError(`The login to ${name} failed: ${why}.`);
  };

  let flow: OAuthFlow | undefined;
  let answer: (query: URLSearchParams) => void = () => {};
  const answered = new Promise<URLSearchParams>((resolve) => {
    answer = resolve;
  });
  const receive = (query: URLSearchParams): boolean => {
    const isExpected = query.get("state") === flow?.expectedState;
    if (isExpected) answer(query);
    return isExpected;
  };

  const saved = new SavedLogin(config.homes, name, transport.url);
  const fetcher = new HttpFetcher(config.options.env, transport.url, headersOf(settings, config.options.env));
  const port = values.oauth?.callback_port ?? shared.mcp_oauth_callback_port;
  const callback = await listenForCallback(port, shared.mcp_oauth_callback_url, receive).catch((error) => {
    throw failure(error);
  });
  const end = async (): Promise<void> => {
    callback.close();
    await fetcher.close();
  };

  try {
    const { scope: asked, resourceMetadataUrl } = await challengeOf(server, signal);
    const chosen = (wishes.scopes ?? values.scopes)?.join(" ");
    // A login for more access keeps what the former one had.
    const scope = computeScopeUnion(saved.read()?.tokens.scope, chosen ?? asked);
    const options = { serverUrl: transport.url, resourceMetadataUrl, scope, fetchFn: fetcher.fetch };
    const provider = new OAuthFlow(settings, saved, callback.url);
    flow = provider;
    await abortable(begin(provider, options), signal);
    const authorizationUrl = httpUrl(provider.authorizationUrl?.href ?? "")?.href;
    if (!authorizationUrl) throw new TiroError("its login page is not at an http or https URL");

    const exchanged = answered.then((query) => auth(provider, { ...options, ...grantIn(query) }));
    const done = abortable(exchanged, signal).then(end, async (error: unknown) => {
      await end();
      throw failure(error);
    });
    return { authorizationUrl, done, receive };
  } catch (error) {
    await end();
    throw failure(error);
  }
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
