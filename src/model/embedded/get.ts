// A GET that follows redirects, by way of the user's proxy.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { describeError } from "../../base/errors.ts";
import { httpUrl } from "../../base/urls.ts";
import { VERSION } from "../../base/version.ts";
import { Fault } from "../fault.ts";
import { proxyFor } from "../http/proxy.ts";
import { openRoute } from "../http/route.ts";
import type { Setup } from "./setup.ts";

const MAX_REDIRECTS = 10;
const IDLE_LIMIT_MS = 60_000;
const LONGEST_ERROR_BODY = 4096;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Source {
  readonly url: URL;
  /** Goes to the origin of `url`, and to no other. */
  readonly token: string | undefined;
}

/** Resolves for a 2xx status. Otherwise it throws a `Fault`, or the signal's reason. */
export async function get(
  source: Source,
  headers: Readonly<Record<string, string>>,
  setup: Setup,
): Promise<IncomingMessage> {
  let url = source.url;
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const mayHaveToken = source.token && url.origin === source.url.origin;
    const login: Record<string, string> = mayHaveToken ? { authorization: `Bearer ${source.token}` } : {};
    const response = await send(url, { ...headers, ...login }, setup);
    const status = response.statusCode ?? 0;
    if (status >= 200 && status < 300) return response;
    if (!REDIRECTS.includes(status)) throw statusFault(status, await errorText(response));
    response.destroy();
    url = redirectTarget(url, response.headers.location ?? "");
  }
  throw badRedirect("was redirected too often");
}

/** What went wrong on the way, as a `Fault` that is worth another try unless it says otherwise. */
export function networkFault(error: unknown): Fault {
  if (error instanceof Fault) return error;
  const words = describeError(error instanceof AggregateError ? error.errors[0] : error);
  const advice = "Check the network, and run the command again: a download goes on where it stopped.";
  return new Fault({ kind: "disconnected" }, { what: "broke off", words, advice });
}

async function send(url: URL, headers: Record<string, string>, setup: Setup): Promise<IncomingMessage> {
  const { env, signal } = setup;
  try {
    const route = await openRoute(url, proxyFor(url, env));
    const request = route.request(url, {
      headers: { ...headers, "user-agent": `tiro/${VERSION}`, connection: "close" },
      timeout: IDLE_LIMIT_MS,
      signal,
      tunnelSignal: signal,
    });
    request.on("timeout", () => request.destroy(new Error(`nothing came for ${IDLE_LIMIT_MS / 1000} s`)));
    // An error after the head has arrived also reaches whoever reads the body.
    request.on("error", () => {});
    const [response] = await once(request.end(), "response");
    return response;
  } catch (error) {
    signal.throwIfAborted();
    throw networkFault(error);
  }
}

function redirectTarget(from: URL, location: string): URL {
  const target = URL.canParse(location, from.href) ? httpUrl(new URL(location, from).href) : undefined;
  if (!target) throw badRedirect("was redirected to something that is not an HTTP URL");
  if (from.protocol === "https:" && target.protocol === "http:") {
    throw badRedirect("was redirected from HTTPS to plain HTTP");
  }
  return target;
}

function badRedirect(what: string): Fault {
  return new Fault({ kind: "rejected" }, { what, advice: "Check HF_ENDPOINT and your proxy." });
}

async function errorText(response: IncomingMessage): Promise<string> {
  let text = "";
  try {
    for await (const chunk of response.setEncoding("utf8")) {
      text += chunk;
      if (text.length > LONGEST_ERROR_BODY) break;
    }
  } catch {
    // The status says enough.
  }
  return text.replace(/<[^>]*>/g, " ");
}

function statusFault(status: number, words: string): Fault {
  const what = `failed with status ${status}`;
  if (status === 429 || status >= 500) {
    return new Fault({ kind: "unavailable" }, { what, words, advice: "Try again later." });
  }
  const advice =
    "Check the model's name. For a private or gated one, set HF_TOKEN to a token that has access.";
  return new Fault({ kind: "rejected" }, { what, words, advice });
}
