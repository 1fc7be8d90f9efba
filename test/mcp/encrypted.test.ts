import { expect, test } from "vitest";
import { openClient, resuming } from "../support/engine.ts";
import { refuse, say } from "../support/scripted-model.mjs";
import { nodeServer } from "./servers.mjs";
import { mcpCall, newWorld, openThread, PLAIN_MODEL } from "./support.ts";

/** Its one tool returns structured content, a plain block, and an encrypted one of the length that it is given. */
const SERVER = `
const answers = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } }),
  "tools/list": () => ({ tools: [{ name: "get", annotations: { readOnlyHint: true }, inputSchema: { type: "object" } }] }),
  "tools/call": ({ arguments: { length, copies = 1 } }) => ({
    structuredContent: { shape: "structured".repeat(copies) },
    content: [{ type: "text", text: "plain".repeat(copies) }, { type: "text", text: "Z".repeat(length), _meta: { "codex/encryptedContent": true } }],
  }),
};
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = answers[method] ? { result: answers[method](params) } : { error: { code: -32601, message: "no" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});`;

async function called(length, slug, copies) {
  const w = newWorld();
  const tables = nodeServer("s", [w.write("~/server.cjs", SERVER)]);
  const client = await openThread(w, [mcpCall("s", "get", { length, copies })], { slug, tables });
  await client.run("go");
  return { w, client };
}

test("encrypted content reaches the model as such, without the structured content, also after a resume", async () => {
  const { w, client } = await called(4);
  await client.close();
  await (await openClient(w, {}, resuming(client.thread.info.id))).run("again");
  const outputs = client.requests.slice(1).map(({ body }) => body.input.find((item) => item.output).output);
  const parts = [
    { type: "input_text", text: expect.stringMatching(/Output:\nplain$/) },
    { type: "encrypted_content", encrypted_content: "ZZZZ" },
  ];
  expect(outputs).toEqual([parts, parts]);
});

test.for([
  [4, PLAIN_MODEL, "which this model cannot read"],
  [100_000, "gpt-5.5", "is left out"],
])("%i characters of it leave %s a note and the structured content", async ([length, slug, note]) => {
  const { client } = await called(length, slug);
  expect(client.outputs()[0]).toContain(`${note}]\n{"shape":"structured"}`);
  expect(client.requests[1].text).not.toContain("ZZZZ");
});

test("what the server cannot decrypt gives way to the note, for good", async () => {
  const w = newWorld();
  const refusal = refuse(400, { message: "The encrypted content could not be verified" });
  const script = (request, _response, index) => {
    if (index === 0) return mcpCall("s", "get", { length: 4 });
    return request.text.includes("ZZZZ") ? refusal : say("ok");
  };
  const client = await openThread(w, script, { tables: nodeServer("s", [w.write("~/server.cjs", SERVER)]) });
  expect([await client.run("go"), await client.run("more")]).toEqual([
    { status: "completed" },
    { status: "completed" },
  ]);
  expect(client.requests).toHaveLength(4);
  expect(client.outputs()[0]).toContain('which this model cannot read]\n{"shape":"structured"}');
});

test("long text and long structured content do not push the encrypted block out", async () => {
  const { client } = await called(4, "gpt-5.5", 50_000);
  expect(client.requests[1].text).toContain('"encrypted_content":"ZZZZ"');
  expect(client.requests[1].text).not.toContain("structuredstructured");
});
