// SOCKS5 (RFC 1928): no authentication, and only the CONNECT command.
import type { Socket } from "node:net";
import { errorCode } from "../../base/errors.ts";
import { type Gateway, Refused } from "./gateway.ts";
import { type HandshakeDeadline, readBytes, sendAndClose, splice } from "./sockets.ts";

export const SOCKS_VERSION = 5;
const CONNECT_COMMAND = 1;
const Method = { noAuthentication: 0, noneAcceptable: 0xff } as const;
const AddressType = { ipv4: 1, name: 3, ipv6: 4 } as const;
const Status = {
  succeeded: 0,
  notAllowed: 2,
  hostUnreachable: 4,
  connectionRefused: 5,
  unsupportedCommand: 7,
  unsupportedAddressType: 8,
} as const;

/** Serves a client whose first byte, the version, has been read. */
export async function serveSocks(
  client: Socket,
  gateway: Gateway,
  deadline: HandshakeDeadline,
): Promise<void> {
  const fail = (status: number): void => sendAndClose(client, reply(status), deadline);

  const methods = await readCounted(client);
  if (!methods.includes(Method.noAuthentication)) {
    return sendAndClose(client, Buffer.of(SOCKS_VERSION, Method.noneAcceptable), deadline);
  }
  client.write(Buffer.of(SOCKS_VERSION, Method.noAuthentication));

  const [version, command, , addressType] = await readBytes(client, 4);
  if (version !== SOCKS_VERSION || command !== CONNECT_COMMAND) return fail(Status.unsupportedCommand);
  const host = await readHost(client, addressType);
  if (host === undefined) return fail(Status.unsupportedAddressType);
  const port = (await readBytes(client, 2)).readUInt16BE();
  deadline.stop();

  try {
    const route = await gateway.admit({ host, port, protocol: "socks5" }, "CONNECT");
    const server = await gateway.connect(route);
    client.write(reply(Status.succeeded));
    splice(client, server);
  } catch (error) {
    fail(statusOf(error));
  }
}

async function readHost(client: Socket, addressType: number | undefined): Promise<string | undefined> {
  switch (addressType) {
    case AddressType.ipv4:
      return (await readBytes(client, 4)).join(".");
    case AddressType.name:
      return (await readCounted(client)).toString();
    case AddressType.ipv6:
      return (await readBytes(client, 16)).toString("hex").match(/.{4}/g)?.join(":");
    default:
      return undefined;
  }
}

/** Reads a length in one byte, then that many bytes. */
async function readCounted(client: Socket): Promise<Buffer> {
  const length = (await readBytes(client, 1)).readUInt8();
  return readBytes(client, length);
}

function statusOf(error: unknown): number {
  if (error instanceof Refused) return Status.notAllowed;
  return errorCode(error) === "ECONNREFUSED" ? Status.connectionRefused : Status.hostUnreachable;
}

/** The bound address and port stay zero: a client of CONNECT has no use for them. */
function reply(status: number): Buffer {
  return Buffer.of(SOCKS_VERSION, status, 0, AddressType.ipv4, 0, 0, 0, 0, 0, 0);
}
