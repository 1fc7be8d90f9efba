import { once } from "node:events";
import { connect } from "node:net";
import WebSocket from "ws";
import { describeError, errorCode, TiroError } from "../../../base/errors.ts";
import type { ProcessEnv } from "../../../config/config.ts";
import { readUserFile } from "../../../config/toml.ts";
import { type Address, defaultTokenFile, isLoopback, parseAddress } from "./address.ts";
import { claimedUrl } from "./own-ports.ts";

const HANDSHAKE_MS = 10_000;

export class NobodyListensError extends TiroError {}

/** Opens a WebSocket to an app server. With no token, one that runs from this home gets the token there. */
export async function dial(url: string, given: string | undefined, env: ProcessEnv): Promise<WebSocket> {
  const { address, token } = withToken(parseAddress(url, env), given?.trim(), env);
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  // A stored thread comes as one message, however long it is.
  const options = { headers, handshakeTimeout: HANDSHAKE_MS, maxPayload: 0, perMessageDeflate: false };
  const socket =
    address.type === "unix"
      ? new WebSocket("ws://localhost", { ...options, createConnection: () => connect(address.path) })
      : new WebSocket(address.url, options);
  try {
    await once(socket, "open");
    return socket;
  } catch (error) {
    const place = address.type === "unix" ? address.path : address.url.host;
    const cause = describeError(error);
    if (cause.endsWith(": 401"))
      throw new TiroError(`The server at ${place} needs its token. It names the file when it starts.`);
    const Failure = ["ENOENT", "ECONNREFUSED"].includes(errorCode(error) ?? "")
      ? NobodyListensError
      : TiroError;
    throw new Failure(`Cannot reach ${place}: ${cause}. Check that \`tiro app-server\` listens there.`);
  }
}

function withToken(
  address: Address,
  token: string | undefined,
  env: ProcessEnv,
): { address: Address; token: string | undefined } {
  if (token && !/^[!-~]+$/.test(token))
    throw new TiroError("The token holds a space or a character that no header can carry. Check it.");
  if (address.type === "unix") return { address, token };
  if (token && address.url.protocol === "ws:" && !isLoopback(address.url))
    throw new TiroError("ws:// would send the token unencrypted. Use wss://, or a tunnel such as `ssh -L`.");
  const own = token ? undefined : claimedUrl(address.url, env);
  if (!own) return { address, token };
  return { address: { type: "tcp", url: own }, token: readUserFile(defaultTokenFile(env))?.trim() };
}
