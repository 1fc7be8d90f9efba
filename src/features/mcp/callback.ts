// Where the browser comes back to at the end of a login.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { describeError, TiroError } from "../../base/errors.ts";

const LOOPBACK = "127.0.0.1";

export class Callback {
  /** What tells this login's answer from any other request. */
  readonly state = randomBytes(24).toString("base64url");
  /** The query that the browser was sent back with. */
  readonly answered: Promise<URLSearchParams>;
  readonly #server = createServer((request, response) => this.#serve(request, response));
  #answer = (_query: URLSearchParams): void => {};

  constructor() {
    this.answered = new Promise((resolve) => {
      this.#answer = resolve;
    });
  }

  /** Gives the address to send the browser to. `publicUrl` is one that leads to the port. */
  async listen(port: number | undefined, publicUrl: string | undefined): Promise<string> {
    const wanted = port ?? (publicUrl ? Number(new URL(publicUrl).port) : 0);
    try {
      await once(this.#server.listen(wanted, LOOPBACK), "listening");
    } catch (error) {
      throw new TiroError(
        `cannot listen on port ${wanted} (${describeError(error)}). Free it, or set mcp_oauth_callback_port`,
      );
    }
    return publicUrl ?? `http://${LOOPBACK}:${(this.#server.address() as AddressInfo).port}/callback`;
  }

  /** Returns whether the query belongs to this login. */
  receive(query: URLSearchParams): boolean {
    const isExpected = query.get("state") === this.state;
    if (isExpected) this.#answer(query);
    return isExpected;
  }

  /** A browser opens spare connections, on which it sends nothing. They must not keep the process alive. */
  close(): void {
    this.#server.close().closeAllConnections();
  }

  #serve(request: IncomingMessage, response: ServerResponse): void {
    const isExpected = this.receive(new URLSearchParams(request.url?.replace(/^[^?]*/, "")));
    response.writeHead(isExpected ? 200 : 400, {
      "content-type": "text/plain; charset=utf-8",
      connection: "close",
    });
    response.end(
      isExpected ? "Tiro has the answer. You can close this page.\n" : "Tiro is not waiting for this.\n",
    );
  }
}
