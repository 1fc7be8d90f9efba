import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { call, say } from "../support/scripted-model.mjs";

async function startCollector(w, status = 200) {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push({ headers: request.headers, body: await buffer(request) });
    response.writeHead(status).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  w.defer(() => server.close().closeAllConnections());
  const endpoint = `http://127.0.0.1:${server.address().port}/v1/traces`;
  const config = (protocol, more = "") =>
    `[otel]\n${more}\ntrace_exporter = { otlp-http = { endpoint = "${endpoint}", protocol = "${protocol}", headers = { x-team = "a" } } }`;
  return { posts, config };
}

test("a turn is one trace, with no prompt, argument or key in it", async ({ w }) => {
  const { posts, config } = await startCollector(w);
  const script = [
    call("update_plan", { plan: [{ step: "private-step", status: "pending" }] }),
    say("private-answer"),
  ];
  await w.turn(script, { prompt: "private-prompt", tables: config("json") });
  const spans = posts.flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
  expect(spans.map(({ name }) => name).sort()).toEqual([
    "chat gpt-5.5",
    "chat gpt-5.5",
    "execute_tool update_plan",
    "invoke_agent tiro",
  ]);
  const root = spans.find(({ name }) => name === "invoke_agent tiro");
  expect(spans.filter(({ parentSpanId }) => parentSpanId === root.spanId)).toHaveLength(3);
  expect(posts[0].headers["x-team"]).toBe("a");
  expect(posts.map(({ body }) => body).join()).not.toMatch(/private-|sk-test/);
});

test("the binary protocol carries the prompt if asked, and a collector that refuses draws only a warning", async ({
  w,
}) => {
  const { posts, config } = await startCollector(w, 400);
  const run = await w.turn([say("ok")], {
    prompt: "shared-prompt",
    tables: config("binary", "log_user_prompt = true"),
  });
  expect(posts[0].headers["content-type"]).toBe("application/x-protobuf");
  expect(posts[0].body.includes("shared-prompt")).toBe(true);
  expect(run.stderr).toContain("Traces could not be sent to http://127.0.0.1");
});
