// Opens a realtime session, with the provider's key, headers and proxy.
import { abortable } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import { Fault } from "../fault.ts";
import { HttpClient } from "../http/client.ts";
import { endpointUrl } from "../http/endpoint.ts";
import { proxyFor } from "../http/proxy.ts";
import { connect, Unusable } from "../websocket/connect.ts";
import type { RealtimeSession } from "./session.ts";
import { SessionV1 } from "./v1.ts";
import { SessionV2 } from "./v2.ts";
import { SessionV3 } from "./v3.ts";
import type { VoiceModel, VoiceSetup } from "./voice-model.ts";

const PROTOCOLS = {
  v1: { Session: SessionV1, path: "realtime", intent: "quicksilver", alpha: "quicksilver=v1" },
  v2: { Session: SessionV2, path: "realtime", intent: undefined, alpha: undefined },
  v3: { Session: SessionV3, path: "live", intent: undefined, alpha: "quicksilver=v2" },
};
const DEFAULT_TIMEOUT_MS = 15_000;
const CHECK_KEY = "Check the provider's API key, and that it may use the voice model.";
const CHECK_SERVER =
  "Check the network, and that the provider has a Realtime API; realtime.provider names another for voice.";

/** Resolves once the server has accepted the setup. Throws an error for the user, or the signal's reason. */
export async function openVoiceModel(setup: VoiceSetup, signal: AbortSignal): Promise<VoiceModel> {
  const { provider, env, model } = setup;
  const { Session, path, intent, alpha } = PROTOCOLS[setup.version];
  if (provider.auth.type === "missing") throw new TiroError(provider.auth.message);
  const client = new HttpClient(provider, env);
  const describe = (fault: Fault): string => client.explain(fault, path).message;
  const timeoutMs = provider.websocket?.connectTimeoutMs ?? DEFAULT_TIMEOUT_MS;
  let session: RealtimeSession | undefined;
  try {
    const url = endpointUrl(provider, path);
    if (intent) url.searchParams.set("intent", intent);
    url.searchParams.set("model", model);
    const headers = { ...(alpha && { "openai-alpha": alpha }), ...(await client.headers(signal)) };
    const { socket } = await connect({ url, headers, proxy: proxyFor(url, env), timeoutMs }, signal);
    session = new Session(socket, describe);
    await abortable(session.configure(setup, timeoutMs), signal);
    return session;
  } catch (error) {
    session?.close();
    if (!(error instanceof Fault)) throw error;
    throw new TiroError(describe(error instanceof Unusable ? withoutFallback(error) : error));
  }
}

/** A voice cannot go over HTTP instead, so it needs other advice. */
function withoutFallback({ failure, details }: Unusable): Fault {
  const isKeyRefused = /response: 40[13]$/.test(details.words ?? "");
  return new Fault(failure, { ...details, advice: isKeyRefused ? CHECK_KEY : CHECK_SERVER });
}
