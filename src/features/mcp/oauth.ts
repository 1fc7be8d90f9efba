// What the SDK's OAuth flow needs of its client, and the use of a saved login.
import {
  type AuthProvider,
  auth,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthClientMetadata,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { LoginNeeded } from "./login-needed.ts";
import type { Login, SavedLogin } from "./saved-login.ts";
import type { ServerSettings } from "./settings.ts";

export const SILENT = { debug() {}, info() {}, warn() {}, error() {} };
/** A refresh never sends the user anywhere, but the SDK takes a flow without this for another grant. */
const UNUSED_REDIRECT: Redirect = { url: "http://127.0.0.1/callback", state: "" };

/** Where the browser comes back to, and what it must bring. */
interface Redirect {
  readonly url: string;
  readonly state: string;
}

/** One run of the flow: a login, or with `former` a refresh. It saves only once it has tokens. */
export class OAuthFlow implements OAuthClientProvider {
  readonly sdkLogger = SILENT;
  readonly redirectUrl: string;
  readonly clientMetadata: OAuthClientMetadata;
  readonly validateResourceURL?: () => Promise<URL>;
  /** Where the user must go, once the flow has come that far. */
  authorizationUrl: URL | undefined;
  readonly #state: string;
  readonly #saved: SavedLogin;
  readonly #former: Login | undefined;
  #client: StoredOAuthClientInformation | undefined;
  #discovery: OAuthDiscoveryState | undefined;
  #verifier = "";

  constructor({ values }: ServerSettings, saved: SavedLogin, redirect: Redirect, former?: Login) {
    this.#saved = saved;
    this.#former = former;
    this.#state = redirect.state;
    this.redirectUrl = redirect.url;
    this.clientMetadata = {
      client_name: "Tiro",
      redirect_uris: [redirect.url],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
    };
    const { client_id, client_secret } = values.oauth ?? {};
    this.#client = former?.client ?? (client_id ? { client_id, client_secret } : undefined);
    this.#discovery = former && {
      authorizationServerUrl: former.authorizationServerUrl,
      resourceMetadataUrl: former.resourceMetadataUrl,
    };
    const resource = values.oauth_resource;
    if (resource) this.validateResourceURL = async () => new URL(resource);
  }

  state(): string {
    return this.#state;
  }

  clientInformation(): StoredOAuthClientInformation | undefined {
    return this.#client;
  }

  saveClientInformation(client: StoredOAuthClientInformation): void {
    this.#client = client;
  }

  discoveryState(): OAuthDiscoveryState | undefined {
    return this.#discovery;
  }

  saveDiscoveryState(discovery: OAuthDiscoveryState): void {
    this.#discovery = discovery;
  }

  codeVerifier(): string {
    return this.#verifier;
  }

  saveCodeVerifier(verifier: string): void {
    this.#verifier = verifier;
  }

  redirectToAuthorization(url: URL): void {
    this.authorizationUrl = url;
  }

  tokens(): StoredOAuthTokens | undefined {
    return this.#former?.tokens;
  }

  saveTokens(tokens: StoredOAuthTokens): void {
    if (!this.#client || !this.#discovery) throw new Error("tokens came before the client was registered");
    const { authorizationServerUrl, resourceMetadataUrl } = this.#discovery;
    const scope =
      tokens.scope ??
      this.#former?.tokens.scope ??
      this.authorizationUrl?.searchParams.get("scope") ??
      undefined;
    this.#saved.save({
      client: this.#client,
      tokens: { ...tokens, scope },
      authorizationServerUrl,
      resourceMetadataUrl,
    });
  }
}

/** Sends the saved token, and refreshes it when the server refuses it. */
export function savedLoginProvider(settings: ServerSettings, url: string, saved: SavedLogin): AuthProvider {
  let sent: string | undefined;
  let refreshing: Promise<boolean> | undefined;
  const hasNewToken = (refused: string | undefined): boolean => {
    const token = saved.read()?.tokens.access_token;
    return token !== undefined && token !== refused;
  };

  async function refresh(fetchFn: FetchLike): Promise<boolean> {
    const refused = sent;
    const login = saved.read();
    if (hasNewToken(refused)) return true;
    if (!login?.tokens.refresh_token) return false;
    const flow = new OAuthFlow(settings, saved, UNUSED_REDIRECT, login);
    // The login checked the issuer, and the SDK sends its tokens to no other.
    const options = { serverUrl: url, fetchFn, skipIssuerMetadataValidation: true };
    const result = await auth(flow, options).catch(() => undefined);
    // Another Tiro may have spent the refresh token first.
    return result === "AUTHORIZED" || hasNewToken(refused);
  }

  return {
    async token() {
      sent = saved.read()?.tokens.access_token;
      return sent;
    },
    async onUnauthorized({ response, fetchFn }) {
      refreshing ??= refresh(fetchFn).finally(() => {
        refreshing = undefined;
      });
      if (!(await refreshing)) throw new LoginNeeded(settings.name, extractWWWAuthenticateParams(response));
    },
  };
}
