// `tiro acp`
import type { AnyMessage } from "@agentclientprotocol/sdk/unstable";
import type { Client } from "../../protocol/client.ts";
import type { ConfigRequest } from "../../protocol/requests.ts";
import type { Arguments } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { type JsonRpcLines, standardLines } from "../common/json-rpc-lines.ts";
import { servingOnStdio } from "../common/stdio-exit.ts";
import { acpAgent } from "./agent.ts";
import { Sessions } from "./sessions.ts";

export async function serveAcp(args: Arguments, client: Client): Promise<number> {
  await servingOnStdio(serveEditor(client, configRequest(args), standardLines()));
  return 0;
}

/** Resolves when the editor has gone and its threads are closed. */
export async function serveEditor(
  client: Client,
  defaults: ConfigRequest,
  lines: JsonRpcLines,
): Promise<void> {
  const sessions = new Sessions(client, defaults);
  const incoming = new TransformStream<AnyMessage, AnyMessage>();
  const writer = incoming.writable.getWriter();
  const writable = new WritableStream<AnyMessage>({ write: (message) => lines.send(message) });
  const connection = acpAgent(sessions).connect({ readable: incoming.readable, writable });
  try {
    // The SDK checks each message's shape.
    await lines.read((message) => writer.write(message as AnyMessage).catch(() => lines.stop()));
  } finally {
    await sessions.closeAll();
    connection.close();
  }
}
