// The methods of the Agent Client Protocol that Tiro answers.
import {
  type AgentApp,
  type AgentCapabilities,
  type AgentContext,
  agent,
  type ClientCapabilities,
  PROTOCOL_VERSION,
  RequestError,
} from "@agentclientprotocol/sdk/unstable";
import { describeError } from "../../base/errors.ts";
import { VERSION } from "../../base/version.ts";
import type { Editor } from "./session.ts";
import type { Sessions } from "./sessions.ts";

const INTERNAL_ERROR = -32603;

const CAPABILITIES: AgentCapabilities = {
  loadSession: true,
  promptCapabilities: { image: true, audio: true, embeddedContext: true },
  mcpCapabilities: { http: true },
  sessionCapabilities: { list: {}, resume: {}, fork: {}, close: {}, delete: {}, additionalDirectories: {} },
};

export function acpAgent(sessions: Sessions): AgentApp {
  let capabilities: ClientCapabilities = {};
  const editor = (client: AgentContext): Editor => ({ client, capabilities });

  return agent({ name: "tiro" })
    .onRequest("initialize", ({ params }) => {
      capabilities = params.clientCapabilities ?? {};
      const agentInfo = { name: "tiro", title: "Tiro", version: VERSION };
      return {
        protocolVersion: PROTOCOL_VERSION,
        agentInfo,
        agentCapabilities: CAPABILITIES,
        authMethods: [],
      };
    })
    .onRequest("session/new", ({ params, client }) => explained(sessions.start(params, editor(client))))
    .onRequest("session/load", ({ params, client }) => explained(sessions.load(params, editor(client))))
    .onRequest("session/resume", ({ params, client }) => explained(sessions.resume(params, editor(client))))
    .onRequest("session/fork", ({ params, client }) => explained(sessions.fork(params, editor(client))))
    .onRequest("session/list", ({ params }) => explained(sessions.list(params)))
    .onRequest("session/close", ({ params }) => explained(sessions.close(params.sessionId)))
    .onRequest("session/delete", ({ params }) => explained(sessions.delete(params.sessionId)))
    .onRequest("session/prompt", ({ params, signal }) =>
      explained(sessions.get(params.sessionId).prompt(params.prompt, signal)),
    )
    .onRequest("session/set_mode", ({ params }) =>
      explained(sessions.get(params.sessionId).setOption("mode", params.modeId)),
    )
    .onRequest("session/set_config_option", async ({ params }) => {
      const session = sessions.get(params.sessionId);
      await explained(session.setOption(params.configId, params.value));
      return { configOptions: session.state.configOptions };
    })
    .onNotification("session/cancel", ({ params }) => sessions.cancel(params.sessionId));
}

/** Editors show an error's message, where the SDK would put only "Internal error". */
async function explained<Result>(work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    throw error instanceof RequestError ? error : new RequestError(INTERNAL_ERROR, describeError(error));
  }
}
