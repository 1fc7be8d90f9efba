// Opens a WebSocket, directly or through the user's proxy.
import { once } from "node:events";
import { isIP, type Socket } from "node:net";
import WebSocket from "ws";
import { describeError } from "../../base/errors.ts";
import { withoutBrackets } from "../../base/urls.ts";
import { Fault } from "../fault.ts";
import { LONGEST_TIMER_MS } from "../retry-after.ts";

const LARGEST_FRAME = 16 * 1024 * 1024;

interface Destination {
  readonly url: URL;
  readonly proxy: URL | undefined;
  readonly headers: Readonly<Record<string, string>>;
  readonly timeoutMs: number;
  /** Offers to compress each message. */
  readonly deflates?: boolean;
}

export interface Upgraded {
  readonly socket: WebSocket;
  /** Those of the server's answer. */
  readonly headers: Readonly<Record<string, unknown>>;
}

/** The WebSocket is of no use with this server, and no part of a response has come. */
export class Unusable extends Fault {
  constructor(what: string, words?: string) {
    super({ kind: "unavailable" }, { what, words, advice: "Requests go over HTTP from now on." });
  }
}

/** Throws `Unusable`, or the signal's reason. */
export async function connect(destination: Destination, signal: AbortSignal): Promise<Upgraded> {
  const { url, proxy, headers, timeoutMs, deflates: perMessageDeflate = false } = destination;
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), Math.min(timeoutMs, LONGEST_TIMER_MS));
  const stop = AbortSignal.any([signal, deadline.signal]);
  try {
    const tunnel = proxy && (await tunnelTo(url, proxy, stop));
    return await upgrade(
      url,
      { headers, perMessageDeflate, createConnection: tunnel && (() => tunnel) },
      stop,
    );
  } catch (error) {
    signal.throwIfAborted();
    const words = deadline.signal.aborted ? `no answer in ${timeoutMs / 1000} s` : describeError(error);
    throw new Unusable("could not open a WebSocket", words);
  } finally {
    clearTimeout(timer);
  }
}

async function upgrade(url: URL, options: WebSocket.ClientOptions, signal: AbortSignal): Promise<Upgraded> {
  const socket = new WebSocket(url, { ...options, maxPayload: LARGEST_FRAME });
  let headers: Upgraded["headers"] = {};
  // Whoever waits on the socket sees its errors; one that comes while it is idle must not end the process.
  socket.on("error", () => {});
  socket.once("upgrade", (response) => {
    headers = response.headers;
    // While a response is due, its idle timer keeps the process alive.
    response.socket.unref();
  });
  try {
    await once(socket, "open", { signal });
    return { socket, headers };
  } catch (error) {
    socket.terminate();
    throw error;
  }
}

async function tunnelTo(url: URL, proxy: URL, signal: AbortSignal): Promise<Socket> {
  const [{ requestTunnel }, tls] = await Promise.all([
    import("../../base/proxy-tunnel.ts"),
    import("node:tls"),
  ]);
  const isSecure = url.protocol === "https:";
  const host = withoutBrackets(url.hostname);
  const port = Number(url.port) || (isSecure ? 443 : 80);
  const { response, socket } = await requestTunnel(proxy, host, port, signal);
  if (response.statusCode !== 200) {
    socket.destroy();
    throw new Error(`the proxy ${proxy.origin} refused a tunnel with HTTP ${response.statusCode}`);
  }
  return isSecure ? tls.connect({ socket, host, servername: isIP(host) ? "" : host }) : socket;
}
