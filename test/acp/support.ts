import { dirname } from "node:path";
import { PassThrough, Readable, Writable } from "node:stream";
import { client, ndJsonStream } from "@agentclientprotocol/sdk/unstable";
import { onTestFinished } from "vitest";
import { serveEditor } from "../../src/frontends/acp/serve.ts";
import { JsonRpcLines } from "../../src/frontends/common/json-rpc-lines.ts";
import { createEngine } from "../../src/wiring.ts";
import { TIRO } from "../support/world.mjs";

export const engineOf = (w) => createEngine(w.env, dirname(TIRO));

/** Runs a server in this process, and returns the client's ends of its streams. */
export function serveInProcess(serve, engine, defaults) {
  const stdin = new PassThrough();
  const stdout = new PassThrough();
  const served = serve(engine, defaults, new JsonRpcLines(stdin, stdout));
  function stop() {
    stdin.end();
    return served;
  }
  onTestFinished(stop);
  return { stdin, stdout, stop };
}

export const pick = (optionId) => ({ outcome: { outcome: "selected", optionId } });

/** Plays an editor with the official client library. */
export async function openEditor(w, options = {}) {
  const { capabilities = {}, permit = (request) => pick(request.options[0].optionId), fill } = options;
  const server = options.child ?? serveInProcess(serveEditor, options.engine ?? engineOf(w), { cwd: "." });
  const updates = [];
  const asked = [];
  const { agent } = client({ name: "test" })
    .onNotification(
      "session/update",
      ({ params }) => void updates.push({ ...params.update, of: params.sessionId }),
    )
    .onRequest("session/request_permission", ({ params }) => {
      asked.push(params);
      return permit(params);
    })
    .onRequest("elicitation/create", ({ params }) => fill(params))
    .connect(ndJsonStream(Writable.toWeb(server.stdin), Readable.toWeb(server.stdout)));
  await agent.request("initialize", { protocolVersion: 1, clientCapabilities: capabilities });

  const place = { cwd: w.cwd, mcpServers: [] };
  const ofKind = (kind) => updates.filter((update) => update.sessionUpdate === kind);
  return {
    agent,
    updates,
    asked,
    ofKind,
    textOf: (kind) =>
      ofKind(kind)
        .map((update) => update.content.text)
        .join(""),
    open: (method = "session/new", params = {}) => agent.request(method, { ...place, ...params }),
    prompt: (sessionId, prompt) =>
      agent.request("session/prompt", {
        sessionId,
        prompt: typeof prompt === "string" ? [{ type: "text", text: prompt }] : prompt,
      }),
    /** Each tool call with all of its updates applied. */
    toolCalls: () =>
      ofKind("tool_call").map((call) =>
        Object.assign({}, ...updates.filter((update) => update.toolCallId === call.toolCallId)),
      ),
  };
}
