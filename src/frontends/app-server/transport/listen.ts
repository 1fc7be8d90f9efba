// WebSocket clients, on a port or a unix socket.
import { once } from "node:events";
import { lstatSync, rmSync } from "node:fs";
import { createServer, type Server as HttpServer, type IncomingMessage, STATUS_CODES } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { dirname } from "node:path";
import { type WebSocket, WebSocketServer } from "ws";
import { waitAtMost } from "../../../base/async.ts";
import { describeError, errorCode, TiroError } from "../../../base/errors.ts";
import { makePrivateFolder } from "../../../base/private-files.ts";
import { withoutBrackets } from "../../../base/urls.ts";
import { MAX_MESSAGE_BYTES } from "../limits.ts";
import type { Server } from "../server.ts";
import type { Address } from "./address.ts";
import type { Guard } from "./guard.ts";

const GOING_AWAY = 1001;
const FAREWELL_MS = 2000;
const KEEP_ALIVE_MS = 30_000;

export interface Listener {
  /** With the real port, if the system chose it. */
  readonly url: string;
  /** Undefined for a unix socket. */
  readonly bound: AddressInfo | undefined;
  close(): Promise<void>;
}

export async function listen(server: Server, address: Address, guard: Guard): Promise<Listener> {
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  const http = createServer({ keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS }, (request, response) =>
    response.writeHead(probeStatus(request, server)).end(),
  );
  http.on("upgrade", (request, stream, head) => {
    stream.on("error", () => stream.destroy());
    const status = refusalOf(request, guard);
    if (status === undefined) sockets.handleUpgrade(request, stream, head, (socket) => adopt(socket, server));
    else stream.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n\r\n`, () => stream.destroy());
  });

  const url = await (address.type === "unix" ? bindSocket(http, address.path) : bindPort(http, address.url));
  const bound = http.address();
  return {
    url,
    bound: typeof bound === "string" ? undefined : (bound ?? undefined),
    async close() {
      http.close();
      for (const socket of sockets.clients) socket.close(GOING_AWAY, "The server is shutting down.");
      await waitAtMost(FAREWELL_MS, new Promise((resolve) => sockets.close(resolve)));
      for (const socket of sockets.clients) socket.terminate();
      http.closeAllConnections();
    },
  };
}

function probeStatus({ url, headers }: IncomingMessage, server: Server): number {
  if (headers.origin !== undefined) return 403;
  if (url === "/readyz") return server.isDraining ? 503 : 200;
  return url === "/healthz" ? 200 : 404;
}

/** Browsers always name an origin, and the server has no page of its own, so every origin is foreign. */
function refusalOf({ headers }: IncomingMessage, guard: Guard): number | undefined {
  if (headers.origin !== undefined) return 403;
  return guard.admits(/^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1]) ? undefined : 401;
}

function adopt(socket: WebSocket, server: Server): void {
  const connection = server.connect({
    send: (text) => socket.send(text),
    backlogBytes: () => socket.bufferedAmount,
    drop: () => socket.terminate(),
  });
  socket.on("message", (data) => connection.receive(String(data)));
  socket.on("close", () => connection.close()).on("error", () => connection.close());
}

async function bindPort(http: HttpServer, url: URL): Promise<string> {
  if (url.protocol === "wss:")
    throw new TiroError("Tiro does not serve TLS. Listen on ws://127.0.0.1:PORT, behind a proxy that does.");
  await listening(http.listen(Number(url.port || 80), withoutBrackets(url.hostname)), url.host);
  const bound = http.address();
  return `ws://${url.hostname}:${typeof bound === "object" ? bound?.port : url.port}`;
}

async function bindSocket(http: HttpServer, path: string): Promise<string> {
  makePrivateFolder(dirname(path));
  if (await isStale(path)) rmSync(path);
  // The socket must be private from its first moment, and `listen` makes it before it returns.
  const umask = process.umask(0o177);
  try {
    http.listen(path);
  } finally {
    process.umask(umask);
  }
  await listening(http, path);
  return `unix://${path}`;
}

/** Whether it is a socket that a killed server left behind. */
async function isStale(path: string): Promise<boolean> {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSocket()) return false;
  const probe = connect(path);
  try {
    await once(probe, "connect");
    return false;
  } catch (error) {
    return errorCode(error) === "ECONNREFUSED";
  } finally {
    probe.destroy();
  }
}

async function listening(http: HttpServer, place: string): Promise<void> {
  try {
    await once(http, "listening");
  } catch (error) {
    const cause = errorCode(error) === "EADDRINUSE" ? "it is in use" : describeError(error);
    throw new TiroError(`Cannot listen on ${place}: ${cause}. Give --listen another address.`);
  }
}
