// Servers that never stop sending.
import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import fc from "fast-check";
import { expect } from "vitest";
import { answerOf } from "../../src/features/hooks/answer.ts";
import { limitedBody } from "../../src/features/mcp/message-limit.ts";
import { OpenBraces } from "../../src/model/chat/open-braces.ts";
import { openThread } from "../mcp/support.ts";
import { ask } from "../model/support.ts";
import { overWebSocket } from "../model/websocket-server.ts";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";

const MEBIBYTE = Buffer.alloc(2 ** 20, "x");

function sendForever(response, type, ...pieces) {
  function* forever() {
    for (;;) yield* pieces;
  }
  response.writeHead(200, { "content-type": type });
  Readable.from(forever()).pipe(response);
}

test("a reply that never ends fails its turn, and is not asked for again", async ({ w }) => {
  const { requests } = await w.model((_, response) =>
    sendForever(response, "text/event-stream", ":", MEBIBYTE, "\n\n"),
  );
  const end = await (await openClient(w)).run("go");
  expect(JSON.stringify(end)).toContain("got a reply of more than 256 MiB");
  expect(requests).toHaveLength(1);
});

test("so does one over a WebSocket", async () => {
  const sendOn = (socket) =>
    socket.send(MEBIBYTE, { binary: false }, (error) => error || setImmediate(sendOn, socket));
  const { model } = await overWebSocket([sendOn]);
  const { outcome, error } = await ask(model);
  expect([outcome, error.message]).toEqual(["rejected", expect.stringContaining("more than 256 MiB")]);
});

/** An MCP server whose one tool has a result without end. */
async function startEndlessServer(w, type) {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    if (method === "tools/call") return sendForever(response, type, "data: ", MEBIBYTE);
    const serverInfo = { name: "endless", version: "1" };
    const result =
      method === "initialize"
        ? { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo }
        : { tools: [{ name: "dump", inputSchema: { type: "object" } }] };
    response.writeHead(200, { "content-type": "application/json" });
    return response.end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  w.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

test.for(["application/json", "text/event-stream"])(
  "an endless MCP result as %s fails its call",
  async (type, { w }) => {
    const tables = `[mcp_servers.endless]\nurl = "${await startEndlessServer(w, type)}"`;
    const { thread } = await openThread(w, [], { tables });
    await expect(thread.request("callMcpTool", { server: "endless", tool: "dump" })).rejects.toThrow(
      "it sent a message of over 64 MiB",
    );
  },
);

test("an MCP server's stream may carry more than the limit, in messages below it", async () => {
  const pieces = Array(70)
    .fill([MEBIBYTE, Buffer.from("\r\n"), Buffer.from("\r\n")])
    .flat();
  const response = Object.assign(Readable.from(pieces), { headers: { "content-type": "text/event-stream" } });
  let size = 0;
  for await (const chunk of limitedBody(response, expect.unreachable)) size += chunk.length;
  expect(size).toBe(70 * (MEBIBYTE.length + 4));
});

test("a hook whose JSON was cut is told so", () => {
  const { failure } = answerOf("PreToolUse", { code: 0, stdout: `{"reason":"${MEBIBYTE}`, stderr: "" });
  expect(failure).toBe("its output is over 1048576 characters. Make it print less");
});

test("the braces of streamed arguments close at their end, and no sooner", () => {
  const text = fc.string({ unit: fc.constantFrom("{", "}", '"', "\\", "a") });
  const property = fc.property(fc.dictionary(text, fc.oneof(text, fc.dictionary(text, text))), (input) => {
    const braces = new OpenBraces();
    const closed = Array.from(JSON.stringify(input), (character) => {
      braces.follow(character);
      return braces.areClosed;
    });
    expect(closed.indexOf(true)).toBe(closed.length - 1);
  });
  fc.assert(property, { seed: 1 });
});
