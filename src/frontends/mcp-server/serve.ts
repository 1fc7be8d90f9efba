// `tiro mcp-server`
import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Client } from "../../protocol/client.ts";
import type { ConfigRequest } from "../../protocol/requests.ts";
import type { Arguments } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { INVALID_REQUEST, type JsonRpcLines, standardLines } from "../common/json-rpc-lines.ts";
import { servingOnStdio } from "../common/stdio-exit.ts";
import { Conversations } from "./conversations.ts";
import { mcpServer } from "./server.ts";

export async function serveMcp(args: Arguments, client: Client): Promise<number> {
  await servingOnStdio(serveAgent(client, configRequest(args), standardLines()));
  return 0;
}

/** Resolves when the calling agent has gone and its threads are closed. */
export async function serveAgent(
  client: Client,
  defaults: ConfigRequest,
  lines: JsonRpcLines,
): Promise<void> {
  const conversations = new Conversations(client, defaults);
  const transport: Transport = {
    start: async () => {},
    send: async (message) => lines.send(message),
    close: async () => {
      lines.stop();
      transport.onclose?.();
    },
  };
  const connection = serveStdio(({ era }) => mcpServer({ conversations, defaults }, era), { transport });
  try {
    await lines.read((given) => {
      const message = messageIn(given, lines);
      if (message) transport.onmessage?.(message);
    });
  } finally {
    await conversations.closeAll();
    await connection.close();
  }
}

function messageIn(given: object, lines: JsonRpcLines): JSONRPCMessage | undefined {
  try {
    return parseJSONRPCMessage(given);
  } catch {
    const id = "method" in given && "id" in given ? given.id : null;
    lines.refuse(INVALID_REQUEST, "That is not a JSON-RPC 2.0 message.", id);
    return undefined;
  }
}
