// Where the browser comes back to at the end of a login.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describeError, TiroError } from "../../base/errors.ts";

const LOOPBACK = "127.0.0.1";

export interface Callback {
  readonly url: string;
  close(): void;
}

/** `receive` says whether the request belongs to this login. `publicUrl` is an address that leads to the port. */
export async function listenForCallback(
  port: number | undefined,
  publicUrl: string | undefined,
  receive: (query: URLSearchParams) => boolean,
): Promise<Callback> {
  const server = createServer((request, response) => {
    const isExpected = receive(new URLSearchParams(request.url?.split("?").slice(1).join("?")));
    response.writeHead(isExpected ? 200 : 400, {
      "content-type": "text/plain; charset=utf-8",
      connection: "close",
    });
    response.end(
      isExpected ? "Tiro has the answer. You can close this page.\n" : "Tiro is not waiting for this.\n",
    );
  });
  const wanted = port ?? Number(publicUrl && new URL(publicUrl).port);
  try {
    await once(server.listen(wanted || 0, LOOPBACK), "listening");
  } catch (error) {
    throw new TiroError(
      `cannot listen on port ${wanted} (${describeError(error)}). Free it, or set mcp_oauth_callback_port`,
    );
  }
  const url = publicUrl ?? `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/callback`;
  return { url, close: () => void server.close().closeIdleConnections() };
}
