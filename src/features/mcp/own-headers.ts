// The headers that a server's settings give its requests: fixed ones, and those that a helper prints.
import { validateHeaderName, validateHeaderValue } from "node:http";
import { TiroError } from "../../base/errors.ts";
import type { ProcessEnv } from "../../config/config.ts";
import { runHeadersHelper } from "./headers-helper.ts";
import type { ServerSettings } from "./settings.ts";
import type { Surroundings } from "./surroundings.ts";

/** These frame the request itself. */
const RESERVED = /^(host|connection|content-length|transfer-encoding|upgrade)$/;

type HeaderMap = Readonly<Record<string, string>>;

export class OwnHeaders {
  /** Every value that has been sent, for whoever must not repeat one. */
  readonly values = new Set<string>();
  readonly #settings: ServerSettings;
  readonly #around: Surroundings;
  readonly #fixed: HeaderMap;
  #current: Promise<HeaderMap> | undefined;

  constructor(settings: ServerSettings, around: Surroundings) {
    this.#settings = settings;
    this.#around = around;
    this.#fixed = fixedHeaders(settings, around.env);
  }

  /** The helper runs for the first request, and after a failure for the next. */
  current(signal: AbortSignal): Promise<HeaderMap> {
    this.#current ??= this.#gather(signal).catch((error: unknown) => {
      this.#current = undefined;
      throw error;
    });
    return this.#current;
  }

  /** After the server has refused `refused`: whether there are others to try. Requests side by side share one run. */
  async renew(refused: Promise<HeaderMap>, signal: AbortSignal): Promise<boolean> {
    if (this.#current === refused) this.#current = undefined;
    return JSON.stringify(await this.current(signal)) !== JSON.stringify(await refused);
  }

  async #gather(signal: AbortSignal): Promise<HeaderMap> {
    const printed = await runHeadersHelper(this.#settings, this.#around, signal);
    const checked = Object.entries(printed).map(([name, value]) => checkedHeader(name, value));
    const reserved = checked.find(([name]) => RESERVED.test(name));
    if (reserved) throw new TiroError(`its http_headers_helper cannot set the header ${reserved[0]}`);
    const { authorization } = this.#fixed;
    const headers = {
      ...this.#fixed,
      ...Object.fromEntries(checked),
      ...(authorization && { authorization }),
    };
    for (const value of Object.values(headers)) this.values.add(value);
    return headers;
  }
}

function fixedHeaders({ values }: ServerSettings, env: ProcessEnv): Record<string, string> {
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
