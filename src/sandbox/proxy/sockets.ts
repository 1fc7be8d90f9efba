import { once } from "node:events";
import { connect, type Socket } from "node:net";

const HANDSHAKE_TIMEOUT_MS = 30_000;
const DIAL_TIMEOUT_MS = 10_000;

/** Drops a client that takes too long to say where it wants to go, however steadily it sends. */
export class HandshakeDeadline {
  readonly #client: Socket;
  #timer: NodeJS.Timeout | undefined;

  constructor(client: Socket) {
    this.#client = client.once("close", () => this.stop());
    this.start();
  }

  start(): void {
    this.stop();
    if (this.#client.destroyed) return;
    this.#timer = setTimeout(() => this.#client.destroy(), HANDSHAKE_TIMEOUT_MS);
  }

  stop(): void {
    clearTimeout(this.#timer);
  }
}

/** Takes exactly `count` bytes, and leaves the rest for the next reader. */
export async function readBytes(socket: Socket, count: number): Promise<Buffer> {
  if (count === 0) return Buffer.alloc(0);
  const bytes = await new Promise<Buffer | null>((resolve) => {
    const finish = (result: Buffer | null = null): void => {
      socket.off("readable", tryRead).off("end", giveUp).off("close", giveUp);
      resolve(result);
    };
    const giveUp = (): void => finish();
    const tryRead = (): void => {
      const result: Buffer | null = socket.read(count);
      if (result || !socket.readable) finish(result);
    };
    socket.on("readable", tryRead).on("end", giveUp).on("close", giveUp);
    tryRead();
  });
  if (bytes?.length !== count) throw new Error("the client left during the handshake");
  return bytes;
}

export async function dialTcp(address: string, port: number, signal: AbortSignal): Promise<Socket> {
  const socket = connect({ host: address, port, noDelay: true });
  const timer = setTimeout(() => socket.destroy(new Error("the connection timed out")), DIAL_TIMEOUT_MS);
  try {
    await once(socket, "connect", { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

/** Carries bytes both ways. Each way ends by itself, and a break on one side ends both. */
export function splice(client: Socket, server: Socket): void {
  server.allowHalfOpen = true;
  carry(client, server);
  carry(server, client);
}

function carry(from: Socket, to: Socket): void {
  const passOnBreak = (): void => {
    if (!from.readableEnded || !from.writableFinished) to.destroy();
  };
  if (from.destroyed) passOnBreak();
  from.on("close", passOnBreak).pipe(to);
}

/** Closing a socket with bytes unread resets it, which could cost the client these last words. */
export function sendAndClose(client: Socket, lastWords: string | Buffer, deadline: HandshakeDeadline): void {
  deadline.start();
  client.end(lastWords).resume();
}
