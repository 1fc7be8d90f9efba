import {
  type CallToolRequest,
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from "@modelcontextprotocol/server";
import * as v from "valibot";
import { describeError } from "../../base/errors.ts";
import { VERSION } from "../../base/version.ts";
import type { ConfigRequest } from "../../protocol/requests.ts";
import { Call, type WaitingCalls } from "./call.ts";
import type { Conversation } from "./conversation.ts";
import type { Conversations } from "./conversations.ts";
import { failure, readReply, readStart, resultOf, toolList } from "./tools.ts";

export interface ServerSetup {
  readonly conversations: Conversations;
  readonly defaults: ConfigRequest;
}

const ElicitationSchema = v.object({
  elicitation: v.object({ form: v.optional(v.unknown()), url: v.optional(v.unknown()) }),
});

export function mcpServer(setup: ServerSetup, era: "legacy" | "modern"): Server {
  const server = new Server(
    { name: "tiro", title: "Tiro", version: VERSION },
    { capabilities: { tools: {} } },
  );
  const waiting: WaitingCalls | undefined = era === "modern" ? new Map() : undefined;
  const tools = toolList();

  server.setRequestHandler("tools/list", () => ({ tools }));
  server.setRequestHandler("tools/call", ({ params }, request) => {
    if (!tools.some(({ name }) => name === params.name))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, "The tools are codex and codex-reply.");
    const state = request.mcpReq.requestState();
    if (typeof state === "string")
      return (
        waiting?.get(state)?.(request) ?? failure("That question is no longer open. Call the tool afresh.")
      );

    const capabilities: unknown =
      Reflect.get(request.mcpReq.envelope ?? {}, CLIENT_CAPABILITIES_META_KEY) ??
      server.getClientCapabilities();
    const call = new Call({ hasForms: hasForms(capabilities), waiting });
    const reply = call.serve(request);
    void runTool(params, call, setup).then((result) => call.finish(result));
    return reply;
  });
  return server;
}

/** An elicitation capability that names no mode stands for forms. */
function hasForms(capabilities: unknown): boolean {
  if (!v.is(ElicitationSchema, capabilities)) return false;
  return capabilities.elicitation.form !== undefined || capabilities.elicitation.url === undefined;
}

/** Never rejects: the calling model gets each failure as a result, and can act on it. */
async function runTool(
  { name, arguments: args = {} }: CallToolRequest["params"],
  call: Call,
  { conversations, defaults }: ServerSetup,
): Promise<CallToolResult> {
  let conversation: Conversation | undefined;
  try {
    const task = name === "codex" ? readStart(args, defaults) : readReply(args);
    conversation =
      "config" in task
        ? await conversations.start(task.config, call.hasForms)
        : await conversations.find(task.threadId, call.hasForms);
    return resultOf(conversation.id, await conversation.run(task.prompt, call));
  } catch (error) {
    return failure(describeError(error), conversation?.id);
  } finally {
    conversations.closeSurplus();
  }
}
