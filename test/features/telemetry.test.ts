import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { call, patch, say } from "../support/scripted-model.mjs";

async function startCollector(w, status = 200) {
  const posts = [];
  const server = createServer(async (request, response) => {
    posts.push({ headers: request.headers, body: await buffer(request) });
    response.writeHead(status).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  w.defer(() => server.close().closeAllConnections());
  const endpoint = `http://127.0.0.1:${server.address().port}/v1/traces`;
  const config = (protocol, more = "", key = "trace_exporter") =>
    `[otel]\n${more}\n${key} = { otlp-http = { endpoint = "${endpoint}", protocol = "${protocol}", headers = { x-team = "a" } } }`;
  return { posts, config, endpoint };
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

const attributesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
const privateScript = () => [patch("*** Add File: private-file", "+private-text"), say("private-answer")];

test("logs tell what a thread did, with nothing that it read or wrote", async ({ w }) => {
  const { posts, config } = await startCollector(w);
  await w.turn(privateScript(), { prompt: "private-prompt", tables: config("json", "", "exporter") });
  const records = posts.flatMap(({ body }) => JSON.parse(body).resourceLogs[0].scopeLogs[0].logRecords);
  const named = (name) => records.map(attributesOf).filter((record) => record["event.name"] === name);
  expect(named("codex.conversation_starts")).toMatchObject([
    { sandbox_policy: "workspace-write", model: "gpt-5.5" },
  ]);
  expect(named("codex.user_prompt")).toMatchObject([{ prompt: "[REDACTED]", prompt_length: 14 }]);
  expect(named("codex.sse_event")).toMatchObject([{ input_token_count: 100 }, { output_token_count: 10 }]);
  expect(named("codex.tool_decision")).toMatchObject([
    { kind: "patch", decision: "allowed", source: "code" },
  ]);
  expect(named("codex.tool_result")).toMatchObject([{ tool_name: "apply_patch", success: true }]);
  expect(posts.map(({ body }) => body).join()).not.toMatch(/private-|sk-test|tiro-test/);
});

test("metrics add up what a thread did", async ({ w }) => {
  const { posts, config } = await startCollector(w);
  await w.turn(privateScript(), { tables: config("json", "", "metrics_exporter") });
  const all = posts.flatMap(({ body }) => JSON.parse(body).resourceMetrics[0].scopeMetrics[0].metrics);
  const pointsOf = (wanted) =>
    all.filter(({ name }) => name === wanted).flatMap(({ sum, histogram }) => (sum ?? histogram).dataPoints);
  expect(pointsOf("codex.api_request").reduce((sum, { asInt }) => sum + asInt, 0)).toBe(2);
  expect(pointsOf("codex.tool.call").map(attributesOf)).toEqual([
    { model: "gpt-5.5", tool: "apply_patch", success: "true" },
  ]);
  const usage = pointsOf("codex.turn.token_usage").map((point) => [
    attributesOf(point).token_type,
    point.sum,
    point.bucketCounts.indexOf(1),
  ]);
  expect(usage).toEqual([
    ["input", 200, 3],
    ["cached_input", 0, 0],
    ["output", 20, 1],
  ]);
  expect(posts.map(({ body }) => body).join()).not.toContain("private-");
});

test("logs and metrics go in binary too, and only the logs get a prompt that is asked for", async ({ w }) => {
  const [logs, metrics] = [await startCollector(w), await startCollector(w)];
  const more = metrics.config("binary", "log_user_prompt = true", "metrics_exporter").replace("[otel]", "");
  await w.turn([say("ok")], { prompt: "shared-prompt", tables: logs.config("binary", more, "exporter") });
  const [logged, measured] = [logs, metrics].map(({ posts }) => posts.map(({ body }) => body).join());
  expect([logged, measured].map((sent) => sent.includes("shared-prompt"))).toEqual([true, false]);
  expect([measured.includes("codex.turn.token_usage"), metrics.posts[0].headers["content-type"]]).toEqual([
    true,
    "application/x-protobuf",
  ]);
});

test("exporters that cannot be used leave the traces working", async ({ w }) => {
  const { posts, config, endpoint } = await startCollector(w);
  const broken = `exporter.otlp-http.endpoint = 1
metrics_exporter.otlp-http = { endpoint = "${endpoint}", tls.ca-certificate = "${w.path("absent.pem")}" }`;
  const { stderr } = await w.turn([say("ok")], { tables: config("json", broken) });
  expect(stderr.match(/An exporter is left out/g)).toHaveLength(2);
  expect(Object.keys(JSON.parse(posts[0].body))).toEqual(["resourceSpans"]);
});
