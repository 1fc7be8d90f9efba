// Where a provider's requests go and what they carry, checked before anything is sent.
import { unescape as percentDecode } from "node:querystring";
import { basicCredentials, httpUrl } from "../../base/urls.ts";
import { VERSION } from "../../base/version.ts";
import type { ProcessEnv, ProviderConfig } from "../../config/config.ts";
import { notSent } from "../fault.ts";

const ANTHROPIC_VERSION = "2023-06-01";
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e]*$/;
/** A shorter header or query value is a setting such as "v1". */
const SHORTEST_SECRET_SETTING = 8;

export function endpointUrl(provider: ProviderConfig, path: string): URL {
  const url = httpUrl(provider.baseUrl);
  if (!url) throw notSent("its base_url is not a URL", "Write one such as http://localhost:8080/v1.");
  url.pathname = `${url.pathname.replace(/\/+$/, "")}/${path}`;
  for (const [name, value] of Object.entries(provider.queryParams)) url.searchParams.set(name, value);
  return url;
}

export function providerHeaders(
  provider: ProviderConfig,
  env: ProcessEnv,
  key: string | undefined,
): Record<string, string> {
  const isAnthropic = provider.wireApi === "anthropic";
  const headers: Record<string, string> = {
    originator: env.CODEX_INTERNAL_ORIGINATOR_OVERRIDE || "tiro",
    "user-agent": `tiro/${VERSION}`,
    ...(isAnthropic && { "anthropic-version": ANTHROPIC_VERSION }),
  };
  for (const [name, value] of Object.entries(provider.headers)) {
    if (!HEADER_NAME.test(name)) {
      // A name with a space or a colon may be a whole header line, key and all.
      const start = JSON.stringify(name.split(/[\s:]/)[0]);
      throw notSent(
        `the header name that starts ${start} has an illegal character`,
        "Correct it in the config.",
      );
    }
    headers[name.toLowerCase()] = value;
  }
  const keyHeader = provider.keyHeader?.toLowerCase() ?? (isAnthropic ? "x-api-key" : "authorization");
  if (key !== undefined) headers[keyHeader] = keyHeader === "authorization" ? `Bearer ${key}` : key;
  return checked(headers, keyHeader);
}

function checked(headers: Record<string, string>, keyHeader: string): Record<string, string> {
  for (const [name, value] of Object.entries(headers)) {
    if (HEADER_VALUE.test(value)) continue;
    const subject = name === keyHeader ? "the API key" : `the header "${name}"`;
    const reason = `${subject} has a line break or another character that HTTP does not allow`;
    throw notSent(reason, "Set it again, without that character.");
  }
  return headers;
}

/** Whatever a request carries, besides the key, that a message must not repeat. */
export function secretsOf(provider: ProviderConfig, proxy: URL | undefined): string[] {
  const base = httpUrl(provider.baseUrl);
  const settings = [
    ...Object.values(provider.headers).flatMap((value) => [value, value.replace(/^\w+ /, "")]),
    ...Object.values(provider.queryParams),
    ...(base?.searchParams.values() ?? []),
  ];
  const logins = [base, proxy].flatMap((url) =>
    url ? [percentDecode(url.password), basicCredentials(url) ?? ""] : [],
  );
  return [...logins, ...settings.filter((value) => value.length >= SHORTEST_SECRET_SETTING)];
}
